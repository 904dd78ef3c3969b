package decide

import (
	"slices"
	"testing"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/gate/gatetest"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// tale is a pull request before both the gate and the Kubernetes workflow. The queue's label is go.
type tale struct {
	gatetest.Tale
	config.Settings
	change *owners.Change
}

func tellTale(t *testing.T, steps string, setUps ...func(*tale)) Input {
	t.Helper()
	s := &tale{Tale: gatetest.New(), Settings: config.Settings{Labels: []queue.Label{"go"}}}
	for _, change := range setUps {
		change(s)
	}
	s.Play(t, steps)
	f := inputFacts{now: s.Now, self: s.Self, served: true, settings: s.Settings, writers: s.Writers, change: s.change}
	f.pushed = newInput(f, s.Pull).Gate.PushTimeFrom(s.Pushes)
	return newInput(f, s.Pull)
}

// twoOwnedFolders has the pull request change a folder of dan's and erin's, and one of fay's. None of them can push.
func twoOwnedFolders(s *tale) {
	s.Owners = true
	s.change = owners.Load(map[string][]byte{
		"a/OWNERS": []byte("approvers: [dan, erin]"), "b/OWNERS": []byte("approvers: [fay]"),
	}).Change([]string{"a/file", "b/file"})
}

func TestWhoMayConsentUnderTheKubernetesWorkflow(t *testing.T) {
	chatting := func(s *tale) { s.ChatCommands = true }
	for _, c := range []struct {
		claim, steps string
		setUp        func(*tale)
		want         queue.State
	}{
		{"with chat commands, a writer by /lgtm", "bob says /lgtm; app[bot] labels go", chatting, queue.Waiting},
		{"not the author, by the label", "alice labels go", chatting, queue.Unconsented},
		{"not an approval", "alice labels go; bob approves", chatting, queue.Unconsented},
		{"not the queue's account", "carol labels go", func(s *tale) { chatting(s); s.Self = "carol" }, queue.Unconsented},
		{"an owner, by /lgtm", "dan says /lgtm; app[bot] labels go; dan approves; fay approves",
			func(s *tale) { chatting(s); twoOwnedFolders(s) }, queue.Waiting},
		{"without them, an owner may not", "dan says /merge; mallory labels go; dan approves; fay approves",
			twoOwnedFolders, queue.Unconsented},
	} {
		if v := tellTale(t, c.steps, c.setUp).Gate.Verdict(); v.State != c.want {
			t.Errorf("%s: it is %s, not %s; unmet: %+v", c.claim, v.State, c.want, v.Unmet())
		}
	}
}

func TestPlaceUnderTheKubernetesWorkflow(t *testing.T) {
	anyLabel := func(s *tale) { s.AnyLabels = []queue.Label{"x", "y"} }
	freeze := func(titles ...string) func(*tale) { return func(s *tale) { s.BlockMilestones = titles } }
	notes := func(s *tale) { s.ReleaseNotes = true }
	wip := func(s *tale) { s.BlockWIP, s.Pull.Title = true, "[WIP] Faster" }
	for _, c := range []struct {
		claim, steps string
		setUp        func(*tale)
		step         int // at which it became ready
	}{
		{"the owner of the last folder", "bob labels go; dan says /approve; fay approves", twoOwnedFolders, 3},
		{"not a second owner of a folder", "bob labels go; fay says /approve; dan says /approve; erin approves",
			twoOwnedFolders, 3},
		{"not an owner's second word", "bob labels go; fay approves; dan says /approve; dan says /approve",
			twoOwnedFolders, 3},
		{"nor their second review", "bob labels go; fay approves; dan approves; dan approves", twoOwnedFolders, 3},
		{"unless the first was taken back",
			"bob labels go; fay approves; dan says /approve; dan says /approve cancel; dan says /approve",
			twoOwnedFolders, 5},
		{"the first of any-labels", "bob labels go; bob labels x; bob labels y; bob unlabels x", anyLabel, 2},
		{"or the first after a gap", "bob labels go; bob labels x; bob unlabels x; bob labels y", anyLabel, 4},
		{"leaving a frozen milestone", "bob milestones v1; bob labels go; bob milestones v2", freeze("v1"), 3},
		{"in either order of its events",
			"bob milestones v1; bob labels go; bob milestones v2; github swaps-events", freeze("v1"), 3},
		{"or for none", "bob milestones v1; bob labels go; bob milestones", freeze("v1"), 3},
		{"getting a milestone that it needs", "bob labels go; bob milestones v2", freeze(config.NoMilestone), 2},
		{"not a move between open milestones", "bob milestones v2; bob labels go; bob milestones v3", freeze(config.NoMilestone), 2},
		{"a release note", "bob labels go; alice describes Faster", notes, 2},
		{"not the label that shows it",
			"bob labels go; alice describes Faster; app[bot] labels release-note", notes, 2},
		{"not an edit once the label was on",
			"alice describes Faster; app[bot] labels release-note; bob labels go; alice describes Fast", notes, 3},
		{"or the label for none",
			"alice describes NONE; app[bot] labels release-note-none; bob labels go; alice describes none", notes, 3},
		{"the title that stops being WIP",
			"bob labels go; alice renames WIP: fast; alice renames Fast; alice renames Faster", wip, 3},
	} {
		v := tellTale(t, c.steps, c.setUp).Gate.Verdict()
		if v.State != queue.Waiting || !v.Ready.Equal(gatetest.Minute(c.step)) || !v.Since.Equal(v.Ready) {
			t.Errorf("%s: it is %s, ready at %v and in line since %v, not step %d", c.claim, v.State, v.Ready, v.Since, c.step)
		}
	}
}

func TestAKeptPlaceIsNoTimeSpentWaiting(t *testing.T) {
	v := tellTale(t, "bob labels go; alice pushes; bob unlabels go; bob labels go; bob approves",
		func(s *tale) { s.Approvals, s.KeepPlace = 1, true }).Gate.Verdict()
	if !v.Since.Equal(gatetest.Minute(1)) || !v.Ready.Equal(gatetest.Minute(5)) {
		t.Errorf("it is in line since %v, and ready since %v", v.Since, v.Ready)
	}
}

func TestWhosePermissionIsAskedFor(t *testing.T) {
	for _, c := range []struct {
		claim, steps string
		want         []queue.Login
	}{
		{"whoever added the label", "zoe labels go", []queue.Login{"zoe"}},
		{"not if an approval is consent already", "zoe labels go; bob approves", nil},
		{"whoever gave a command", "zoe says /merge; yan says Thanks", []queue.Login{"zoe"}},
		{"whoever wrote what looks like the queue's comment", "zoe ejects", []queue.Login{"zoe"}},
		{"not those who are known", "bob labels go; mallory says /merge", nil},
		{"not a bot", "other[bot] labels go", nil},
		{"nobody once it is closed", "zoe labels go; zoe closes", nil},
	} {
		if got := tellTale(t, c.steps).People(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v", c.claim, got)
		}
	}
}
