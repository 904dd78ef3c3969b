package decide

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/decide/gate/gatetest"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

const ready = "bob approves; bob labels ready-to-merge"

var root = sha("0")

func sha(digit any) queue.SHA { return queue.SHA(strings.Repeat(fmt.Sprint(digit), 40)) }

// world is one base's facts, and an engine that answers each effect at once. Pull request n has the head nnnn…,
// and trials 1, 2 and 3 have the tips dddd…, eeee… and ffff….
type world struct {
	*Facts
	t         *testing.T
	dry       bool
	workflows actions.Set                     // of every commit
	paths     []string                        // at which any two commits differ
	answer    map[string]func(*queue.Applied) // changes the result of the first effect whose line starts so
	always    map[string]error                // fails every one whose line starts so
	slept     time.Duration
}

func newWorld(t *testing.T, yaml string) *world {
	file, err := ParseConfig("config", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	tale := gatetest.New()
	repo := &Repo{URL: "https://example.com/o/r", Self: tale.Self, DefaultBranch: "main", Config: file, Writers: tale.Writers,
		Pulls: map[queue.Number]*queue.PullRequest{}, AfterMergeRefs: map[queue.Ref]queue.SHA{}}
	f := Bases(NewRun(Run{}), repo, nil, gatetest.Minute(60))[0]
	repo.Quota, f.RulesFresh = queue.Quota{At: f.Now, Room: 60}, true
	f.SetHistory([]queue.Commit{{SHA: root}})
	return &world{Facts: f, t: t, answer: map[string]func(*queue.Applied){}, always: map[string]error{}}
}

func (w *world) pull(n queue.Number, steps string) *queue.PullRequest {
	tale := gatetest.New()
	tale.Self, tale.Pull.Number, tale.Pull.Head = w.Repo.Self, n, sha(int(n))
	tale.Play(w.t, steps)
	w.Repo.Pulls[n] = &tale.Pull
	w.SetPushes(&tale.Pull, tale.Pushes)
	return &tale.Pull
}

func tipOf(id queue.TrialID) queue.SHA { return sha(string(rune('c' + id))) }

// trial adds one that started 20 minutes ago, on which the check ci stands so.
func (w *world) trial(id queue.TrialID, ci queue.Outcome, pulls ...queue.Number) *TrialBranch {
	b := &TrialBranch{base: w.Base, id: id, Tip: tipOf(id), record: queue.Record{ID: id, Base: w.Base, Root: root,
		Purpose: queue.Batch, Method: w.Settings.Method, Started: w.Now.Add(time.Duration(id-21) * time.Minute)}}
	for _, n := range pulls {
		b.record.Members = append(b.record.Members, queue.Member{Pull: n, Head: sha(int(n))})
	}
	if len(pulls) == 0 {
		b.record.Purpose = queue.Control
	}
	if ci != queue.OutcomeMissing {
		b.Signals = []queue.Signal{{Source: queue.FromStatus, Name: "ci", Outcome: ci, At: b.record.Started.Add(time.Second)}}
	}
	w.addBranch(b)
	return b
}

const selectiveWorkflow = `on: [pull_request, workflow_dispatch]
jobs:
  scan: {runs-on: x, steps: [{uses: dorny/paths-filter@v3}]}
  test: {runs-on: x, needs: scan, if: needs.scan.outputs.code, steps: [{run: make test}]}
`

// selective has the base require that workflow alone.
func selective(w *world) {
	w.Settings.Checks, w.Settings.Workflows, w.paths = nil, []string{"ci.yml"}, []string{"code"}
	w.workflows = actions.Parse(map[string][]byte{"ci.yml": []byte(selectiveWorkflow)})
}

// selectiveRun is a run of it in which the job test ended so.
func selectiveRun(test queue.Outcome, at time.Time) []queue.Signal {
	whole := map[bool]queue.Outcome{true: queue.OutcomeFailure, false: queue.OutcomeSuccess}[test == queue.OutcomeFailure]
	signal := func(source queue.Source, name string, outcome queue.Outcome) queue.Signal {
		return queue.Signal{Source: source, Name: name, Producer: "ci.yml", Run: 1, Outcome: outcome, RunOutcome: whole, At: at}
	}
	return []queue.Signal{signal(queue.FromWorkflow, "ci.yml", whole), signal(queue.FromCheckRun, "scan", queue.OutcomeSuccess),
		signal(queue.FromCheckRun, "test", test)}
}

// ends makes a trial a one-commit one of that workflow.
func ends(b *TrialBranch, test queue.Outcome) {
	b.Signals, b.record.Selective = selectiveRun(test, b.record.Started.Add(time.Second)), true
	if b.record.Purpose == queue.Batch {
		b.record.Exact = sha("b")
	}
}

func skipsTest(w *world, b *TrialBranch) {
	selective(w)
	ends(b, queue.OutcomeSkipped)
}

func (w *world) mark(b *TrialBranch, m stored.TrialMarker) {
	b.Signals = append(b.Signals, w.setMarker(b, m, false)[0].(queue.SetStatus).Status)
}

func (w *world) fail(line string, err error) {
	w.answer[line] = func(r *queue.Applied) { r.Err = err }
}

func (w *world) give(line string, value any) {
	w.answer[line] = func(r *queue.Applied) { r.Value = value }
}

// usual is what a well-behaved GitHub and git answer.
func (w *world) usual(effect queue.Effect) (any, error) {
	switch e := effect.(type) {
	case queue.GiveUp:
		return nil, e.Err
	case queue.Sleep:
		w.slept += e.For
	case queue.TestMerge:
		return (*queue.Obstacle)(nil), nil
	case queue.FindChangers:
		return []queue.Number{}, nil
	case queue.ReadFootprints:
		return map[queue.SHA]queue.Footprint{}, nil
	case queue.ReadFailure:
		return queue.Failure{}, nil
	case queue.Inspect:
		return queue.Inspection{}, nil
	case queue.Verify:
		var v queue.Verification
		for _, n := range e.Pulls {
			v.Trees = append(v.Trees, queue.SHA(fmt.Sprint("tree", int(n))))
		}
		return v, nil
	case queue.MergePull:
		return queue.Commit{SHA: sha("a"), Tree: queue.SHA(fmt.Sprint("tree", int(e.Pull)))}, nil
	case queue.Build:
		var trials []queue.PushTrial
		for _, t := range e.Trials {
			t.Record.Started = w.Now
			for _, n := range t.Add {
				t.Record.Members = append(t.Record.Members, queue.Member{Pull: n, Head: w.Repo.Pulls[n].Head})
			}
			trials = append(trials, queue.PushTrial{Record: t.Record, Tip: tipOf(t.Record.ID % 4)})
		}
		return trials, nil
	case queue.TestPush:
		return sha("b"), nil
	case queue.ReadChange:
		if e.From == e.To {
			return coverage.Change{Before: w.workflows, After: w.workflows}, nil
		}
		return coverage.Change{Before: w.workflows, After: w.workflows, Paths: w.paths}, nil
	case queue.ReadRules:
		return w.Rules, nil
	case queue.ReadDeletedTrials:
		return []queue.Branch{}, nil
	case queue.ReadRuns:
		return []queue.WorkflowRun{}, nil
	}
	return nil, nil
}

// transcript plays a cycle. It has a line for each effect, and an indented one for each entry of the log.
func (w *world) transcript() string {
	var lines []string
	for range 100 {
		step := Next(Judge(w.Facts), Outsiders)
		if len(step.Effects) == 0 {
			if !step.Wake.IsZero() {
				lines = append(lines, fmt.Sprint("wake in ", step.Wake.Sub(w.Now)))
			}
			if !step.Due.IsZero() {
				lines = append(lines, fmt.Sprint("due in ", step.Due.Sub(w.Now)))
			}
			return strings.Join(lines, "\n")
		}
		for i := 0; i < len(step.Effects); i++ {
			e := step.Effects[i]
			_, writes := e.(queue.Write)
			r, line := queue.Applied{Effect: e, At: w.Now, Planned: w.dry && writes}, describe(e)
			r.Value, r.Err = w.usual(e)
			for start, err := range w.always {
				if strings.HasPrefix(line, start) {
					r.Err = err
				}
			}
			for start, change := range w.answer {
				if strings.HasPrefix(line, start) {
					delete(w.answer, start)
					change(&r)
				}
			}
			if r.Err != nil {
				line += " FAILS"
			}
			if line != "" {
				lines = append(lines, line)
			}
			entries, err := w.After(r)
			for _, entry := range entries {
				lines = append(lines, "  "+strings.TrimPrefix(wording.LogLine(entry), "main: "))
			}
			if err != nil {
				return strings.Join(append(lines, "error: "+err.Error()), "\n")
			}
			if r.Err != nil {
				i = step.Resume(i, r.Err) - 1
			}
		}
	}
	w.t.Fatalf("the cycle does not end:\n%s", strings.Join(lines, "\n"))
	return ""
}

func describe(effect queue.Effect) string {
	var about []any
	switch e := effect.(type) {
	case queue.LogEntry:
		return ""
	case queue.SetStatus:
		signals := []queue.Signal{e.Status}
		state := cmp.Or(string(stored.ReadHeadMarker(signals).State), string(stored.ReadTrialMarker(signals).State))
		about = []any{e.Commit.Short(), cmp.Or(state, e.Status.Name)}
	case queue.PostComment:
		marker, _ := stored.ReadCommentMarker(e.Body)
		about = []any{e.Pull, strings.Replace(string(marker.Kind), string(stored.StatusComment), "status", 1)}
	case queue.PushTrial:
		about = []any{e.Record.ID, numbers(e.Record.Members)}
	case queue.Build:
		for _, t := range e.Trials {
			about = append(about, t.Add)
		}
	case queue.Sleep:
		about = []any{e.For}
	case queue.ReadChange:
		about = []any{e.From.Short(), e.To.Short()}
	default:
		for _, name := range []string{"Pull", "Pulls", "Label", "Workflow", "Branch", "Ref", "Trials", "Run"} {
			if field := reflect.ValueOf(e).FieldByName(name); field.IsValid() {
				about = append(about, field.Interface())
			}
		}
	}
	return strings.TrimSpace(fmt.Sprintln(append([]any{reflect.TypeOf(effect).Name()}, about...)...))
}
