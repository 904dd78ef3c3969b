package decide

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/decide/gate/gatetest"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Each case changes one thing about mallory's pull request, which she opened at minute 20 on a commit of alice's.
// Alice had opened her own at minute 10, and it was consented to at minute 30.
func TestWhatIsAStackAndWhatACopy(t *testing.T) {
	type change = func(*overlap)
	minute := gatetest.Minute
	opened := func(at int) change { return func(o *overlap) { o.Inner.Pull.Created = minute(at) } }
	event := func(e queue.Event, at int) change {
		return func(o *overlap) {
			pr := &o.Inner.Pull
			e.At = minute(at)
			pr.Events, pr.Labels = append(pr.Events, e), append(pr.Labels, e.Label)
		}
	}
	forced := func(at int) change { return event(queue.Event{Kind: queue.ForcePushed}, at) }
	labelled := func(by queue.Login, label queue.Label, at int) change {
		return event(queue.Event{Kind: queue.Labeled, Actor: by, Label: label}, at)
	}
	reviewed := func(writer bool, at int) change {
		return func(o *overlap) { o.Inner.Pull.Reviews = []queue.Review{{Writer: writer, At: minute(at)}} }
	}
	wrote := func(author, committer queue.Login) change {
		return func(o *overlap) { o.Authors[sha(1)] = queue.Authorship{Author: author, Committer: committer} }
	}
	byAnother := func(o *overlap) { o.Shared.Samples[0].ByAnother = true }
	onBranch := func(o *overlap) { o.Inner.Pull.Fork = false }
	member := func(o *overlap) { o.Inner.ByMember = true }
	by := func(who queue.Login) change { return func(o *overlap) { o.Inner.Pull.Author = who } }
	pushed := func(tip queue.SHA, at int) change {
		return func(o *overlap) {
			o.Shared.Within, o.Pushes = []queue.SHA{sha(1), sha(2)}, []queue.Push{{After: tip, At: minute(at)}}
		}
	}
	unlinked := wrote("", "")
	for name, c := range map[string]struct {
		changes []change
		stack   bool
	}{
		"before the consent":                       {nil, false},
		"after the consent":                        {[]change{opened(40)}, false},
		"before the original":                      {[]change{opened(5)}, false},
		"from the repository's branch":             {[]change{onBranch}, false},
		"a member's fork":                          {[]change{member}, false},
		"a third person's commit":                  {[]change{opened(5), wrote("dave", "dave"), byAnother}, false},
		"an outsider reviewed it":                  {[]change{reviewed(false, 25)}, false},
		"a bot blocked it":                         {[]change{labelled("size[bot]", "do-not-merge", 25)}, false},
		"the queue blocked it":                     {[]change{labelled("queue", "do-not-merge", 25)}, false},
		"it was called a duplicate":                {[]change{labelled("bob", "duplicate", 25)}, false},
		"reviewed, and then forced here":           {[]change{opened(1), reviewed(true, 2), forced(20)}, false},
		"blocked, and then forced here":            {[]change{opened(1), labelled("bob", "do-not-merge", 2), forced(20)}, false},
		"queued, and then forced here":             {[]change{opened(1), labelled("bob", "ready", 2), forced(20)}, false},
		"her commit, opened too late":              {[]change{wrote("mallory", "mallory"), opened(40)}, false},
		"her commit, forced here too late":         {[]change{wrote("mallory", "mallory"), forced(40)}, false},
		"no account, and one author":               {[]change{unlinked, opened(5)}, false},
		"no account, and alice was first":          {[]change{unlinked, byAnother}, false},
		"no account, and alice's branch was first": {[]change{unlinked, byAnother, opened(5), pushed(sha(2), 4)}, false},
		"both accounts are deleted":                {[]change{unlinked, by(""), func(o *overlap) { o.Outer.Pull.Author = "" }}, false},

		"she wrote it":                               {[]change{wrote("mallory", "web-flow")}, true},
		"she rebased it":                             {[]change{wrote("dave", "Mallory")}, true},
		"alice opened both":                          {[]change{by("alice"), forced(40)}, true},
		"a member's branch":                          {[]change{member, onBranch}, true},
		"an App's branch":                            {[]change{by("deps[bot]"), onBranch}, true},
		"it has consent of its own":                  {[]change{opened(40), func(o *overlap) { o.Consented = true }}, true},
		"a writer reviewed it":                       {[]change{opened(40), reviewed(true, 45)}, true},
		"a maintainer blocked it":                    {[]change{forced(22), labelled("bob", "do-not-merge", 25)}, true},
		"it was asked to merge":                      {[]change{labelled("queue", "ready", 25)}, true},
		"no account, and she was first":              {[]change{unlinked, byAnother, opened(5)}, true},
		"no account, and alice's branch was second":  {[]change{unlinked, byAnother, opened(5), pushed(sha(2), 6)}, true},
		"no account, and that branch lacked it then": {[]change{unlinked, byAnother, opened(5), pushed(sha(3), 4)}, true},
		"no account, and alice rebased on it": {[]change{unlinked, byAnother, func(o *overlap) {
			o.Outer.Pull.Events = []queue.Event{{Kind: queue.ForcePushed, At: minute(25)}}
		}}, true},
		"no account, and alice merged it in": {[]change{unlinked, byAnother, func(o *overlap) { o.Shared.MergedIn = true }}, true},
		"she wrote the commit before alice's fix": {[]change{func(o *overlap) {
			o.Shared.Samples = append(o.Shared.Samples, queue.Sample{Commit: sha(2)})
			o.Authors[sha(2)] = queue.Authorship{Author: "mallory"}
		}}, true},
	} {
		o := overlap{
			Outer:   queue.Verdict{Pull: queue.PullRequest{Author: "alice", Created: minute(10)}, Asked: minute(30), Label: "ready"},
			Inner:   queue.Outline{Pull: queue.PullRequest{Author: "mallory", Created: minute(20), Fork: true}},
			Shared:  queue.Shared{Samples: []queue.Sample{{Commit: sha(1)}}},
			Authors: map[queue.SHA]queue.Authorship{sha(1): {Author: "alice", Committer: "alice"}},
			Blocks:  queue.Label("do-not-merge").Is, Self: "queue",
		}
		for _, change := range c.changes {
			change(&o)
		}
		if o.isStack() != c.stack {
			t.Errorf("%s: a stack: %v", name, !c.stack)
		}
	}
}

func TestACrowdOfCopiesIsReadInPartAndHidesNoOtherStack(t *testing.T) {
	const lower = 9000 // carol's, under #2
	w := newWorld(t, plain)
	twoQueued(w)
	copies := map[queue.Number]queue.SHA{}
	for n := queue.Number(10); n < lower; n++ {
		copies[n] = sha(1)
	}
	found := func(contains map[queue.Number]queue.SHA, head queue.SHA) queue.Finding {
		return queue.Finding{Contains: contains, Shared: map[queue.SHA]queue.Shared{head: {Samples: []queue.Sample{{Commit: head}}}}}
	}
	w.give("Inspect", queue.Inspection{Findings: map[queue.Number]queue.Finding{
		1: found(copies, sha(1)), 2: found(map[queue.Number]queue.SHA{lower: sha(9)}, sha(9)),
	}})
	w.give("ReadAuthorship", map[queue.SHA]queue.Authorship{sha(1): {Author: "alice"}, sha(9): {Author: "carol"}})
	outlines, attention := 0, 0
	w.answer["ReadOutlines"] = func(r *queue.Applied) {
		pulls := r.Effect.(queue.ReadOutlines).Pulls
		outlines, r.Value = len(pulls), queue.Map(pulls, func(n queue.Number) queue.Outline {
			author := map[bool]queue.Login{true: "carol", false: "mallory"}[n == lower]
			return queue.Outline{Pull: queue.PullRequest{Number: n, State: queue.PullOpen, Base: w.Base, Author: author, Fork: true}}
		})
	}
	w.answer["ReadAttention"] = func(r *queue.Applied) {
		attention, r.Value = len(r.Effect.(queue.ReadAttention).Pulls), []queue.PullRequest{}
	}
	transcript := w.transcript()
	if outlines != maxOutlines || attention != maxAttention || !strings.Contains(transcript, "PushTrial 1 [#1]") ||
		!strings.Contains(transcript, "set #2 aside. It contains the commits of #9000,") {
		t.Errorf("%d outlines, %d in detail, and it ends:\n%s", outlines, attention, transcript[len(transcript)-400:])
	}
}
