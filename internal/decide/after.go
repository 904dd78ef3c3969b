package decide

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// After takes in what came of an effect, and gives the entries that it adds to the log. An error ends the base's cycle.
func (f *Facts) After(r queue.Applied) ([]queue.LogEntry, error) {
	if f.tried[keyOf(r.Effect)] = r.Err; r.Err != nil {
		f.noteFailedComment(r.Effect)
	}
	if isChore(r.Effect) {
		f.Repo.chores++
	}
	f.entries, f.Repo.appliedAt = nil, queue.Latest(f.Repo.appliedAt, r.At)
	if e, ok := r.Effect.(queue.ReadRunBranches); !ok || e.Trial != f.reread {
		f.reread = 0
	}
	if _, aboutBuilt := r.Effect.(queue.ReadChange); !aboutBuilt {
		f.built = nil
	}
	if r.Planned {
		f.keepActual(r.Effect)
	}
	err := f.afterEffect(r)
	switch {
	case err != nil && f.merging != nil:
		f.endMerging(err)
		err = nil
	case err != nil && f.failure != nil && !errors.Is(err, f.failure):
		err = errors.Join(f.failure, err)
	}
	return f.entries, err
}

// afterEffect handles the effects for which a failure is an answer too.
func (f *Facts) afterEffect(r queue.Applied) error {
	switch e := r.Effect.(type) {
	case queue.PushTrial:
		return f.afterPush(e, r.Err)
	case queue.TestPush:
		return f.afterTestPush(e, r)
	case queue.MoveBase:
		return f.afterFastForward(e, r)
	case queue.AwaitWriteSlot:
		return f.afterWriteSlot(e, r.Err)
	case queue.ConfirmBase:
		return f.afterConfirmBase(r.Err)
	case queue.ReadMerge:
		return f.afterReadMerge(r)
	case queue.Dispatch:
		return f.afterDispatch(e, r)
	case queue.ReadChange:
		return f.afterReadChange(e, r)
	case queue.FindAncestors, queue.ReadOwnRuns:
		return f.afterReuse(r)
	case queue.ClosePull:
		return f.afterClose(e.Pull, r.Err)
	case queue.DeleteTrials:
		for _, id := range e.Trials {
			delete(f.Run.unlisted, stored.BranchName(f.Base, id))
		}
		f.Branches = slices.DeleteFunc(f.Branches, func(b *TrialBranch) bool { return slices.Contains(e.Trials, b.id) })
		maps.DeleteFunc(f.findings.refs, func(ref queue.Ref, at queue.SHA) bool { return e.Refs[ref] == at })
		return f.tolerateRejection(r.Err, "GitHub refused to delete finished trial branches")
	case queue.DeleteBranch:
		return f.tolerateRejection(r.Err, "GitHub refused to delete "+string(e.Branch))
	case queue.CreateRef:
		if branch, ok := strings.CutPrefix(string(e.Ref), "refs/heads/"); ok {
			return f.afterPickStep(queue.Branch(branch), r)
		}
		return f.afterOwedRef(e, r.Err)
	case queue.OpenPull:
		return f.afterPickStep(e.Head, r)
	case queue.SetStatus:
		if r.Err != nil {
			f.Run.memory.forget(e.Commit)
		}
	case queue.Retarget:
		if f.overtookRetarget(e, r.Err) {
			f.log(queue.Warning(r.Err.Error()))
			return nil
		}
	case queue.PostComment:
		if pr := f.Repo.Pulls[e.Pull]; r.Err != nil && f.merging != nil && pr != nil && pr.Trunk() != f.Base {
			return f.tolerate(r.Err)
		}
	case queue.Assign:
		if errors.Is(r.Err, queue.ErrDeclined) { // which is answered
			return nil
		}
	case queue.ReadHeadRuns: // the planner can do without them
		f.ownRuns = map[queue.SHA][]queue.Signal{}
		maps.Copy(f.ownRuns, valueOr(r, f.ownRuns))
		return nil
	case queue.ReadJobLog: // a log can have expired, or not be stored yet, and the comment links to the job anyway
		if f.logs[e.Job], _ = r.Value.(string); r.Err != nil {
			f.log(queue.Warning(fmt.Sprintf("could not read the log of %s: %v", e.Name, r.Err)))
		}
		return nil
	}
	switch _, isWrite := r.Effect.(queue.Write); {
	case r.Err != nil && isWrite && f.merging != nil:
		return f.afterMergeFailed(r)
	case r.Err != nil && optional(r.Effect):
		return f.tolerate(r.Err)
	case r.Err != nil:
		return r.Err
	case isWrite:
		f.afterWrite(r)
		return nil
	}
	return f.afterQuestion(r)
}

// optional reports whether the cycle can go on if GitHub refuses an effect, such as a comment in a locked conversation.
func optional(e queue.Effect) bool {
	switch e := e.(type) {
	case queue.SetStatus:
		return e.Optional
	case queue.Write, queue.ReadLabels, queue.ReadIssues, queue.BuildPick:
		return true
	}
	return false
}

func (f *Facts) afterWrite(r queue.Applied) {
	switch e := r.Effect.(type) {
	case queue.AddLabel:
		f.relabel(e, queue.Labeled, queue.DidLabel, r.At)
	case queue.RemoveLabel:
		f.relabel(queue.AddLabel(e), queue.Unlabeled, queue.DidUnlabel, r.At)
		f.foundOff[e.Pull] = f.foundOff[e.Pull] || !valueOr(r, true)
	case queue.SetStatus:
		e.Status.At, e.Status.Creator = r.At, f.Repo.Self
		f.addStatus(e.Commit, valueOr(r, e.Status))
	case queue.PostComment:
		if pr := f.Repo.Pulls[e.Pull]; pr != nil { // tidying retargets some that have not been read
			f.logNewStall(e.Pull, e.Body)
			posted := valueOr(r, queue.Comment{Author: f.Repo.Self, Body: e.Body, At: r.At})
			pr.Comments = append(slices.Clip(pr.Comments), posted)
		}
	case queue.EditComment:
		f.logNewStall(e.Pull, e.Body)
		pr := f.Repo.Pulls[e.Pull]
		pr.Comments = slices.Clone(pr.Comments)
		pr.Comments[slices.IndexFunc(pr.Comments, func(c queue.Comment) bool { return c.ID == e.ID })].Body = e.Body
	case queue.MergePull:
		f.afterMerge(r)
	case queue.Retarget:
		f.afterRetarget(e, r.At)
	case queue.DisableAutoMerge:
		f.afterTurnOff(e.Pull, r.At)
	case queue.ReopenPull:
		f.reopened[e.Pull], f.stale = true, true
	case queue.PutIssue:
		if n := valueOr(r, queue.Number(0)); n != 0 {
			f.Run.openedDashboard = true
			f.entries = append(f.entries,
				queue.LogEntry{Kind: queue.DidOpenIssue, Detail: "opened the dashboard issue, " + n.String()})
		}
	}
}

func (f *Facts) afterQuestion(r queue.Applied) error {
	switch e := r.Effect.(type) {
	case queue.LogEntry:
		f.noteRefusal(e)
		f.log(e)
	case queue.Inspect:
		f.afterInspect(e, r.Value.(queue.Inspection))
	case queue.ReadOutlines, queue.ReadAuthorship, queue.ReadAttention, queue.ReadPushes:
		f.afterReadContained(r)
	case queue.ReadRunBranches:
		f.afterReadRunBranches(e, r.Value.([]queue.PullRun))
	case queue.ReadFailure:
		f.afterReadFailure(e, r.Value.(queue.Failure))
	case queue.ReadFootprints:
		f.afterReadFootprints(e, r.Value.(map[queue.SHA]queue.Footprint))
	case queue.ReadBranchUses, queue.ReadLinkedIssues, queue.Sleep:
		f.afterTidyQuestion(r)
	case queue.FindChangers:
		f.afterFindChangers(e, r)
	case queue.FindSuccessor:
		f.afterFindSuccessor(r.Value.(queue.Successor))
	case queue.TestMerge:
		if obstacle := r.Value.(*queue.Obstacle); obstacle != nil {
			f.addObstacle(*obstacle)
		}
	case queue.Build:
		for _, obstacle := range valueOr(r, []queue.Obstacle{}) {
			f.addObstacle(obstacle)
		}
		if trials, ok := r.Value.([]queue.PushTrial); ok {
			f.built = &built{e.Trials, trials}
		}
	case queue.Verify:
		b, found := f.Branch(e.Trial), r.Value.(queue.Verification)
		b.verified, b.Flaw = &found, found.Forged
	case queue.ReadBypass:
		f.afterReadBypass(e.Ruleset, r.Value.(bool))
	case queue.ReadSignals:
		for _, commit := range e.Commits {
			f.headRuns[commit] = r.Value.(map[queue.SHA][]queue.Signal)[commit]
		}
		for _, b := range f.Branches {
			if !f.Served { // whose trials are read only now
				b.Signals, _ = f.TrialSignals(b, f.headRuns[b.Tip])
			}
		}
	case queue.CheckUnsigned:
		if r.Value.(bool) {
			f.Branch(e.Trial).Flaw = errors.New("it was built without the signing key")
		}
	case queue.ReadRules:
		rules := r.Value.(queue.Rules)
		rules.Reviewing = f.Rules.Reviewing // which is read apart
		if f.RulesFresh = reflect.DeepEqual(rules, f.Rules); !f.RulesFresh {
			return fmt.Errorf("the rules of %s changed while the queue was at work", f.Base)
		}
	case queue.Reread:
		f.reread, f.rereadAt, f.Repo.rereadAt = e.Trial, r.At, r.At
		if f.merging != nil {
			f.merging.expired = false
		}
	case queue.ReadRuns:
		f.afterReadRuns(e.For, r.Value.([]queue.WorkflowRun))
	case queue.ReadDeletedTrials:
		f.Run.deletedRead[f.Base] = true
		for _, name := range r.Value.([]queue.Branch) {
			if base, id, ok := stored.ParseBranchName(name); ok && base == f.Base {
				f.useID(id)
			}
		}
	case queue.ReadLabels:
		f.Repo.labels = append([]queue.Label{}, r.Value.([]queue.Label)...)
	case queue.ReadIssues:
		f.issues = append([]queue.Issue{}, r.Value.([]queue.Issue)...)
	case queue.ReadTips:
		for _, branch := range e.Branches {
			f.kube.tips[branch] = r.Value.(map[queue.Branch]queue.SHA)[branch]
		}
	case queue.BuildPick:
		f.Repo.picks++
		f.kube.picks[e.Branch] = &pick{Pick: r.Value.(queue.Pick), of: e.Pull}
	}
	return nil
}

// valueOr is what GitHub answered. A dry run has no answer to a write, and goes by what it would have been.
func valueOr[T any](r queue.Applied, expected T) T {
	if value, ok := r.Value.(T); ok {
		return value
	}
	return expected
}

func (f *Facts) relabel(e queue.AddLabel, event queue.EventKind, kind queue.LogKind, at time.Time) {
	pr := f.Repo.Pulls[e.Pull]
	pr.Labels = slices.DeleteFunc(slices.Clone(pr.Labels), e.Label.Is)
	if event == queue.Labeled {
		pr.Labels = append(pr.Labels, e.Label)
	}
	pr.Events = append(slices.Clip(pr.Events), queue.Event{Kind: event, Actor: f.Repo.Self, Label: e.Label, At: at})
	f.log(did(kind, e.Pull, string(e.Label)))
}

func (f *Facts) addStatus(commit queue.SHA, status queue.Signal) {
	for _, pr := range f.Repo.Pulls {
		if pr.Head == commit {
			had := stored.MarkerOf(*pr)
			pr.Signals = withStatus(pr.Signals, status)
			if had.Pull != 0 && stored.MarkerOf(*pr).Pull == 0 {
				f.Repo.displace(pr.Number, had.Backoff)
			}
		}
	}
	for _, b := range f.Branches {
		if b.Tip == commit {
			if was := b.marker(); was.Backoff.Kind == queue.LandingRefused {
				b.refused = was.Backoff // the next refusal counts on from it
			}
			b.Signals = withStatus(b.Signals, status)
		}
		if b.record.Exact == commit {
			b.OnExact = withStatus(b.OnExact, status)
		}
	}
	if status.Name == stored.TrialContext {
		f.Run.markers[commit] = status
	}
}

// addFollowUp has effects applied before anything else is decided.
func (f *Facts) addFollowUp(effects ...queue.Effect) { f.followUps = append(f.followUps, effects) }

func (f *Facts) log(entry queue.LogEntry) {
	if entry.Kind != queue.MetFault && entry.Kind != queue.Warned { // whose own words say where
		entry.Base = f.Base
	}
	f.entries = append(f.entries, f.withTitles(entry))
}

// tolerate logs GitHub's refusal of one effect as a fault, and keeps it from stopping the rest.
func (f *Facts) tolerate(err error) error {
	if !queue.Refused(err) || queue.Refused(err, queue.StatusUnauthorized) {
		return err
	}
	f.log(queue.Fault(err))
	return nil
}

func (f *Facts) tolerateRejection(err error, what string) error {
	if !errors.As(err, new(*queue.PushRejected)) {
		return err
	}
	f.log(queue.Fault(fmt.Errorf("%s: %w", what, err)))
	return nil
}
