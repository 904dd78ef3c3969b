package rest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Who may write a ref depends on the repository, so the handlers ask.
var refRoutes = []route{
	{"GET ~~/activity", forge.Read, "contents", listActivity},
	{"GET ~~/branches", forge.Read, "contents", func(c *call) any {
		return page(c, c.Refs(c.repo, forge.Heads), c.shortBranch)
	}},
	{"GET ~~/branches/{branch...}", forge.Read, "contents", getBranch},
	{"POST ~/branches/{branch...}/rename", forge.Write, "contents:write", with(renameBranch)},
	{"GET ~~/git/ref/{ref...}", forge.Read, "contents", func(c *call) any {
		return after(exists(c.Target(c.repo, c.pathRef()) != ""), c.refNamed, c.pathRef())
	}},
	{"GET ~~/git/matching-refs/{ref...}", forge.Read, "contents", func(c *call) any {
		return forge.Map(c.Refs(c.repo, c.pathRef()), c.ref)
	}},
	{"POST ~~/git/refs", forge.Read, "", with(createRef)},
	{"PATCH ~~/git/refs/{ref...}", forge.Read, "", with(updateRef)},
	{"DELETE ~~/git/refs/{ref...}", forge.Read, "", func(c *call) any {
		return updateRef(c, refFields{SHA: gitstore.Zero, Force: true})
	}},
}

type refFields struct {
	Ref, SHA string
	Force    bool
}

func (c *call) pathRef() string { return "refs/" + c.params["ref"] }

func (c *call) setRef(r *forge.Repo, ref, sha string) error {
	if err := c.MayPush(c.token, r); err != nil {
		return err
	}
	if sha != gitstore.Zero && c.Git.Commit(sha) == nil {
		return forge.Refuse(422, "Object does not exist")
	}
	switch rejected := c.Move(c.token, r, ref, sha); {
	case rejected == nil:
		return nil
	case rejected.Status == 403:
		return forge.Refuse(403, "Resource not accessible by integration")
	case rejected.Violations != nil:
		return forge.Violated(422, rejected.Violations)
	}
	return forge.Refuse(422, "Reference update failed")
}

func createRef(c *call, in refFields) any {
	switch {
	case !gitstore.ValidRef(in.Ref):
		return forge.Refuse(422, "%s is not a valid ref name.", in.Ref)
	case c.Target(c.repo, in.Ref) != "":
		return forge.Refuse(422, "Reference already exists")
	}
	return created(after(c.setRef(c.repo, in.Ref, in.SHA), c.refNamed, in.Ref))
}

func updateRef(c *call, in refFields) any {
	ref := c.pathRef()
	mustAdvance := !in.Force && strings.HasPrefix(ref, forge.Heads) && c.Git.Commit(in.SHA) != nil
	switch old := c.Target(c.repo, ref); {
	case old == "":
		return forge.Refuse(422, "Reference does not exist")
	case mustAdvance && !c.Git.Contains(in.SHA, old):
		return forge.Refuse(422, "Update is not a fast forward")
	}
	if err := c.setRef(c.repo, ref, in.SHA); err != nil || in.SHA == gitstore.Zero {
		return err
	}
	return c.refNamed(ref)
}

func (c *call) refNamed(name string) object {
	return c.ref(forge.Ref{Name: name, SHA: c.Target(c.repo, name)})
}

func (c *call) ref(r forge.Ref) object {
	kind := map[bool]string{true: "commit", false: "tag"}[c.Git.Commit(r.SHA) != nil]
	return object{
		"ref": r.Name, "node_id": forge.NodeID("REF", r.Name), "url": c.api("/git/%s", r.Name),
		"object": object{"type": kind, "sha": r.SHA, "url": c.api("/git/%ss/%s", kind, r.SHA)},
	}
}

func (c *call) shortBranch(r forge.Ref) object {
	name := strings.TrimPrefix(r.Name, forge.Heads)
	protected := !c.repo.Fork && (c.ProtectionOf(name) != nil || len(c.RulesetsFor(name)) > 0)
	commit := object{"sha": r.SHA, "url": c.api("/commits/%s", r.SHA)}
	return object{"name": name, "commit": commit, "protected": protected}
}

type renameFields struct {
	NewName string `json:"new_name"`
}

func renameBranch(c *call, in renameFields) any {
	if err := c.RenameBranch(c.token.User, c.params["branch"], in.NewName); err != nil {
		return err
	}
	return created(c.branchNamed(in.NewName))
}

func getBranch(c *call) any {
	name := c.params["branch"]
	if now := c.RenamedTo(name); now != "" && !c.repo.Fork && c.Tip(name) == "" {
		moved := c.api("/branches/%s", now)
		c.header.Set("Location", moved)
		return Reply{Status: http.StatusMovedPermanently, Body: object{"message": "Moved Permanently", "url": moved}}
	}
	return c.branchNamed(name)
}

func (c *call) branchNamed(name string) any {
	ref := forge.Ref{Name: name, SHA: c.Target(c.repo, forge.Heads+name)}
	if ref.SHA == "" {
		return forge.Refuse(404, "Branch not found")
	}
	self, classic := c.APIURL+"/repos/"+c.repo.FullName()+"/branches/"+name, c.ProtectionOf(name)
	if c.repo.Fork {
		classic = nil
	}
	return merged(c.shortBranch(ref), object{
		"commit": c.commit(ref.SHA), "_links": object{"self": self, "html": c.URL("/tree/%s", name)},
		"protection_url": self + "/protection",
		"protection":     object{"enabled": classic != nil, "required_status_checks": requiredChecks(classic)},
	})
}

// listActivity pages by cursor, not by number.
func listActivity(c *call) any {
	if c.repo.Fork && c.Quirks.ForkActivityHidden {
		return forge.ErrNotFound
	}
	periods := map[string]time.Duration{"day": 1, "week": 7, "month": 30, "quarter": 90, "year": 365}
	days := periods[c.query.Get("time_period")]
	all := forge.Filter(c.repo.Activity, func(a *forge.Activity) bool {
		return c.wants("ref", a.Ref, strings.TrimPrefix(a.Ref, forge.Heads)) && c.wants("activity_type", a.Type) &&
			c.wants("actor", a.Actor.Login) && (days == 0 || c.Now().Sub(a.At) <= days*24*time.Hour)
	})
	if c.wants("direction", "desc") {
		slices.Reverse(all)
	}
	cursor, _ := strconv.ParseInt(c.query.Get("after"), 10, 64)
	all = all[1+slices.IndexFunc(all, func(a *forge.Activity) bool { return a.ID == cursor }):]
	if size := c.perPage(); len(all) > size {
		all = all[:size]
		c.link("next", "after", all[size-1].ID)
	}
	return forge.Map(all, func(a *forge.Activity) object {
		return node("PSH", a.ID, object{
			"ref": a.Ref, "before": a.Before, "after": a.After, "timestamp": a.At, "activity_type": a.Type,
			"actor": c.user(a.Actor),
		})
	})
}
