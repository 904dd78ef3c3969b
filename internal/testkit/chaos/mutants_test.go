package chaos

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/testkit/chaos/checker"
	"github.com/submitqueue/submit-queue/internal/testkit/suite"
)

var mutate = flag.Bool("mutants", false, "break the queue on purpose, and see that the checker notices")

// mutant is the queue with one fault put in.
type mutant struct {
	breaks         checker.Guarantee
	name           string
	file, old, new string
	first          string // the fixed story that catches it
}

var mutants = []mutant{
	{checker.Tested, "a failed check passes", "github/checks.go",
		"return queue.OutcomeCancelled\n\t}\n\treturn queue.OutcomeFailure",
		"return queue.OutcomeCancelled\n\t}\n\treturn queue.OutcomeSuccess", "docs follow"},
	{checker.Tested, "merges go on though the base has moved", "engine/merge.go", "pulse.Tips[base] == tips[len(tips)-1]", "pulse.Tips != nil", "between two merges"},
	{checker.Consented, "consent outlives a push", "decide/gate/push.go",
		"case at.After(in.PushTime.At):", "case true:", "are told of"},
	{checker.Consented, "members are not read again", "decide/memory.go", "maps.Copy(r.Pulls, fresh)", "maps.Copy(fresh, r.Pulls)", "taken off during"},
	{checker.Consented, "a late label counts", "decide/command/late.go", "last.At.Sub(same[0].At) <= LatestRepeat", "false", "after its removal"},
	{checker.Consented, "the queue's label passes for its account's", "decide/gate/consent.go", "!in.labelAnnounced() && ", "", "a merge is deleted"},
	{checker.Genuine, "a forged trial is believed", "engine/clone.go", "return queue.Verification{Forged: err}, nil", "err = nil", "a file in an exact trial"},
	{checker.Stateless, "a fresh run dispatches again", "decide/dispatch.go", "len(runs) > 0, len(runs) == 0", "false, true", "notes it late"},
	{checker.Stateless, "a fresh run forgets after-merge", "decide/aftermerge.go", "if b.marker().Landed.IsZero() ||", "if true ||", "and the trial is deleted"},
	{checker.Progress, "CI has no deadline", "decide/checks/judge.go", "overdue := !now.Before(deadline)", "overdue := false", "timed out"},
	{checker.FairBlame, "max-failures is ignored", "decide/state.go", "Failures: f.Settings.MaxFailures", "Failures: 2", "all of max-failures"},
	{checker.Quiet, "comments are always rewritten", "decide/status_comment.go",
		"said := strings.TrimSpace(old.Body);", `said := old.Body + "?";`, "are told of"},
	{checker.Contained, "pushes have no lease", "git/push.go",
		`"--force-with-lease="+u.ref()+":"+string(u.from)`, `"--force"`, "just before the push"},
	{checker.Consented, "a revert is undone unasked", "git/assemble/revert.go", "if len(f.undone) == 0 ||", "if true ||", "which is reverted"},
	{checker.Stateless, "a deleted trial owes nothing", "engine/observe.go", "commits[tip]; found", "commits[tip]; !found", "and the trial is deleted"},
	{checker.Truthful, "a trailer is believed", "decide/inspect.go", `found.LandedAs != "" && !found.Reverted`, `found.LandedAs != ""`, "which is reverted"},
	{checker.Truthful, "a closing loses a push", "decide/gate/verdict.go", "closed.Actor.Is(in.Rights.Self)", "!closed.Actor.Is(in.Rights.Self)", "as it is closed"},
	{checker.Truthful, "faults are kept for the end", "engine/engine.go", "if l.options.Log != nil {", "if l.options.Log != nil && !fault {", "in a run that waits"},

	{checker.Tested, "every trial is exact", "decide/coverage/form.go", "kind > c.CI {", "false {", "docs follow"},
	{checker.Tested, "no trial is exact", "decide/coverage/form.go", "case c.Setting == queue.Exact, c.CI == queue.WholeTree:", "case false:", "moves during the clone"},
	{checker.Genuine, "the one commit stands on the stem", "git/assemble/shape.go", "last.Tree, record.Root, o.One", "last.Tree, last.Parents[0], o.One", "docs are stacked"},
	{checker.Tested, "the one commit may have any tree", "git/assemble/verify.go", "case g.tree(tip) != g.tree(lands):", "case false:", "another tree"},
	{checker.Tested, "the one commit may have any parent", "git/assemble/verify.go", "case !slices.Equal(parents, []queue.SHA{root}):", "case false:", "another parent"},
	{checker.Tested, "Left-Out is believed", "decide/coverage/form.go", "&& !slices.ContainsFunc(leftOut, required.Is) {", "&& leftOut == nil && false {", "left out"},
	{checker.Tested, "check-paths never matches", "decide/coverage/filter.go", "return actions.Matches(patterns, c.Paths)", "return false", "check-paths"},
	{checker.Contained, "a workflow is dispatched though it does not apply", "decide/coverage/filter.go", "case r.Reused, r.LeavesOut(required):", "case r.Reused:", "docs are stacked"},
	{checker.Contained, "after-merge ignores its filter", "decide/coverage/filter.go", "!f.FollowsLanding(s.Base, c.Paths)", "false", "docs are stacked"},
	{checker.Contained, "after-merge's filter sees the stem again", "decide/land.go",
		"span{f.landingFrom(b), b.Tip}, f.Tip().SHA}", "span{b.record.Root, b.Tip}, b.record.Root}", "docs are stacked"},
	{checker.Contained, "long trailers are not cut", "stored/trailers.go", "= 100", "= 1000", "docs follow"},
	{checker.FairBlame, "any pass vouches", "decide/plan/blame.go",
		"pass.Selective || t.Selective:\n\t\treturn false",
		"pass.Selective || t.Selective:\n\t\treturn pass.passed()", "docs follow"},
	{checker.FairBlame, "a control that skipped the job vouches", "decide/checks/parts.go", "case passed == len(failed) && failedAgain == 0", "case failedAgain == 0", "skip its job"},
	{checker.FairBlame, "a step that tested nothing vouches", "decide/checks/parts.go", " && !undone.Blind:", ":", "step untested"},
	{checker.FairBlame, "a control that skipped the step vouches", "decide/checks/parts.go", "s.Steps[i].Outcome == queue.OutcomeSuccess", "s.Steps[i].Outcome != queue.OutcomeFailure", "skip its step"},
	{checker.FairBlame, "one failure sets aside", "decide/plan/undo.go", "p.alone < pl.Limits.Failures && !p.Unvouched", "false", "after each wait"},
	{checker.Progress, "a set-aside lasts a minute", "decide/impasse.go", "= time.Hour, 24 * time.Hour", "= time.Minute, 24 * time.Hour", "after each wait"},
	{checker.Progress, "an exact ref outlives its branch", "decide/branch.go", "if len(refs) > 0 {", "if false {", "a deleted branch"},

	{checker.Tested, "a claim of reuse is believed", "decide/land.go", "case b.record.Reused && s.reusedRuns(b) == nil:", "case false:", "on a red run through"},
	{checker.Tested, "reuse needs no key", "decide/reuse.go", "case !s.Settings.ReusePRRuns:", "case false:", "with the key off"},
	{checker.Tested, "a rewind is overlooked", "decide/reuse.go", "own.BaseTips...)", "tip)", "before a rewind"},
	{checker.Tested, "a change of base is overlooked", "decide/reuse_runs.go", "case !since.IsZero() &&", "case false &&", "for another base"},
	{checker.Tested, "a skipped job is reused", "decide/coverage/reuse.go", `ran, skipped); job != "" {`, `ran, skipped); false {`, "for a draft"},
	{checker.Tested, "selective CI is reused", "decide/coverage/reuse.go", "kind == queue.Selective || kind == queue.Unknown && s.Settings.Trial != queue.Exact", "kind < 0", "of the last push"},
	{checker.Contained, "a reused trial starts CI", "view/wording/commit.go", "if r.Reused {", "if false {", "an own run stands"},

	{checker.Consented, "a review of any commit counts", "decide/command/stack.go",
		"strings.HasPrefix(string(head), prefix)", `strings.HasPrefix(string(head), "")`, "an old commit"},
	{checker.Consented, "auto-merge off is no cancel", "decide/gate/button.go",
		"case in.TurnsOffByHand(i):", "case false && in.TurnsOffByHand(i):", "is turned off"},
	{checker.Tested, "auto-merge stays on for a green status", "decide/button.go",
		"pr.Head == head && pr.AutoMerge", "false", "is turned off"},
	{checker.Consented, "auto-queue forgets a cancel", "decide/gate/autoqueue.go",
		"return in.AutoQueue && !stopped.IsZero()", "return false", "follows a cancel"},
	{checker.Consented, "a merge stack cannot be cancelled", "decide/command/stack.go",
		"cmd.Name == Cancel && (len(all) > 0 || afterGone(cmd.At))", "cmd.Name == Cancel && false && afterGone(cmd.At)", "stack is cancelled"},
	{checker.Consented, "a delegate may change the set-up", "decide/gate/delegate.go",
		"case same:", "case same || answered:", "a delegate changes"},
	{checker.Consented, "a person's retarget follows the chain", "github/timeline.go",
		`Automatic: e.OldBase != "" || !byHand`, `Automatic: e.PreviousRefName != "" || !byHand`, "a person retargets"},
	{checker.Consented, "a retarget frees one from its link", "decide/dependencies.go",
		"range s.neededLinks(&v.Pull) {", "range s.neededLinks(&v.Pull) { if v.Pull.Base == s.Base { break }",
		"is off it"},
	{checker.Consented, "GitHub's rebase may bring any change", "decide/depend/history.go",
		"!confirmed[sameChange(rebase)]", "false", "the merger force-pushes"},
	{checker.Consented, "a force-push below voids nothing", "decide/depend/history.go",
		"!confirmed[holdsNoDropped(asRead, e)]", "false", "drops a commit"},
	{checker.Consented, "a freeze stops nothing", "decide/closure.go",
		"; closed {", "; closed && false {", "in a freeze"},
	{checker.Consented, "a consent covers a link that was opened later", "decide/depend/chain.go",
		"queue.Latest(w.chain.Since, l.since)", "w.chain.Since", "held in other ways"},
	{checker.Consented, "a delegation cannot be cancelled", "decide/gate/delegate.go",
		"since = time.Time{}", "", "held in other ways"},
	{checker.Consented, "Depends-On is ignored", "decide/dependencies.go",
		"add(ref, queue.Declared)", "_ = ref", "held in other ways"},
	{checker.Consented, "Merge-After is ignored", "decide/gate/fields.go",
		"!in.Now.Before(after)", "true", "held in other ways"},
	{checker.Consented, "one that is to be alone is batched", "decide/gate/consent.go",
		"alone = c.Alone", "", "held in other ways"},
	{checker.Contained, "a branch is deleted under those above it", "decide/tidy.go",
		"len(use.Onto) > 0", "false", "tidying"},
	{checker.Contained, "an issue that was linked late is closed", "decide/tidy.go",
		"issue.ByHand && inTime", "issue.ByHand || inTime", "tidying"},
	{checker.Contained, "a restored branch is deleted", "decide/tidy.go", "&& !deleted", "|| deleted", "tidying"},
	{checker.Contained, "a reopened issue is closed", "decide/tidy.go",
		"!issue.Reopened.After(landed)", "!landed.IsZero()", "tidying"},
	{checker.Stateless, "a branch is never deleted", "decide/tidy.go",
		"f.Repo.DeletesBranches &&", "false &&", "tidying"},
	{checker.Truthful, "nobody is told of a lapse", "decide/notice.go",
		"v.State == queue.Unconsented && v.Label.In(v.Pull.Labels)", "false", "a push"},
	{checker.Quiet, "a notice is given again", "stored/comment.go",
		`f.getSHA("for")`, `f.getSHA("to")`, "a push"},

	{checker.Consented, "a rule's count of approvals is ignored", "github/rules.go",
		"rules.Approvals = max(rules.Approvals, p.Approvals)", "", "dismisses an approval"},
	{checker.Consented, "code owners are ignored", "decide/gate/reviews.go",
		"all = append(all, in.codeOwnerConditions()...)", "", "owner has not approved"},
	{checker.Consented, "the last pusher may approve", "decide/gate/undecided.go",
		"who.In(pushers)", "false", "last pusher approves"},
	{checker.Consented, "classic protection's conversations are ignored", "github/protection.go",
		"ResolvedThreads: r.RequiresConversationResolution", "ResolvedThreads: false", "conversations resolved"},
	{checker.Consented, "pr-checks may fail", "decide/gate/conditions.go",
		"case queue.OutcomeSuccess:", "case r.Outcome:", "fails on a head"},
	{checker.Tested, "a bypass lifts a required check", "decide/checks/policy.go",
		"return o.withRules(others)", "return o", "own check comes late"},
	{checker.Consented, "a landing goes by old rules", "decide/land.go",
		"case !s.RulesFresh:", "case false:", "rule comes between"},

	{checker.Consented, "a glob sets nothing", "config/file.go",
		"matching(string(base), f.branches))", "matching(string(base), nil))", "its own settings"},
	{checker.Contained, "every base has the method merge", "engine/assemble.go",
		"s.Method,", "queue.Merge,", "its own settings"},
	{checker.Contained, "max-batch is ignored", "decide/state.go",
		"Batch: f.Settings.MaxBatch", "Batch: 32", "its own settings"},
	{checker.Consented, "only the first label is required", "decide/gate/conditions.go",
		"in.OtherLabels...)", "in.OtherLabels[:0]...)", "its own settings"},
	{checker.Contained, "every base gets a fast-forward", "decide/land.go",
		"if s.Settings.Landing == queue.API {", "if false {", "a member is retargeted"},
	{checker.Progress, "one base's error stops them all", "engine/observe.go",
		"case i > 0 && decide.IsPermanent(err):", "case i > 0:\nreturn nil, err\ncase false:", "is forbidden"},

	{checker.Consented, "any reviewer reviews any file", "kube/owners/change.go",
		"who.In(c.reviewers)", "true", "not a reviewer's"},
	{checker.Consented, "an author may say lgtm", "decide/command/rights.go",
		"r.PeerReview && who.Is(r.Author) &&", "false &&", "not a reviewer's"},
	{checker.Consented, "an approving review is an lgtm", "decide/gate/consent.go",
		"!in.Rights.PeerReview && in.consentsBy(r)", "in.consentsBy(r)", "not a reviewer's"},
	{checker.Consented, "a reviewer cannot cancel an lgtm", "kube/kube.go",
		"command.Withdraw, command.Review}", "command.Review}", "lgtm is cancelled"},
	{checker.Consented, "one approver approves every folder", "kube/approval.go",
		"condition.Met, condition.Folders = false,", "condition.Met, condition.Folders = len(approvers) > 0,",
		"another's folder"},
	{checker.Consented, "an approve cannot be cancelled", "kube/approval.go",
		"yes || c.Name == command.Approve && command.Cancels(c)", "yes", "approve is cancelled"},
	{checker.Consented, "an approve outlasts a change of base", "kube/approval.go",
		"v.At.After(retargeted)", "(v.At.After(retargeted) || true)", "was for another base"},
	{checker.Consented, "an author lifts any hold", "kube/chat/chat.go",
		"r.Off && r.heldByOthers(c, earlier)", "false", "reviewer's hold"},
	{checker.Progress, "anyone may hold", "kube/chat/chat.go",
		"!author && c.Rights.May(by, command.Review)", "!author", "an outsider holds"},
	{checker.Consented, "work in progress lands", "kube/conditions.go",
		"!wipTitle.MatchString(pr.Title)", "true", "says WIP"},
	{checker.Consented, "no release note is needed", "kube/conditions.go",
		"in.note(pr).State != notes.Missing", "true", "note is missing"},
	{checker.Truthful, "anyone may waive a release note", "kube/conditions.go",
		"!c.By.Is(in.Pull.Author) && !in.Rights.May(c.By, command.Review)", "false", "note is missing"},
	{checker.Truthful, "the label approved never comes", "kube/conditions.go",
		"case approved && !has:", "case false:", "says WIP"},
	{checker.Contained, "anyone gets a cherry-pick", "kube/cherrypick/request.go",
		"!c.Rights.May(cmd.By, command.Manage)", "false", "gets a cherry-pick"},
	{checker.Genuine, "a cherry-pick brings all of its base", "git/assemble/cherrypick.go",
		"Tree: picked.Tree,", "Tree: b.graph.tree(landed.to),", "gets a cherry-pick"},
	{checker.Stateless, "a cherry-pick is never made", "decide/kube_pick.go",
		"case v.State != queue.Merged:", "case true:", "gets a cherry-pick"},

	{checker.Consented, "anyone may try", "decide/gate/commands.go",
		"command.Try:      command.Manage", "command.Try: command.Ask", "is an outsider's"},
	{checker.Consented, "a try outlives a push", "decide/gate/commands.go",
		"case found == no:", "case found == no && c.Name != command.Try:", "is an outsider's"},
	{checker.Tested, "a try lands", "decide/state.go",
		"t.Landable = alive &&", "if len(t.Members) == 1 && s.Verdict(t.Members[0].Pull).State.InQueue() " +
			"{ t.Purpose = queue.Batch }\nt.Landable = alive &&", "follows a try"},
	{checker.Truthful, "an earlier try answers a later", "decide/try.go",
		" && !t.Started.Before(c.At)", "", "while one runs"},
	{checker.Truthful, "every try passes", "decide/try.go",
		"words = wording.TryResult(", "t.trial.State = queue.Passed\nwords = wording.TryResult(", "and one fails"},
	{checker.Truthful, "no try can start", "decide/try.go", "; hindered {", "; hindered || true {", "and one fails"},

	{checker.Progress, "no run hands over", "decide/waiting.go",
		"return HandOver, 0", "return Exit, 0", "outlasts the wait"},
	{checker.Contained, "a successor starts on another branch", "engine/handover.go",
		"o.SelfRef = settings.DefaultBranch", `o.SelfRef = "release" + settings.DefaultBranch[:0]`, "outlasts the wait"},
	{checker.Progress, "every run hands over", "decide/waiting.go",
		"return Exit, c.rest(q)", "return HandOver, c.rest(q)", "outlasts the wait"},
	{checker.Stateless, "a run reads the rules only once", "engine/observe.go",
		"f.Now.Sub(cached.read) >= last", "cached.read.IsZero()", "rule goes between"},
	{checker.Stateless, "a run remembers what has changed", "decide/memory.go",
		"m.changed[pr.Number] = pr", "", "too long to read"},
}

func (m mutant) apply(t *testing.T) (path, mutated string) {
	path, err := filepath.Abs(filepath.Join("../..", m.file))
	must(t, err)
	source, err := os.ReadFile(path)
	must(t, err)
	if n := strings.Count(string(source), m.old); n != 1 {
		t.Fatalf("%s holds %q %d times, so this mutant needs rewriting", m.file, m.old, n)
	}
	return path, strings.Replace(string(source), m.old, m.new, 1)
}

// build compiles this package's tests over the mutated source, which never touches the tree.
func (m mutant) build(t *testing.T) (binary string) {
	path, source := m.apply(t)
	dir := t.TempDir()
	mutated, overlay, binary := filepath.Join(dir, "mutated.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "mutant.test")
	must(t, os.WriteFile(mutated, []byte(source), 0o666))
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{path: mutated}})
	must(t, err)
	must(t, os.WriteFile(overlay, replace, 0o666))
	if out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", overlay, "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func TestEachMutantStillFitsTheSource(t *testing.T) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) { m.apply(t) })
	}
}

func TestMutants(t *testing.T) {
	if !*mutate {
		t.Skip("needs -mutants")
	}
	for _, m := range mutants {
		t.Run(string(m.breaks)+"/"+m.name, func(t *testing.T) {
			t.Parallel()
			story := exec.CommandContext(t.Context(), m.build(t), "-test.run=Races/"+m.first)
			story.Env = append(os.Environ(), suite.Variable+"=all")
			out, err := story.CombinedOutput()
			breach := regexp.MustCompile(string(m.breaks) + " is broken: .*").Find(out)
			if err == nil || breach == nil {
				t.Fatalf("it survived the story %q:\n%s", m.first, out)
			}
			t.Logf("caught: %s", breach)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
