package depend

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func minute(n int) time.Time { return time.Date(2026, 3, 1, 0, n, 0, 0, time.UTC) }

const self queue.Login = "app[bot]"

// repo has #1 from b1 for main, #2 from b2 for b1, and so on. Each was opened in the minute of its number.
type repo struct{ Known }

func chainOf(length int) repo {
	byQueue := func(_ *queue.PullRequest, e queue.Event) bool { return e.Actor == self }
	r := repo{Known{ByQueue: byQueue, Branches: map[queue.Branch]queue.BranchUse{}, Logs: map[queue.Branch][]queue.Push{},
		Pulls:   map[queue.Number]*queue.PullRequest{},
		Marked:  func(queue.Comment) bool { return false },
		Served:  func(b queue.Branch) bool { return b == "main" || b == "release" },
		Trusted: func(who queue.Login) (bool, bool) { return who == "alice", true }}}
	base := queue.Branch("main")
	for n := 1; n <= length; n++ {
		head := queue.Branch(fmt.Sprint("b", n))
		r.open(n, head, base)
		base = head
	}
	return r
}

func (r repo) open(n int, head, base queue.Branch) *queue.PullRequest {
	pr := &queue.PullRequest{Number: queue.Number(n), Author: "alice", State: queue.PullOpen, Created: minute(n),
		HeadBranch: head, Head: queue.SHA(head), Base: base}
	r.Pulls[pr.Number] = pr
	r.branch(head, func(use *queue.BranchUse) { use.Tip, use.From = pr.Head, append(use.From, *pr) })
	return pr
}

func (r repo) branch(name queue.Branch, change func(*queue.BranchUse)) {
	use := r.Branches[name]
	change(&use)
	r.Branches[name] = use
}

func (r repo) end(n queue.Number, state queue.PullState, at int) {
	r.Pulls[n].State, r.Pulls[n].Closed = state, minute(at)
}

// retarget is GitHub's own if nobody does it.
func (r repo) retarget(n queue.Number, by queue.Login, to queue.Branch, at int) {
	pr := r.Pulls[n]
	pr.Events = append(pr.Events,
		queue.Event{Kind: queue.Retargeted, Actor: by, Automatic: by == "", From: pr.Base, To: to, At: minute(at)})
	pr.Base = to
}

func (r repo) mergeAndDelete(approved int, log ...queue.Push) {
	r.end(1, queue.PullMerged, 10)
	r.Pulls[2].AllReviews = []queue.SubmittedReview{{Comment: queue.Comment{At: minute(approved)}}}
	r.branch("b1", func(use *queue.BranchUse) { use.Tip = "" })
	r.retarget(2, "", "main", 20)
	r.Logs["b1"] = log
}

func mergedIntoByStack(times int) func(repo) {
	member := queue.PullRequest{Number: 9, State: queue.PullMerged, Stack: queue.NativeStack{Number: 7}}
	return func(r repo) {
		r.branch("b1", func(use *queue.BranchUse) {
			use.From, use.MergedInto = append(use.From, member), slices.Repeat([]queue.PullRequest{member}, times)
		})
	}
}

func describe(c queue.Chain) string {
	words := fmt.Sprint(c.Trunk, queue.Map(c.Links, func(l queue.Link) queue.Number { return l.Pull }))
	if !c.Moved.IsZero() {
		words += fmt.Sprint(" moved ", c.Moved.Minute())
	}
	if len(c.Links) > 0 {
		words += fmt.Sprint(" since ", c.Since.Minute(), " along ", len(c.Along))
	}
	return words
}

func TestChains(t *testing.T) {
	const none = "[]"
	deletion := queue.Push{After: "0000", At: minute(20)}
	for _, c := range []struct {
		claim  string
		of     queue.Number
		change func(repo)
		want   string
	}{
		{"the lowest has none", 1, func(repo) {}, none},
		{"bases lead to the trunk", 3, func(repo) {}, "main[#1 #2] since 2 along 0"},
		{"a chain stops at a served branch", 3, func(r repo) { r.Pulls[2].Base = "release" }, "release[#2] since 2 along 0"},
		{"an outsider's is no link", 3, func(r repo) { r.Pulls[1].Author = "mallory" }, none},
		{"nor is one from a protected branch", 2, func(r repo) {
			r.branch("b1", func(use *queue.BranchUse) { use.Protected = true })
		}, none},
		{"nor from one that has been merged into", 2, func(r repo) {
			r.branch("b1", func(use *queue.BranchUse) { use.MergedInto = []queue.PullRequest{{Number: 9}} })
		}, none},
		{"the merge of a native stack does not count as that", 2, mergedIntoByStack(1), "main[#1] since 1 along 0"},
		{"but two do, which may hide more", 2, mergedIntoByStack(2), none},
		{"GitHub's own stack needs none of that", 2, func(r repo) {
			r.Pulls[1].Author, r.Pulls[1].Stack.Number, r.Pulls[2].Stack.Number = "copilot[bot]", 1, 1
		}, "main[#1] since 1 along 0"},
		{"two open from one branch are ambiguous", 2, func(r repo) { r.open(5, "b1", "release") }, none},
		{"an outsider's second changes nothing", 2, func(r repo) { r.open(5, "b1", "release").Author = "mallory" },
			"main[#1] since 1 along 0"},
		{"the one that is left counts from when the other closed", 2, func(r repo) {
			r.open(5, "b1", "release")
			r.end(1, queue.PullClosed, 9)
		}, "release[#5] since 9 along 0"},
		{"a loop leads nowhere", 2, func(r repo) { r.Pulls[1].Base = "b2" }, none},
		{"a closed link stays one", 2, func(r repo) { r.end(1, queue.PullClosed, 9) }, "main[#1] since 1 along 0"},
		{"unless its branch has moved", 2, func(r repo) {
			r.end(1, queue.PullMerged, 9)
			r.branch("b1", func(use *queue.BranchUse) { use.Tip = "later" })
		}, none},
		{"the queue's retarget keeps the links", 3, func(r repo) {
			r.retarget(2, self, "main", 9)
			r.retarget(3, self, "main", 9)
		}, "main[#1 #2] since 2 along 1"},
		{"so does taking it back", 2, func(r repo) {
			r.retarget(2, self, "main", 9)
			r.retarget(2, self, "b1", 10)
		}, "main[#1] since 1 along 2"},
		{"a person's does not", 2, func(r repo) { r.retarget(2, "bob", "main", 9) }, none},
		{"nor does the queue's account's to another trunk", 2, func(r repo) { r.retarget(2, self, "release", 9) }, none},
		{"nor onto a chain", 3, func(r repo) {
			r.Pulls[3].Base = "main"
			r.retarget(3, self, "b1", 9)
		}, "main[#1] since 1 along 0"},
		{"a link's new trunk shows above", 3, func(r repo) { r.retarget(1, "alice", "release", 9) },
			"release[#1 #2] moved 9 since 2 along 0"},
		{"GitHub's retarget follows the chain", 2, func(r repo) { r.mergeAndDelete(5) }, "main[#1] since 1 along 1"},
		{"also after a later approval, if the branch had not moved", 2, func(r repo) {
			r.mergeAndDelete(15, deletion, queue.Push{After: "b1", At: minute(1)})
		}, "main[#1] since 1 along 1"},
		{"but not if it had", 2, func(r repo) { r.mergeAndDelete(15, deletion, queue.Push{After: "hidden", At: minute(12)}) }, none},
		{"or if the log does not say", 2, func(r repo) { r.mergeAndDelete(15) }, none},
	} {
		r := chainOf(3)
		c.change(r)
		var wanted Wanted
		if got := describe(r.ChainOf(r.Pulls[c.of], &wanted)); got != c.want || len(wanted.Branches)+len(wanted.Logs) > 0 {
			t.Errorf("%s: got %s, and wants %+v", c.claim, got, wanted)
		}
	}
}

func TestWhatIsUnreadIsAskedFor(t *testing.T) {
	r := chainOf(3)
	delete(r.Branches, "b1")
	var wanted Wanted
	if chain := r.ChainOf(r.Pulls[3], &wanted); chain.Trunk != "" || !slices.Equal(wanted.Branches, []queue.Branch{"b1"}) {
		t.Errorf("got %+v, and wants %+v", chain, wanted)
	}
}

func TestAChainOfAHundredIsTheLongest(t *testing.T) {
	r := chainOf(queue.MaxChain + 1)
	most, over := r.ChainOf(r.Pulls[queue.MaxChain], &Wanted{}), r.ChainOf(r.Pulls[queue.MaxChain+1], &Wanted{})
	if most.TooLong || len(most.Links) != queue.MaxChain-1 || !over.TooLong || over.Trunk != "" {
		t.Errorf("got %d links, and then %+v", len(most.Links), over)
	}
}

func TestWhatAChainDoesToApprovals(t *testing.T) {
	forced := func(pr *queue.PullRequest, kind queue.EventKind, after queue.SHA, at int) {
		pr.Events = append(pr.Events, queue.Event{Kind: kind, Before: pr.Head, After: after, At: minute(at)})
		if kind == queue.ForcePushed {
			pr.Head = after
		}
	}
	dismissed := func(by queue.Login, at int) func(repo) {
		return func(r repo) {
			top := r.Pulls[2]
			r.retarget(2, self, "main", 9)
			top.PastReviews, top.Reviews = top.Reviews, nil
			top.PastReviews[0].Dismissed, top.PastReviews[0].Dismissal = minute(at), queue.Dismissal{By: by, Approval: true}
		}
	}
	rebased := func(stack, at int, by queue.Login) func(repo) {
		return func(r repo) {
			r.Pulls[1].Stack.Number, r.Pulls[2].Stack.Number = stack, stack
			r.end(1, queue.PullMerged, 9)
			r.Pulls[1].Events = append(r.Pulls[1].Events, queue.Event{Kind: queue.WasClosed, Actor: "bob", At: minute(9)})
			forced(r.Pulls[2], queue.ForcePushed, "rebased", at)
			r.Pulls[2].Events[len(r.Pulls[2].Events)-1].Actor = by
		}
	}
	unstacked := func(at int) func(repo) {
		return func(r repo) {
			rebased(0, 9, "bob")(r)
			r.Pulls[2].Events = append(r.Pulls[2].Events, queue.Event{Kind: queue.RemovedFromStack, At: minute(at)})
		}
	}
	for _, c := range []struct {
		claim      string
		change     func(repo)
		git, stays bool
	}{
		{"a force-push below spares one that holds nothing dropped", func(r repo) { forced(r.Pulls[1], queue.ForcePushed, "new", 9) }, true, true},
		{"and voids one that does", func(r repo) { forced(r.Pulls[1], queue.ForcePushed, "new", 9) }, false, false},
		{"but not a later approval", func(r repo) { forced(r.Pulls[1], queue.ForcePushed, "new", 4) }, false, true},
		{"its own timeline is enough", func(r repo) { forced(r.Pulls[2], queue.BaseForcePushed, "new", 9) }, false, false},
		{"even after a person's retarget", func(r repo) {
			forced(r.Pulls[2], queue.BaseForcePushed, "new", 9)
			r.retarget(2, "alice", "main", 10)
		}, false, false},
		{"one that the queue's retarget dismissed stays", dismissed(self, 9), false, true},
		{"not one that a person dismissed", dismissed("bob", 9), false, false},
		{"nor one that was dismissed later", dismissed(self, 12), false, false},
		{"GitHub's rebase keeps it", rebased(1, 9, "bob"), true, true},
		{"unless the change is another", rebased(1, 9, "bob"), false, false},
		{"or it is long after the merge", rebased(1, 40, "bob"), true, false},
		{"or before it", rebased(1, 8, "bob"), true, false},
		{"or in another name than the merger's", rebased(1, 9, "alice"), true, false},
		{"or in no native stack", rebased(0, 9, "bob"), true, false},
		{"or after it has left one", unstacked(8), true, false},
		{"leaving the stack later changes nothing", unstacked(30), true, true},
	} {
		r := chainOf(2)
		top := r.Pulls[2]
		top.Reviews = []queue.Review{{Author: "bob", Approves: true, Commit: top.Head, At: minute(5)}}
		c.change(r)
		top.Chain = r.ChainOf(top, &Wanted{})
		confirmed := Confirmed{}
		for _, question := range Comparisons(*top) {
			confirmed[question] = c.git
		}
		judged := AsJudged(*top, Circumstances{self, confirmed, r.Pulls[1].State == queue.PullOpen, true})
		if stays := slices.ContainsFunc(judged.Reviews, func(r queue.Review) bool { return r.Approves && r.Commit == top.Head }); stays != c.stays {
			t.Errorf("%s: got %+v", c.claim, judged.Reviews)
		}
	}
}
