package forge

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Role is a person's access to the repository.
type Role int

// The roles, weakest first.
const (
	None Role = iota
	Read
	Triage
	Write
	Maintain
	Admin
)

var roleNames = []string{"none", "read", "triage", "write", "maintain", "admin"}

func (r Role) String() string { return roleNames[r] }

// ParseRole accepts both of GitHub's sets of names, and returns None for any other.
func ParseRole(name string) Role {
	return Role(max(0, slices.Index(roleNames, strings.NewReplacer("pull", "read", "push", "write").Replace(name))))
}

// The ids of the two apps that every sandbox has.
const (
	ActionsAppID = 15368
	AppID        = 1
)

var appIDs = map[string]int64{"github-actions[bot]": ActionsAppID, "app[bot]": AppID}

// User is a person or an app's bot.
type User struct {
	ID      int64
	Login   string
	AppID   int64 // zero for a person
	Role    Role  // the stronger of Direct and what their teams give
	Direct  Role  // as a collaborator in person
	Deleted bool
}

// Bot reports whether the user is an app.
func (u *User) Bot() bool { return u.AppID != 0 }

// Slug is the login without a bot's suffix.
func (u *User) Slug() string { return strings.TrimSuffix(u.Login, "[bot]") }

// User returns the account with a login. Every login has one.
func (w *World) User(login string) *User {
	key := strings.ToLower(login)
	u := w.users[key]
	if u == nil {
		u = &User{ID: w.NextID(), Login: login, AppID: appIDs[key]}
		if !u.Bot() && strings.HasSuffix(key, "[bot]") {
			u.AppID = w.NextID()
		}
		w.users[key] = u
	}
	return u
}

// UserByEmail returns the known account whose login is the address's local part, or nil.
func (w *World) UserByEmail(email string) *User {
	local, host, _ := strings.Cut(strings.ToLower(email), "@")
	u := w.users[local[strings.Index(local, "+")+1:]]
	needsID := w.Quirks.NoReplyNeedsID && strings.HasPrefix(host, "users.noreply.")
	if u != nil && needsID && !strings.HasPrefix(local, fmt.Sprint(u.ID, "+")) {
		return nil
	}
	return u
}

// Collaborators lists the people who were given a role. GITHUB_TOKEN is not shown those who have it through a team.
func (w *World) Collaborators(viewer *Token) []*User {
	return w.people(func(u *User) bool { return u.Direct > None || u.Role > None && !viewer.IsActions() })
}

func (w *World) people(keep func(*User) bool) []*User {
	people := Filter(slices.Collect(maps.Values(w.users)), func(u *User) bool { return keep(u) && !u.Deleted })
	slices.SortFunc(people, func(a, b *User) int { return cmp.Compare(a.ID, b.ID) })
	return people
}

// SetRole makes someone a collaborator, or with None a stranger.
func (w *World) SetRole(by, u *User, role Role) {
	u.Direct = role
	u.Role = w.granted(u)
	w.record(by, Event{Kind: "role", Name: u.Login, State: u.Role.String()})
}

// RoleOf is a person's access, which on a public repository is at least Read. Bots have scopes instead.
func (w *World) RoleOf(u *User) Role {
	switch {
	case u.Bot() || u.Deleted:
		return None
	case w.Settings.Private:
		return u.Role
	}
	return max(u.Role, Read)
}

// Association is GitHub's author_association.
func (w *World) Association(u *User) string {
	switch {
	case u == w.Main.Owner:
		return "OWNER"
	case u.Direct > None:
		return "COLLABORATOR"
	case u.Role > None:
		return "CONTRIBUTOR" // as a private member of the organisation is shown
	}
	return "NONE"
}

// Token is a credential.
type Token struct {
	*User
	Name    string            // in the request log
	Scopes  map[string]string // "read" or "write" by permission; nil for a person's token that is not narrowed
	Expires time.Time
}

// IsActions reports whether the token is a workflow's GITHUB_TOKEN.
func (t *Token) IsActions() bool { return t.AppID == ActionsAppID }

var loginPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,38}(\[bot\])?$`)

// Token returns the credential with a secret, or nil. The empty secret is an anonymous reader's.
func (w *World) Token(secret string) *Token {
	if t := w.tokens[secret]; t != nil {
		return t
	}
	t := &Token{Name: secret, User: &User{}}
	if loginPattern.MatchString(secret) {
		t.User = w.User(cmp.Or(map[string]string{"actions": "github-actions[bot]", "app": "app[bot]"}[secret], secret))
	} else if secret != "" {
		return nil
	}
	if t.Bot() {
		t.Scopes = map[string]string{}
		for scope := range strings.FieldsSeq("actions checks contents issues pull_requests statuses workflows") {
			t.Scopes[scope] = "write"
		}
	}
	if t.IsActions() {
		delete(t.Scopes, "workflows")
	}
	w.tokens[secret] = t
	return t
}

// Mint makes another secret for a token. It expires after an hour, as an installation token does.
func (w *World) Mint(like *Token) (string, *Token) {
	secret, t := "ghs_"+rand.Text()+rand.Text(), *like
	t.Expires = w.Now().Add(time.Hour)
	w.tokens[secret] = &t
	return secret, &t
}

// Valid reports whether a token is accepted now.
func (w *World) Valid(t *Token) bool {
	return t != nil && !t.Deleted && (t.Expires.IsZero() || w.Now().Before(t.Expires))
}

// Allow returns nil if the token may act. A person needs the role; a token with scopes needs one of those named, as
// "contents" to read or "contents:write". Naming none asks only for metadata, which every token has.
func (w *World) Allow(t *Token, role Role, scopes ...string) error {
	if !t.Bot() {
		switch has := w.RoleOf(t.User); {
		case has == None:
			return ErrNotFound
		case has < role && role == Admin:
			return Refuse(403, "Must have admin rights to Repository.")
		case has < role:
			return Refuse(403, "Must have push access to repository")
		}
	}
	if t.Scopes == nil || len(scopes) == 0 {
		return nil
	}
	for _, scope := range scopes {
		name, level, _ := strings.Cut(scope, ":")
		if t.Scopes[name] == "write" || level == "" && t.Scopes[name] == "read" {
			return nil
		}
	}
	if t.Bot() {
		return Refuse(403, "Resource not accessible by integration")
	}
	return Refuse(403, "Resource not accessible by personal access token")
}

// Narrow replaces a token's permissions. It takes their names as the API or as a workflow writes them.
func (t *Token) Narrow(permissions map[string]string) error {
	scopes := map[string]string{}
	for name, level := range permissions {
		beyondActions := name == "workflows" || name == "members"
		if level != "read" && level != "write" && level != "none" || beyondActions && t.IsActions() {
			return Refuse(400, "%s cannot have the permission %s: %s", t.Name, name, level)
		}
		if level != "none" {
			scopes[strings.ReplaceAll(name, "-", "_")] = level
		}
	}
	t.Scopes = scopes
	return nil
}

// DeleteAccount deletes a user, who then shows as ghost.
func (w *World) DeleteAccount(u *User) {
	u.Deleted = true
	w.SetRole(u, u, None)
}
