// Package queue holds the nouns that the other packages share: what GitHub says (pull requests,
// signals, rules), what the queue makes of it (verdicts, trials, snapshots) and what it will do (plans).
package queue

import (
	"slices"
	"strconv"
	"strings"
)

// SHA is a full git object id.
type SHA string

// Short abbreviates the id for people.
func (s SHA) Short() string { return string(s[:min(len(s), 7)]) }

// Valid reports whether s is a full, lower-case object id, and so safe as a git argument.
func (s SHA) Valid() bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(string(s), "0123456789abcdef") == ""
}

// Branch is a branch name without refs/heads/.
type Branch string

// Ref is a reference's full name.
type Ref string

// Ref is the branch's.
func (b Branch) Ref() Ref { return Ref("refs/heads/" + b) }

// Number is a pull request's or an issue's number.
type Number int

func (n Number) String() string { return "#" + strconv.Itoa(int(n)) }

// Login names an account. A bot's ends in [bot]; a deleted account's is empty.
type Login string

// Is reports whether two logins name one account. A deleted account is nobody, not even itself.
func (l Login) Is(other Login) bool { return l != "" && strings.EqualFold(string(l), string(other)) }

// In reports whether the list names this account.
func (l Login) In(list []Login) bool { return slices.ContainsFunc(list, l.Is) }

// Bot reports whether the account belongs to a GitHub App.
func (l Login) Bot() bool { return strings.HasSuffix(string(l), "[bot]") }

// Key is the login as a map key.
func (l Login) Key() Login { return Login(strings.ToLower(string(l))) }

// ActionsBot is the account behind GITHUB_TOKEN.
const ActionsBot Login = "github-actions[bot]"

// Label is a label's name. GitHub ignores its letter case.
type Label string

// Is reports whether two names mean one label.
func (l Label) Is(other Label) bool { return strings.EqualFold(string(l), string(other)) }

// In reports whether the list holds this label.
func (l Label) In(list []Label) bool { return slices.ContainsFunc(list, l.Is) }

// Matches reports whether the label fits a pattern, in which * stands for any text, slashes included.
func (l Label) Matches(pattern Label) bool {
	parts := strings.Split(strings.ToLower(string(pattern)), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(string(l)), parts[0])
	if len(parts) == 1 || !ok {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// Method is how a pull request's commits reach the base.
type Method string

// The methods.
const (
	Merge  Method = "merge"
	Squash Method = "squash"
	Rebase Method = "rebase"
)

// LandingMode is how the base moves.
type LandingMode string

// The landings.
const (
	FastForward LandingMode = "fast-forward"
	API         LandingMode = "api"
)

// The labels of the Kubernetes workflow that views name too.
const (
	HoldLabel        Label = "do-not-merge/hold"
	ApprovedLabel    Label = "approved"
	DeprecationLabel Label = "kind/deprecation"
)

// MaxRequests is how many labels and logins one comment may name.
const MaxRequests = 30
