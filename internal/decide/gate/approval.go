package gate

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// blind reports that OWNERS apply and the changed files are unknown, so that nobody's rights can be told.
func (c Input) blind() bool { return c.Owners && c.Served && c.Change == nil }

// approves lists each account's /approve or approving review, if that is its last word since the base last changed.
// It outlasts a push, since it covers only the approver's own folders, whatever is in them by now.
func (c Input) approves() []act {
	if c.Change == nil {
		return nil
	}
	type word struct {
		act
		yes bool
	}
	var words []word
	for _, r := range c.Pull.AllReviews {
		if r.State == queue.Approving || r.State == queue.Objecting || r.State == queue.Dismissed {
			words = append(words, word{act{r.Author, r.At, r.Commit}, r.State == queue.Approving})
		}
	}
	for _, g := range c.given {
		if g.Name == command.Approve && (g.Cancels() || g.Approves() && !g.Edited && !g.Answered) {
			words = append(words, word{act{g.Order.By, g.Order.At, g.Commit}, g.Approves()})
		}
	}
	slices.SortStableFunc(words, func(a, b word) int { return a.at.Compare(b.at) })
	voided := latest(c.Pull.EventsSince, c.lastEvent(queue.Retargeted, "").At)
	var standing []act
	for _, w := range words {
		standing = slices.DeleteFunc(standing, func(a act) bool { return a.by.Is(w.by) })
		if w.yes && w.at.After(voided) {
			standing = append(standing, w.act)
		}
	}
	return standing
}

// approvers keeps the approvals that OWNERS give a meaning.
func (c Input) approvers() []act {
	return slices.DeleteFunc(c.approves(), func(a act) bool { return !c.Change.Approves(a.by) })
}

// orphaned reports whether some changed files can be approved only by an admin.
func (c Input) orphaned() bool {
	return c.Change != nil && slices.ContainsFunc(c.Change.Needs(nil), c.Change.Orphaned)
}

// Rescuers lists the writers whose approval would count if they were admins, and of whom that is not known.
func (c Input) Rescuers() (people []queue.Login) {
	for _, a := range c.approves() {
		if _, known := c.Admins[a.by.Key()]; !known && c.writer(a.by) && c.orphaned() {
			people = append(people, a.by)
		}
	}
	return people
}

// rescues lists the admins' approvals of files that nobody else can approve.
func (c Input) rescues() []act {
	return slices.DeleteFunc(c.approves(), func(a act) bool {
		return !c.Admins[a.by.Key()] || a.head != "" && a.head != c.Pull.Head || !c.orphaned()
	})
}

// ownersApprove never looks at the approved label. No folder bounds an admin's approval, so it holds for one head.
func (c Input) ownersApprove() queue.Condition {
	condition := queue.Condition{Kind: queue.OwnersApprove}
	if c.Change == nil {
		return condition
	}
	rescues := slices.DeleteFunc(c.rescues(), func(a act) bool { return c.follows(a) != yes })
	var logins []queue.Login
	for _, a := range slices.Concat(c.approvers(), rescues) {
		if !a.by.In(logins) {
			logins, condition.Items = append(logins, a.by), append(condition.Items, string(a.by))
		}
	}
	for _, need := range c.Change.Needs(logins) {
		folder := queue.Folder{Path: need.Folder, Approvers: need.Approvers}
		if need.Broken != nil {
			folder.Broken = need.Broken.Error()
		}
		if len(rescues) == 0 || !c.Change.Orphaned(need) {
			condition.Folders = append(condition.Folders, folder)
		}
	}
	condition.Met = len(condition.Folders) == 0
	return condition
}

// refusedApprovals lists each /approve that does not count. One from before the queue added the label or
// the branch was rewritten has had its day, though its author may own none of the files by now.
func (c Input) refusedApprovals() (refused []queue.Command) {
	if c.Change == nil {
		return nil
	}
	overtaken := c.voided()
	if label := c.lastEvent(queue.Labeled, queue.ApprovedLabel); label.Actor.Is(c.Self) {
		overtaken = latest(overtaken, label.At)
	}
	for _, g := range c.given {
		o := g.Order
		if g.Name != command.Approve || g.Cancels() || g.Answered || !c.recent(o) || o.At.Before(overtaken) {
			continue
		}
		admin, known := c.Admins[o.By.Key()]
		switch mayRescue := c.writer(o.By) && (admin || !known) && c.orphaned(); {
		case !c.Change.Approves(o.By) && !mayRescue:
			o.Denial = queue.NotApprover
		case g.Edited:
			o.Denial = queue.WasEdited
		case g.Unclear:
			o.Denial = queue.Unclear
		case !g.Approves():
			o.Denial = queue.BadArgument
		default:
			continue
		}
		refused = append(refused, o)
	}
	return refused
}
