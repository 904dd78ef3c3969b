// Package depend owns which pull request must land before which: the chains that bases form, what a chain's history
// does to a consent, and the order, waiting and cycles of all dependencies.
package depend

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Known is what has been read of a repository.
type Known struct {
	ByQueue  func(*queue.PullRequest, queue.Event) bool // whether the queue made a retarget
	Marked   func(queue.Comment) bool                   // whether it has the queue's marker, and so holds no command
	Served   func(queue.Branch) bool
	Trusted  func(queue.Login) (trusted, known bool) // whether an author is a writer or a trusted bot
	Branches map[queue.Branch]queue.BranchUse
	Logs     map[queue.Branch][]queue.Push // newest first
	Pulls    map[queue.Number]*queue.PullRequest
}

// Wanted is what must be read before a chain can be followed further.
type Wanted struct {
	Branches, Logs []queue.Branch
	People         []queue.Login
	Pulls          []queue.Number
}

// walk follows one pull request's chain.
type walk struct {
	Known
	top    *queue.PullRequest
	wanted *Wanted
	chain  queue.Chain
	trunks map[queue.Number]queue.Branch // empty while one is being followed, which ends a loop
}

// ChainOf follows a pull request's bases, present and past, down to a branch that has a queue. It adds to wanted what
// it lacks, and until that is known it takes a branch for no link.
func (k Known) ChainOf(pr *queue.PullRequest, wanted *Wanted) queue.Chain {
	w := walk{Known: k, top: pr, wanted: wanted, trunks: map[queue.Number]queue.Branch{}}
	trunk := w.trunkOf(pr)
	if w.chain.TooLong || trunk == "" {
		return queue.Chain{TooLong: w.chain.TooLong}
	}
	if len(w.chain.Links) > 0 {
		w.chain.Trunk = trunk
	}
	w.chain.Drops = append(w.chain.Drops, w.ownDrops()...)
	return w.chain
}

func (w *walk) trunkOf(pr *queue.PullRequest) queue.Branch {
	if trunk, seen := w.trunks[pr.Number]; seen {
		return trunk
	}
	if w.chain.TooLong = w.chain.TooLong || len(w.trunks) >= queue.MaxChain; w.chain.TooLong {
		return ""
	}
	w.trunks[pr.Number] = ""
	trunk := pr.Base
	if !w.Served(trunk) {
		l := w.link(pr, pr.Base, pr.Closed)
		if l != nil && w.stranded(pr, l) {
			return ""
		}
		trunk = w.through(l)
	}
	if trunk != "" {
		w.trunks[pr.Number] = trunk
		w.pastBases(pr, trunk)
	}
	return trunk
}

// stranded reports whether a pull request was merged into a link's branch, and may get no further with that link: it
// has been force-pushed since, or had closed already. GitHub's merge of a stack leaves that branch where it was.
func (w *walk) stranded(pr *queue.PullRequest, l *link) bool {
	switch {
	case pr == w.top || pr.State != queue.PullMerged:
		return false
	case l.Closed.IsZero() || pr.Closed.Before(l.Closed):
		return slices.ContainsFunc(l.Events, func(e queue.Event) bool {
			return e.Kind == queue.ForcePushed && !e.At.Before(pr.Closed)
		})
	}
	// A stack that has merged to its top would otherwise cost a read of the log for each member.
	return w.top.State != queue.PullMerged && w.movedOn(l, pr.Closed)
}

func closedBy(pr *queue.PullRequest) (who queue.Login) {
	for _, e := range pr.Events {
		if e.Kind == queue.WasClosed {
			who = e.Actor
		}
	}
	return who
}

// pastBases goes back through a pull request's retargets, as far as they followed the chain.
func (w *walk) pastBases(pr *queue.PullRequest, trunk queue.Branch) {
	events := queue.Filter(pr.Events, func(e queue.Event) bool {
		return e.Kind == queue.Retargeted && !e.At.Before(w.top.Created)
	})
	for i, e := range slices.Backward(events) {
		takenBack := i > 0 && w.ByQueue(pr, e) && e.From == trunk && events[i-1].From == e.To && w.ByQueue(pr, events[i-1])
		switch along := takenBack || w.followsChain(pr, e, trunk); {
		case along && pr == w.top:
			w.chain.Along = append(w.chain.Along, e.At)
		case along:
		case pr == w.top:
			return
		default:
			w.chain.Moved = queue.Latest(w.chain.Moved, e.At)
			return
		}
	}
}

// followsChain reports whether the queue or GitHub moved a pull request from a link to that link's base or trunk.
func (w *walk) followsChain(pr *queue.PullRequest, e queue.Event, trunk queue.Branch) bool {
	if !e.Automatic && !w.ByQueue(pr, e) || w.Served(e.From) {
		return false
	}
	l, before := w.link(pr, e.From, e.At), w.chain
	if l == nil || e.To != trunk && e.To != l.Base || w.mayHaveMoved(pr, l, e.At) || w.through(l) != trunk {
		before.TooLong = w.chain.TooLong
		w.chain = before
		return false
	}
	return true
}

// mayHaveMoved reports whether a closed link's branch may have had other commits while someone looked at a pull request
// on it. Its diff hid those, and they would land with it.
func (w *walk) mayHaveMoved(pr *queue.PullRequest, l *link, until time.Time) bool {
	between := func(t time.Time) bool { return !l.Closed.IsZero() && !t.Before(l.Closed) && !t.After(until) }
	looked := slices.ContainsFunc(pr.AllReviews, func(r queue.SubmittedReview) bool { return between(r.At) }) ||
		slices.ContainsFunc(pr.Comments, func(c queue.Comment) bool {
			return between(c.At) && !c.Author.Bot() && !w.Marked(c)
		}) ||
		slices.ContainsFunc(pr.Events, func(e queue.Event) bool {
			return between(e.At) && (e.Kind == queue.Labeled || e.Kind == queue.AutoMergeEnabled)
		})
	return looked && w.Branches[l.HeadBranch].Tip != l.Head && w.movedOn(l, until)
}

// movedOn reports whether a link's branch may have been at another commit than its head, at some time after it closed.
func (w *walk) movedOn(l *link, until time.Time) bool {
	log, read := w.Logs[l.HeadBranch]
	if !read {
		w.wanted.Logs = append(w.wanted.Logs, l.HeadBranch)
	}
	for _, push := range log {
		if !push.At.After(until) && !push.Deletes() {
			return push.After != l.Head
		}
	}
	return true
}

// link is the pull request that a branch stands for, and since when.
type link struct {
	*queue.PullRequest
	since time.Time
}

// link finds the one that another stood on at some time, or stands on now if that is zero. It is nil if there is none.
func (w *walk) link(above *queue.PullRequest, branch queue.Branch, at time.Time) *link {
	use, read := w.Branches[branch]
	if !read {
		w.wanted.Branches = append(w.wanted.Branches, branch)
	}
	all := w.candidates(above, use, at)
	open := queue.Filter(all, func(pr *queue.PullRequest) bool {
		return pr.State == queue.PullOpen || !at.IsZero() && pr.Closed.After(at)
	})
	var l link
	switch {
	case len(all) == 0 || len(open) > 1:
		return nil
	case len(open) == 1:
		l.PullRequest = open[0]
	default:
		l.PullRequest = slices.MaxFunc(all, func(a, b *queue.PullRequest) int { return a.Closed.Compare(b.Closed) })
	}
	if at.IsZero() && l.State != queue.PullOpen && use.Tip != l.Head {
		return nil
	}
	// While another was open from the same branch, a consent may have been meant for that one's trunk.
	l.since = l.Created
	for _, other := range all {
		if other != l.PullRequest {
			l.since = queue.Latest(l.since, other.Closed)
		}
	}
	return &l
}

// candidates lists the pull requests from a branch that could be a link. GitHub vouches for the members of its stacks.
func (w *walk) candidates(above *queue.PullRequest, use queue.BranchUse, at time.Time) (all []*queue.PullRequest) {
	for i, outline := range use.From {
		pr := cmp.Or(w.Pulls[outline.Number], &use.From[i])
		switch native := above.Stack.Number != 0 && pr.Stack == above.Stack; {
		case !at.IsZero() && pr.Created.After(at):
		case native:
			return []*queue.PullRequest{pr}
		case use.Protected || collects(use):
		case w.trusts(pr.Author, w.wanted):
			all = append(all, pr)
		}
	}
	return all
}

// collects reports whether pull requests have been merged into a branch. The merge of a whole native stack can show each
// member as merged into the branch below, which does not count. A second does, since no more are read.
func collects(use queue.BranchUse) bool {
	return len(use.MergedInto) > 1 || slices.ContainsFunc(use.MergedInto, func(upper queue.PullRequest) bool {
		return upper.Stack.Number == 0 || !slices.ContainsFunc(use.From, func(lower queue.PullRequest) bool {
			return lower.State == queue.PullMerged && lower.Stack == upper.Stack
		})
	})
}

func (k Known) trusts(author queue.Login, wanted *Wanted) bool {
	trusted, known := k.Trusted(author)
	if !trusted && !known {
		wanted.People = append(wanted.People, author)
	}
	return trusted
}

// through adds a link to the chain, after those below it, and gives its trunk.
func (w *walk) through(l *link) queue.Branch {
	if l == nil {
		return ""
	}
	trunk := w.trunkOf(l.PullRequest)
	if trunk == "" || slices.ContainsFunc(w.chain.Links, func(old queue.Link) bool { return old.Pull == l.Number }) {
		return trunk
	}
	if w.Pulls[l.Number] == nil {
		w.wanted.Pulls = append(w.wanted.Pulls, l.Number)
	}
	added := queue.Link{Pull: l.Number, Branch: l.HeadBranch, Heads: []queue.SHA{l.Head}, Closed: l.Closed,
		ClosedBy: closedBy(l.PullRequest)}
	if added.Merged = l.State == queue.PullMerged; added.Merged {
		added.MergedAs = l.MergeCommit
	}
	for _, e := range l.Events {
		if e.Kind == queue.ForcePushed {
			w.chain.Drops, added.Heads = append(w.chain.Drops, e), append(added.Heads, e.Before, e.After)
		}
	}
	w.chain.Links = append(w.chain.Links, added)
	w.chain.Since, w.chain.Moved = queue.Latest(w.chain.Since, l.since), queue.Latest(w.chain.Moved, l.EventsSince)
	return trunk
}

// ownDrops lists the force-pushes to the pull request's base while that had no queue. They outlast the chain, and show
// those that were made while the branch had no open pull request.
func (w *walk) ownDrops() (drops []queue.Event) {
	base := w.top.Base
	for _, e := range slices.Backward(w.top.Events) {
		if e.Kind == queue.Retargeted {
			base = e.From
		} else if e.Kind == queue.BaseForcePushed && !w.Served(base) {
			drops = append(drops, e)
		}
	}
	return drops
}
