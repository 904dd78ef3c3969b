package actions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// askEverything puts each of the engine's questions to a workflow, and checks that the answers agree.
func askEverything(t *testing.T, f *actions.File) {
	t.Helper()
	kind, sign := f.Kind()
	if (kind == queue.WholeTree) != (sign == "") || kind == queue.WholeTree && f.Broken != "" {
		t.Errorf("kind %d with the sign %q, broken by %q", kind, sign, f.Broken)
	}
	if !f.Applies([]string{f.Path()}) || kind == queue.WholeTree && !f.Applies(nil) {
		t.Error("it does not apply")
	}
	if paths := []string{"a"}; f.StartsOnPush("main", paths) && !f.FollowsLanding("main", paths) {
		t.Error("a push starts it, and a landing does not")
	}
	for _, s := range f.Skipped(dispatched, "main") {
		if s.Workflow == "" || s.Line == 0 {
			t.Errorf("%+v has no place", s)
		}
	}
	if _, follows := f.FollowsOutputs("a"); follows && kind == queue.WholeTree {
		t.Error("whole-tree CI follows outputs")
	}
	f.SameJob("a", "a / b")
	f.Named("a", []string{"b"})
	f.Reports("a")
	f.DispatchInputs()
}

func numbered(count int, layout string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, layout, i, i+1)
	}
	return all.String()
}

// nested is a chain of workflows, each of which calls the next from some jobs.
func nested(depth, jobs int, last string) repository {
	r := repository{}
	name := "ci.yml"
	for i := range depth {
		next := fmt.Sprintf("w%d.yml", i)
		r[name], name = "on: pull_request\njobs:\n"+numbered(jobs, "  j%[1]d: {uses: ./.github/workflows/"+next+"}\n"), next
	}
	r[name] = last
	return r
}

func TestBadFiles(t *testing.T) {
	bomb := "a0: &a0 [x]\n" + numbered(60, "a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]\n")
	condition := func(source string) string { return fmt.Sprintf("on: pull_request\njobs: {a: {if: %q}}", source) }
	plain, long := withSteps("run: make"), strings.Repeat("a", 100_000)
	deepActions := repository{"ci.yml": withSteps("uses: ./0")}
	for i := range 20 {
		deepActions[fmt.Sprintf("%d/action.yml", i)] = composite(strings.Repeat(fmt.Sprintf("uses: ./%d,", i+1), 20))
	}
	for name, c := range map[string]struct {
		files  repository
		broken string
	}{
		"empty":             {repository{"ci.yml": ""}, "empty"},
		"binary":            {repository{"ci.yml": "\x00\xff\xfe\x01"}, "not allowed"},
		"huge":              {repository{"ci.yml": plain + strings.Repeat("\n# words", 200_000)}, "larger than 1024 KiB"},
		"alias bomb":        {repository{"ci.yml": bomb + "on: push\njobs: {a: {strategy: {matrix: {x: *a60}}}}"}, "aliases"},
		"long aliases":      {repository{"ci.yml": withSteps("run: &a " + long + strings.Repeat(", run: *a", 100))}, "aliases"},
		"alias in itself":   {repository{"ci.yml": "on: push\njobs: &a {a: *a}"}, "aliases"},
		"deep":              {repository{"ci.yml": strings.Repeat("[", 100_000)}, "depth"},
		"many jobs":         {repository{"ci.yml": "on: push\njobs:\n" + numbered(3000, "  j%d: {needs: j%d}\n")}, "too many"},
		"calls itself":      {repository{"ci.yml": "on: push\njobs: {a: {uses: ./.github/workflows/ci.yml}}"}, "circle"},
		"calls its caller":  {nested(2, 2, "on: push\njobs: {a: {uses: ./.github/workflows/w0.yml}}"), "circle"},
		"deep calls":        {nested(10, 1, plain), "too deep"},
		"wide calls":        {nested(9, 50, plain), "too large"},
		"heavy calls":       {nested(1, 500, condition(long[:20_000])), "too large"},
		"deep expression":   {repository{"ci.yml": condition(strings.Repeat("(", 900_000))}, ""},
		"action bomb":       {repository{"ci.yml": withSteps("uses: ./x"), "x/action.yml": bomb + composite("run: make")}, ""},
		"deep actions":      {deepActions, ""},
		"many patterns":     {repository{"ci.yml": strings.Replace(plain, "push", "{push: {paths: ["+numbered(20_000, "a%d/%d,")+"]}}", 1)}, ""},
		"repeated job name": {repository{"ci.yml": "on: push\njobs: {a: {steps: [run: make]}, A: {steps: [run: make]}}"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := c.files.ci(t)
			if kind, _ := f.Kind(); kind == queue.WholeTree {
				t.Error("it is taken for whole-tree CI")
			}
			if !strings.Contains(f.Broken, c.broken) || c.broken == "" && f.Broken != "" {
				t.Errorf("it is broken by %q, want %q", f.Broken, c.broken)
			}
			askEverything(t, f)
		})
	}
}

func TestLargeFilesWithinTheLimits(t *testing.T) {
	const pullOnly = "on: pull_request\njobs: {a: {if: github.head_ref && %s}}"
	growing := strings.Repeat("format('{0}{0}{0}{0}', ", 100) + "'a'" + strings.Repeat(")", 100)
	for name, c := range map[string]struct {
		files   repository
		skipped int
	}{
		"chain of jobs": {repository{"ci.yml": "on: push\njobs:\n  j0: {if: github.event.pull_request}\n" +
			numbered(1999, "  j%[2]d: {name: test, needs: j%[1]d}\n")}, 2000},
		"tree of calls": {nested(9, 2, fmt.Sprintf(pullOnly, "true")), 1},
		"growing text":  {repository{"ci.yml": fmt.Sprintf(strings.Replace(pullOnly, "github.head_ref && %s", "%q", 1), "github.head_ref && "+growing)}, 1},
		"long name":     {repository{"ci.yml": fmt.Sprintf(pullOnly, strings.Repeat("a.", 10_000)+"a")}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := c.files.ci(t)
			if got := len(f.Skipped(dispatched, "main")); got != c.skipped {
				t.Errorf("%d jobs are skipped, want %d; broken by %q", got, c.skipped, f.Broken)
			}
			askEverything(t, f)
		})
	}
}

func FuzzQuestions(f *testing.F) {
	f.Add(planned["ci.yml"], planned["inner.yml"], "")
	f.Add("on: {push: {paths: ['a/**', '!b?']}, merge_group: }\njobs: {a: {steps: [{if: env.A, uses: ./x}]}}", "",
		composite("{if: github.event.merge_group, run: git diff $A}"))
	f.Fuzz(func(t *testing.T, ci, inner, action string) {
		askEverything(t, repository{"ci.yml": ci, "inner.yml": inner, "x/action.yml": action}.ci(t))
	})
}
