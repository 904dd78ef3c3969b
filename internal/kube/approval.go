package kube

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// approvals lists each account's /approve or approving review, if that is its last word since the base last changed.
// It outlasts a push, since it covers only the approver's own folders, whatever is in them by now.
func (in Input) approvals() (approvals []queue.Review) {
	if in.Change == nil {
		return nil
	}
	var votes []queue.Review
	for _, r := range in.Pull.AllReviews {
		if yes := r.State == queue.Approving; yes || r.State == queue.Objecting || r.State == queue.Dismissed {
			votes = append(votes, queue.Review{Author: r.Author, At: r.At, Commit: r.Commit, Approves: yes})
		}
	}
	for _, c := range in.Commands {
		yes := command.Approves(c) && !c.Edited && !c.Answered
		if yes || c.Name == command.Approve && command.Cancels(c) {
			votes = append(votes, queue.Review{Author: c.By, At: c.At, Commit: c.Commit, Approves: yes})
		}
	}
	slices.SortStableFunc(votes, func(a, b queue.Review) int { return a.At.Compare(b.At) })
	retargeted := in.LastEvent(queue.Retargeted, "").At
	for _, v := range votes {
		approvals = slices.DeleteFunc(approvals, func(old queue.Review) bool { return old.Author.Is(v.Author) })
		if v.Approves && v.At.After(retargeted) && v.At.After(in.Pull.EventsSince) {
			approvals = append(approvals, v)
		}
	}
	return approvals
}

// ownersApprovals keeps the approvals of those whom OWNERS name as approvers.
func (in Input) ownersApprovals() []queue.Review {
	return slices.DeleteFunc(in.approvals(), func(a queue.Review) bool { return !in.Change.Approves(a.Author) })
}

// Endorsed reports whether an owner has approved.
func (in Input) Endorsed() bool { return len(in.ownersApprovals()) > 0 }

// Moments lists when commands and reviews were given. Outsiders' are left out, so that a crowd of them makes no work.
func (in Input) Moments() (times []time.Time) {
	add := func(who queue.Login, at time.Time) {
		if in.Rights.May(who, command.Withdraw) || in.Change.Reviews(who) {
			times = append(times, at)
		}
	}
	for _, c := range in.Commands {
		add(c.By, c.At)
	}
	for _, r := range in.Pull.AllReviews {
		add(r.Author, r.At)
	}
	return times
}

// orphaned reports whether some changed files have no approvers. An admin's approval then rescues them.
func (in Input) orphaned() bool {
	return in.Change != nil && slices.ContainsFunc(in.Change.Needs(nil), in.Change.Orphaned)
}

// Rescuers lists the writers whose approval would count if they were admins, and of whom that is not known.
func (in Input) Rescuers() (people []queue.Login) {
	for _, a := range in.approvals() {
		if _, known := in.Admins[a.Author.Key()]; !known && in.Rights.May(a.Author, command.Push) && in.orphaned() {
			people = append(people, a.Author)
		}
	}
	return people
}

// rescues lists the admins' approvals of orphaned files. No folder bounds those, so each holds for one head.
func (in Input) rescues() []queue.Review {
	return slices.DeleteFunc(in.approvals(), func(a queue.Review) bool {
		return !in.Admins[a.Author.Key()] || a.Commit != "" && a.Commit != in.Pull.Head || !in.orphaned()
	})
}

// NeedsPushTime reports whether an approval counts only if it came after the head was pushed.
func (in Input) NeedsPushTime() bool { return len(in.rescues()) > 0 }

// ownersApprove never looks at the approved label, which anyone who can triage may add.
func (in Input) ownersApprove() queue.Condition {
	if in.Change == nil {
		return queue.Condition{Kind: queue.OwnersApprove}
	}
	rescues := slices.DeleteFunc(in.rescues(), func(a queue.Review) bool { return !in.AfterPush(a.At, a.Commit) })
	var approvers []queue.Login
	for _, a := range slices.Concat(in.ownersApprovals(), rescues) {
		if !a.Author.In(approvers) {
			approvers = append(approvers, a.Author)
		}
	}
	condition := queue.Listing(queue.OwnersApprove, true, approvers)
	for _, need := range in.Change.Needs(approvers) {
		folder := queue.Folder{Path: need.Folder, Approvers: need.Approvers}
		if need.Broken != nil {
			folder.Broken = need.Broken.Error()
		}
		if len(rescues) == 0 || !in.Change.Orphaned(need) {
			condition.Met, condition.Folders = false, append(condition.Folders, folder)
		}
	}
	return condition
}

// deniedApprovals lists each /approve that does not count. One from before the queue added the label or the branch
// was rewritten may have counted then, so it gets no answer, though its author may own none of the files by now.
func (in Input) deniedApprovals() (denied []queue.Command) {
	label := in.LastEvent(queue.Labeled, queue.ApprovedLabel)
	for _, c := range in.unanswered(command.Approve) {
		outdated := c.At.Before(in.Voided) || label.Actor.Is(in.Rights.Self) && c.At.Before(label.At)
		if in.Change == nil || command.Cancels(c) || outdated {
			continue
		}
		admin, known := in.Admins[c.By.Key()]
		switch mayRescue := in.Rights.May(c.By, command.Push) && (admin || !known) && in.orphaned(); {
		case !in.Change.Approves(c.By) && !mayRescue:
			c.Denial = queue.NotApprover
		case c.Edited:
			c.Denial = queue.WasEdited
		case c.Unclear:
			c.Denial = queue.Unclear
		case !command.Approves(c):
			c.Denial = queue.BadArgument
		default:
			continue
		}
		denied = append(denied, c)
	}
	return denied
}

// OwnersLabels lists the labels from OWNERS that the pull request lacks and has never lost.
// A folder's owners cannot hand out those that help it to merge.
func (in Input) OwnersLabels() []queue.Label {
	if in.Change == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(in.Change.Labels()), func(l queue.Label) bool {
		return l.In(in.Pull.Labels) || in.helps(l) || !in.LastEvent(queue.Unlabeled, l).At.IsZero()
	})
}
