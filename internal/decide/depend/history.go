package depend

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Confirmed are git's answers. A claim that nobody has asked about is not confirmed.
type Confirmed map[queue.Comparison]bool

// GitHub is taken to rebase those above a member of a native stack soon after that has merged. Its record of the merge
// may trail by a moment.
const rebaseLeads, rebaseFollows = 10 * time.Second, 10 * time.Minute

// Comparisons lists what git must say before AsJudged can be believed.
func Comparisons(pr queue.PullRequest) (all []queue.Comparison) {
	for _, e := range rebases(pr) {
		all = append(all, sameChange(e))
	}
	for _, e := range drops(pr) {
		all = append(all, holdsNoDropped(pr, e))
	}
	return all
}

func sameChange(e queue.Event) queue.Comparison {
	return queue.Comparison{Claim: queue.SameChange, Head: e.After, Before: e.Before}
}

// holdsNoDropped asks about the head that the consent was given to. GitHub's rebase may have shed the commit since.
// If the drop is GitHub's too, it asks about the head that came with it: a later one holds all that has landed since.
func holdsNoDropped(pr queue.PullRequest, drop queue.Event) queue.Comparison {
	c := queue.Comparison{Claim: queue.HoldsNoDropped, Head: pr.Head, Before: drop.Before, After: drop.After}
	for _, rebase := range rebases(pr) {
		switch {
		case rebase.At.Before(drop.At):
		case followsMerge(pr, drop):
			c.Head = rebase.After
		default:
			c.Head = rebase.Before
		}
	}
	return c
}

// followsMerge reports whether a force-push may be GitHub's. It makes them in the name of whoever merged below, or of a
// bot.
func followsMerge(pr queue.PullRequest, e queue.Event) bool {
	return slices.ContainsFunc(pr.Chain.Links, func(l queue.Link) bool {
		after := e.At.Sub(l.Closed)
		return l.Merged && after >= -rebaseLeads && after <= rebaseFollows &&
			(e.Actor.Is(l.ClosedBy) || e.Actor.Bot())
	})
}

// rebases lists, latest first, the force-pushes that led to the present head and may have been GitHub's.
func rebases(pr queue.PullRequest) (found []queue.Event) {
	head := pr.Head
	for _, e := range slices.Backward(pr.Events) {
		switch {
		case e.Kind != queue.ForcePushed:
		case !stackedAt(pr, e.At) || e.After != head || !followsMerge(pr, e):
			return found
		default:
			found, head = append(found, e), e.Before
		}
	}
	return found
}

// stackedAt reports whether a pull request was in a native stack at some time.
func stackedAt(pr queue.PullRequest, at time.Time) bool {
	for _, e := range pr.Events {
		if !e.At.Before(at) && (e.Kind == queue.AddedToStack || e.Kind == queue.RemovedFromStack) {
			return e.Kind == queue.RemovedFromStack
		}
	}
	return pr.Stack.Number != 0
}

// drops lists the force-pushes below an open pull request since it was opened.
func drops(pr queue.PullRequest) []queue.Event {
	return queue.Filter(pr.Chain.Drops, func(drop queue.Event) bool {
		return !drop.At.Before(pr.Created) && pr.State == queue.PullOpen
	})
}

// Circumstances are what AsJudged needs beside the pull request.
type Circumstances struct {
	Self        queue.Login
	Confirmed   Confirmed
	Unlanded    bool // some link has yet to land
	FastForward bool // so GitHub's count of approvals is not asked when it lands
}

// AsJudged is a pull request as the gate is to see it. What the queue and GitHub have done to land its chain is taken
// off its timeline, and what has happened below it is put there.
func AsJudged(pr queue.PullRequest, c Circumstances) queue.PullRequest {
	asRead, chain, confirmed := pr, pr.Chain, c.Confirmed
	if len(chain.Links)+len(chain.Drops) == 0 {
		return pr
	}
	pr.Events, pr.Reviews = slices.Clone(pr.Events), slices.Clone(pr.Reviews)
	// GitHub judges it by its base's rules, which are not the trunk's, or by a diff that holds the links' changes too.
	if pr.Stack.Number == 0 && (c.Unlanded || pr.Base != pr.Trunk()) {
		pr.ReviewDecision = ""
	}
	along := func(e queue.Event) bool {
		return e.Kind == queue.Retargeted && slices.ContainsFunc(chain.Along, e.At.Equal) &&
			(e.Automatic || e.Actor.Is(c.Self))
	}
	if retargets := queue.Filter(pr.Events, along); len(retargets) > 0 {
		pr.AllReviews = slices.Clone(pr.AllReviews)
		keepMerges(&pr, retargets)
		if c.FastForward {
			keepApprovals(&pr, retargets)
		}
	}
	keepThroughRebases(&pr, confirmed)
	pr.Events = slices.DeleteFunc(pr.Events, along)
	below := []queue.Event{{Kind: queue.LinkOpened, At: chain.Since}, {Kind: queue.Retargeted, At: chain.Moved}}
	for _, e := range drops(asRead) {
		if !confirmed[holdsNoDropped(asRead, e)] {
			below = append(below, queue.Event{Kind: queue.DroppedBelow, At: e.At})
			voidApprovals(&pr, e.At)
		}
	}
	pr.Events = append(pr.Events, queue.Filter(below, func(e queue.Event) bool { return !e.At.IsZero() })...)
	slices.SortStableFunc(pr.Events, func(a, b queue.Event) int { return a.At.Compare(b.At) })
	return pr
}

// dismissedFor reports whether a review is an approval that GitHub dismissed for one of some retargets. GitHub does it
// in the name of whoever retargets, and only an App has its name to itself.
func dismissedFor(r queue.Review, retargets []queue.Event) bool {
	const moment = 10 * time.Second
	return r.Dismissal.Approval && slices.ContainsFunc(retargets, func(e queue.Event) bool {
		byApp := r.Dismissal.By.Is(e.Actor) && e.Actor.Bot() && !e.Actor.Is(queue.ActionsBot)
		return (r.Dismissal.ForRetarget || byApp) && r.Dismissed.Sub(e.At).Abs() <= moment
	})
}

// keepMerges lets a /merge outlast the approval that it came with, where a retarget along the chain has cost that.
func keepMerges(pr *queue.PullRequest, retargets []queue.Event) {
	for i, text := range pr.AllReviews {
		pr.AllReviews[i].KeepsMerge = slices.ContainsFunc(pr.PastReviews, func(r queue.Review) bool {
			return text.Author.Is(r.Author) && text.At.Equal(r.At) && dismissedFor(r, retargets)
		})
	}
}

// keepApprovals brings back those of this head that GitHub dismissed for a retarget along the chain.
func keepApprovals(pr *queue.PullRequest, retargets []queue.Event) {
	for _, r := range pr.PastReviews {
		replaced := func(other queue.Review) bool { return other.Author.Is(r.Author) && other.At.After(r.At) }
		rewrites := func(e queue.Event) bool { return e.Kind == queue.ForcePushed && !e.At.Before(r.At) }
		sameHead := r.Commit == pr.Head && !slices.ContainsFunc(pr.Events, rewrites)
		if sameHead && dismissedFor(r, retargets) && !slices.ContainsFunc(slices.Concat(pr.PastReviews, pr.Reviews), replaced) {
			if pr.ReviewDecision == "REVIEW_REQUIRED" {
				pr.ReviewDecision = ""
			}
			r.Approves, r.Dismissed = true, time.Time{}
			pr.Reviews = append(pr.Reviews, r)
			for i, text := range pr.AllReviews {
				if text.Author.Is(r.Author) && text.At.Equal(r.At) {
					pr.AllReviews[i].State = queue.Approving
				}
			}
		}
	}
}

func keepThroughRebases(pr *queue.PullRequest, confirmed Confirmed) {
	for _, rebase := range rebases(*pr) {
		if !confirmed[sameChange(rebase)] {
			break
		}
		pr.Rebased = append(pr.Rebased, rebase.Before)
		pr.Events = slices.DeleteFunc(pr.Events, func(e queue.Event) bool { return e == rebase })
	}
	for i, r := range pr.Reviews {
		if slices.Contains(pr.Rebased, r.Commit) {
			pr.Reviews[i].Commit = pr.Head
		}
	}
}

// voidApprovals takes out those up to some time, whatever the config keeps and GitHub counts.
func voidApprovals(pr *queue.PullRequest, until time.Time) {
	void := func(r queue.Review) bool { return r.Approves && !r.At.After(until) }
	if slices.ContainsFunc(pr.Reviews, void) && pr.ReviewDecision == "APPROVED" {
		pr.ReviewDecision = ""
	}
	pr.Reviews = slices.DeleteFunc(pr.Reviews, void)
}
