package gate

import (
	"regexp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube"
	"github.com/submitqueue/submit-queue/internal/kube/chat"
	"github.com/submitqueue/submit-queue/internal/kube/cherrypick"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// wipTitle matches the titles that Prow holds, and also "WIP" alone.
var wipTitle = regexp.MustCompile(`(?i)^\W?wip\b`)

// workflowConditions lists the conditions of those parts of the Kubernetes workflow that are on.
func (c Input) workflowConditions() (all []queue.Condition) {
	if c.BlockWIP {
		all = append(all, queue.Condition{Kind: queue.NotWIP, Met: !wipTitle.MatchString(c.Pull.Title)})
	}
	if len(c.AnyLabels) > 0 {
		present := slices.DeleteFunc(slices.Clone(c.AnyLabels), func(l queue.Label) bool { return !c.keeps(l) })
		one := queue.Condition{Kind: queue.HasAnyLabel, Met: true, Items: names(present)}
		if len(present) == 0 {
			one = noneOf(queue.HasAnyLabel, names(c.AnyLabels))
		}
		all = append(all, one)
	}
	if len(c.BlockMilestones) > 0 {
		open := queue.Condition{Kind: queue.MilestoneOpen, Met: !kube.Frozen(c.Pull.Milestone, c.BlockMilestones)}
		if c.Pull.Milestone != nil {
			open.Items = []string{c.Pull.Milestone.Title}
		}
		all = append(all, open)
	}
	if c.Owners && c.Served && c.Pull.State == queue.PullOpen {
		all = append(all, c.ownersApprove())
	}
	if c.ReleaseNotes {
		all = append(all, c.hasReleaseNote())
	}
	return all
}

// grants reports whether a label helps a pull request to merge, or to merge sooner.
func (c Input) grants(label queue.Label) bool {
	return label.In(c.Labels) || label.In(c.AnyLabels) || label.In(c.Priority) || label.Is(queue.ApprovedLabel)
}

func (c Input) chatOptions() chat.Options {
	o := chat.Options{Self: c.Self, Since: c.Now.Add(-CommandWindow), Consent: c.Labels[0], Trusted: c.trusted, Reviewer: c.reviewer,
		Guarded: func(l queue.Label) bool { return c.grants(l) || c.blocks(l) }}
	if !c.Owners {
		o.Approved = queue.ApprovedLabel
	}
	return o
}

// Requests is what /hold, /assign, /cc and the label commands still ask.
func (c Input) Requests() chat.Requests {
	if c.blind() {
		return chat.Requests{}
	}
	// A wish may end in a refusal too, so a stranger's go unheard with the rest.
	pending := slices.DeleteFunc(slices.Clone(c.wishes.Pending), func(w chat.Request) bool {
		return !c.reviewer(w.Order.By) && !w.Order.By.Is(c.Pull.Author) && len(c.answersTo(w.Order.By)) >= patience
	})
	return chat.Requests{Pending: pending, Denied: c.worthAnswering(c.wishes.Denied)}
}

func (c Input) isPick(g command.Given) bool { return c.CherryPicks && g.Name == command.CherryPick }

// Picks lists the cherry-picks that have no answer yet.
func (c Input) Picks() []cherrypick.Request {
	requests := cherrypick.Requests(cherrypick.Options{Since: c.Now.Add(-CommandWindow), Trusted: c.trusted, Answered: c.answered}, c.Pull, c.given)
	var orders []queue.Command
	for _, r := range requests {
		orders = append(orders, r.Order)
	}
	orders = c.worthAnswering(orders)
	return slices.DeleteFunc(requests, func(r cherrypick.Request) bool { return !slices.Contains(orders, r.Order) })
}

// commanders lists those who gave a command of the Kubernetes workflow that turns on their permission.
func (c Input) commanders() (people []queue.Login) {
	for _, g := range c.given {
		if c.turnsOnPermission(g) {
			people = append(people, g.Order.By)
		}
	}
	for _, g := range c.noNoteRequests() {
		if by := g.Order.By; !by.Is(c.Pull.Author) && !c.rightsKnown(by) {
			people = append(people, by)
		}
	}
	for _, r := range c.Pull.AllReviews {
		if r.State == queue.Approving && c.orphaned() {
			people = append(people, r.Author)
		}
	}
	return people
}

func (c Input) turnsOnPermission(g command.Given) bool {
	switch by := g.Order.By; {
	case c.isPick(g):
		return !g.Answered
	case c.Owners && g.Name == command.Approve:
		return c.Change != nil && !g.Answered && (!c.Change.Reviews(by) || c.orphaned())
	case g.Name == command.Hold && c.rightsKnown(by):
		return g.Cancels() && by.Is(c.Pull.Author)
	}
	return c.ChatCommands && c.chatOptions().Privileged(g)
}

// rightsKnown reports that write access would add nothing to someone's /lgtm or /hold, or that OWNERS
// have yet to say. Asking costs a request in every cycle for each reviewer who lacks it.
func (c Input) rightsKnown(who queue.Login) bool {
	return c.ChatCommands && (c.blind() && !c.Unlisted || c.Change.Reviews(who) || who.Is(c.Pull.Author))
}

// ConditionLabels says how to bring the labels that only show a condition into line with it.
func (c Input) ConditionLabels() (add, remove []queue.Label) {
	if c.ReleaseNotes {
		add, remove = notes.Of(c.Pull).Relabel(c.Pull.Labels)
	}
	if c.Change == nil || c.Labels[0].Is(queue.ApprovedLabel) || c.NeedsPushTime() && len(c.rescues()) > 0 {
		return add, remove
	}
	approval := c.ownersApprove()
	switch approved, has := approval.Met && len(approval.Items) > 0, queue.ApprovedLabel.In(c.Pull.Labels); {
	case approved && !has:
		add = append(add, queue.ApprovedLabel)
	case has && !approved:
		remove = append(remove, queue.ApprovedLabel)
	}
	return add, remove
}

// OwnersLabels lists the labels from OWNERS that the pull request lacks and has never lost.
// A folder's owners cannot hand out those that grant something.
func (c Input) OwnersLabels() []queue.Label {
	if c.Change == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Change.Labels()), func(l queue.Label) bool {
		return l.In(c.Pull.Labels) || c.grants(l) || !c.lastEvent(queue.Unlabeled, l).At.IsZero()
	})
}

func (c Input) blocks(label queue.Label) bool {
	switch {
	case c.ReleaseNotes && label.Is(notes.LabelNeeded): // it mirrors a condition, and may lag
		return false
	case c.ChatCommands && label.Is(queue.HoldLabel):
		return true
	}
	return slices.ContainsFunc(c.BlockLabels, label.Matches)
}
