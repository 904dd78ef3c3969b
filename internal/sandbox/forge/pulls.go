package forge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Pull is what a pull request has beyond an issue.
type Pull struct {
	HeadRepo       *Repo
	Head, HeadSHA  string
	Base           string
	BaseSHA        string // the base when the head last moved: GitHub does not follow the base's pushes
	Draft          bool
	Merged         time.Time
	MergedBy       *User
	MergeCommit    string
	Reviews        []*Review
	Threads        []*Thread
	Requested      []*User
	RequestedTeams []*Team
	AutoMerge      *AutoMerge
	Stack          *Stack
	asyncMerges    []*AsyncMerge
	restacked      string   // a head to which GitHub rebased it, with the same change
	linked         []*Issue // by hand
	headDeleted    bool
	lastPusher     *User
	pushedAt       int64 // an id taken at the last push, which orders it among the reviews
}

// Pulls lists the pull requests that keep accepts, oldest first.
func (w *World) Pulls(keep func(*Issue) bool) []*Issue {
	return Filter(w.Issues, func(i *Issue) bool { return i.Pull != nil && keep(i) })
}

func (w *World) pullsFrom(r *Repo, branch string) []*Issue {
	return w.Pulls(func(p *Issue) bool { return p.Head == branch && p.HeadRepo == r && p.Open() })
}

func (w *World) pullsInto(branch string) []*Issue {
	return w.Pulls(func(p *Issue) bool { return p.Base == branch && p.Open() })
}

// OpenPull opens a pull request from a branch, or from owner:branch.
func (w *World) OpenPull(by *User, title, body, head, base string, draft bool) (*Issue, error) {
	pull := &Pull{Base: base, BaseSHA: w.Tip(base), Draft: draft, lastPusher: by}
	pull.HeadRepo, pull.Head = w.Main, strings.TrimPrefix(head, Heads)
	if owner, branch, ok := strings.Cut(head, ":"); ok {
		pull.HeadRepo, pull.Head = w.Repo(owner, w.Name), branch
	}
	if pull.HeadRepo != nil {
		pull.HeadSHA = w.Target(pull.HeadRepo, Heads+pull.Head)
	}
	if err := w.checkPair(pull, base); err != nil {
		return nil, err
	}
	p, err := w.OpenIssue(by, title, body, pull)
	if err == nil {
		w.publishHead(by, p)
	}
	return p, err
}

func (w *World) checkPair(p *Pull, base string) error {
	switch tip := w.Tip(base); {
	case tip == "":
		return Invalid("PullRequest", "base", "invalid")
	case p.HeadSHA == "":
		return Invalid("PullRequest", "head", "invalid")
	case slices.ContainsFunc(w.pullsFrom(p.HeadRepo, p.Head), func(other *Issue) bool { return other.Base == base }):
		return Invalid("PullRequest", "", "A pull request already exists for %s:%s.", p.HeadRepo.Owner.Login, p.Head)
	case w.Git.Contains(tip, p.HeadSHA):
		return Invalid("PullRequest", "", "No commits between %s and %s", base, p.Head)
	case w.Git.MergeBase(tip, p.HeadSHA) == "":
		return Invalid("PullRequest", "", "The %s branch has no history in common with %s", p.Head, base)
	}
	return nil
}

func (w *World) publishHead(by *User, p *Issue) {
	// As on GitHub, the pull request stands even if its ref cannot be written.
	_ = w.setRef(w.Main, Update{Ref: fmt.Sprintf("refs/pull/%d/head", p.Number), New: p.HeadSHA})
	w.runOnPull(by, p)
}

func (w *World) reopenPull(by *User, p *Issue) error {
	now := *p.Pull
	now.HeadSHA = w.Target(p.HeadRepo, Heads+p.Head)
	switch {
	case !p.Merged.IsZero():
		return Invalid("PullRequest", "state", "state cannot be changed. The pull request has been merged.")
	case now.HeadSHA == "":
		return Invalid("PullRequest", "state", "state cannot be changed. The %s branch has been deleted.", p.Head)
	case !w.Git.Contains(now.HeadSHA, p.HeadSHA):
		return Invalid("PullRequest", "state", "state cannot be changed. The %s branch was force-pushed or recreated.",
			p.Head)
	}
	err := w.checkPair(&now, p.Base)
	p.headDeleted = p.headDeleted && err != nil
	if err == nil && now.HeadSHA != p.HeadSHA {
		w.headMoved(by, p, now.HeadSHA, false)
	}
	return err
}

// Retarget changes the base.
func (w *World) Retarget(by *User, p *Issue, base string) error {
	if base == p.Base {
		return nil
	}
	if !p.Open() {
		return Invalid("PullRequest", "base", "Cannot change the base branch of a closed pull request.")
	}
	if p.Stack != nil {
		return Invalid("PullRequest", "base",
			"Cannot change the base branch because the pull request is part of a stack.")
	}
	if w.Tip(base) != "" && w.Git.Contains(w.Tip(base), p.HeadSHA) {
		const format = "There are no new commits between base branch '%s' and head branch '%s'"
		return Invalid("PullRequest", "base", format, base, p.Head)
	}
	if err := w.checkPair(p.Pull, base); err != nil {
		return err
	}
	w.retarget(by, p, base, "BaseRefChangedEvent")
	return nil
}

func (w *World) retarget(by *User, p *Issue, base, itemType string) {
	old := p.Base
	p.Base, p.BaseSHA = base, w.Tip(base)
	w.recordItem(by, p, Item{Type: itemType, Before: old, After: base}, Event{Kind: "retargeted", Old: old, New: base})
	w.stopAutoMerge(by, p, baseChanged)
	if p.Stack == nil && !w.Quirks.RetargetKeepsApprovals {
		w.dismissStale(by, p, "The base branch was changed.")
	}
}

// SetDraft converts a pull request to a draft or marks it ready.
func (w *World) SetDraft(by *User, p *Issue, draft bool) {
	if p.Draft == draft {
		return
	}
	if p.Draft = draft; draft {
		w.recordItem(by, p, Item{Type: "ConvertToDraftEvent"}, Event{Kind: "draft"})
		w.stopAutoMerge(by, p, madeDraft)
	} else {
		w.recordItem(by, p, Item{Type: "ReadyForReviewEvent"}, Event{Kind: "ready"})
	}
}

func (w *World) headMoved(by *User, p *Issue, sha string, forced bool) {
	if sha == gitstore.Zero {
		w.close(by, p)
		return
	}
	e := Event{Kind: "head", Old: p.HeadSHA, New: sha}
	p.HeadSHA, p.BaseSHA = sha, cmp.Or(w.Tip(p.Base), p.BaseSHA)
	if forced {
		e.State = "force_push"
		w.recordItem(by, p, Item{Type: "HeadRefForcePushedEvent", Before: e.Old, After: sha}, e)
		for _, review := range p.Reviews {
			if w.Quirks.ReviewsFollowForcePush {
				review.Commit = sha
			}
		}
	} else {
		w.recordOn(by, p, e)
	}
	if sha != p.restacked {
		p.lastPusher, p.pushedAt = by, w.largeID()
		w.dismissStale(by, p, "")
	}
	p.restacked = ""
	if !by.Bot() && w.RoleOf(by) < Write {
		w.stopAutoMerge(by, p, pushedByOutsider)
	}
	w.publishHead(by, p)
	if w.Git.Contains(p.BaseSHA, sha) {
		w.close(by, p)
	}
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Commits lists what the pull request adds, oldest first.
func (w *World) Commits(p *Issue) []string { return w.Git.Range(p.HeadSHA, p.BaseSHA) }

// Files lists what the pull request changes.
func (w *World) Files(p *Issue) []gitstore.Change {
	return w.Git.Diff(w.Git.MergeBase(p.BaseSHA, p.HeadSHA), p.HeadSHA)
}

// Lines totals the lines that the pull request adds and deletes.
func (w *World) Lines(p *Issue) (total gitstore.Change) {
	for _, c := range w.Files(p) {
		total.Additions, total.Deletions = total.Additions+c.Additions, total.Deletions+c.Deletions
	}
	return total
}

// Mergeable reports whether the head merges cleanly into the base, if that is known.
func (w *World) Mergeable(p *Issue) (clean, known bool) {
	if !p.Open() || w.Quirks.MergeableUnknown {
		return false, false
	}
	return w.Git.Mergeable(w.Tip(p.Base), p.HeadSHA), true
}

// PullsWith lists the pull requests that a commit belongs to: the merged one that brought it, or else the open ones.
func (w *World) PullsWith(sha string) []*Issue {
	has := func(p *Issue) bool { return p.MergeCommit == sha || slices.Contains(w.Commits(p), sha) }
	if merged := w.Pulls(func(p *Issue) bool { return !p.Merged.IsZero() && has(p) }); len(merged) > 0 {
		return merged
	}
	return w.Pulls(func(p *Issue) bool { return p.Open() && has(p) })
}
