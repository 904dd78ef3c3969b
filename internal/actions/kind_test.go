package actions_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// repository holds workflows by name, and other files by path.
type repository map[string]string

// read gives ci.yml, and the paths of each call for other files.
func (r repository) read(t testing.TB) (f *actions.File, calls [][]string) {
	t.Helper()
	workflows := map[string][]byte{}
	for name, content := range r {
		if !strings.Contains(name, "action.") {
			workflows[name] = []byte(content)
		}
	}
	set, err := actions.Read(workflows, func(paths []string) (map[string][]byte, error) {
		calls = append(calls, paths)
		found := map[string][]byte{}
		for _, path := range paths {
			if content, ok := r[path]; ok {
				found[path] = []byte(content)
			}
		}
		return found, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return set.Find("ci.yml"), calls
}

func (r repository) ci(t testing.TB) *actions.File {
	t.Helper()
	f, _ := r.read(t)
	return f
}

func withSteps(steps string) string { return "on: push\njobs: {a: {steps: [" + steps + "]}}" }

func composite(steps string) string { return "runs: {using: composite, steps: [" + steps + "]}" }

func TestKindOfScripts(t *testing.T) {
	for want, scripts := range map[queue.CIKind][]string{
		queue.WholeTree: {
			"make test", "go generate ./... && git diff --exit-code", "git diff --quiet HEAD --",
			"git diff --exit-code go.mod docs ../api || exit 1", "git diff --exit-code -- $FILES",
			`test -z "$(git diff --name-only)"`, "git diff --no-index $A $B", "git diff > $RUNNER_TEMP/patch",
			"git rev-parse HEAD^{tree}", "git log -1 --format=%ct", "# git diff origin/main\nmake", "turbo run test",
			"pnpm --filter ./web test", "rm -f log[0-9]", "journalctl --since today", "git status --porcelain",
		},
		queue.Unknown: {
			"git fetch origin main", "git -C src pull", "git log -1 --pretty=%B", "./pick $GITHUB_EVENT_PATH",
			"./pick ${{ inputs.pulls }}", "git clone https://github.com/$GITHUB_REPOSITORY",
		},
		queue.Selective: {
			"git diff --name-only HEAD^", "git diff HEAD~1 HEAD", "git --no-pager diff origin/main", "git diff main",
			"git diff \\\n  --name-only \"$BASE\" -- src", "git diff --quiet v1...", "git diff --exit-code && git diff $A",
			"git diff ${{ github.base_ref }}", "git log --oneline origin/main..HEAD", "git show --name-only",
			"git merge-base a b", "git diff-tree -r HEAD", "npx turbo run test --affected",
			"turbo run test --filter=...[origin/main]", `pnpm --filter "...[main]" test`, "pnpm -F '[main]' test",
			"npx nx affected -t test", "yarn affected:test", "lerna run test --since main", "jest --changedSince=main",
			"jest --onlyChanged", "vitest --changed", "pants --changed-since=main test", "bazel-diff generate-hashes",
			"pre-commit run --from-ref a --to-ref b", "golangci-lint run --new-from-rev=a", "moon ci", "ct lint",
			"gh api repos/$REPO/compare/a...b", "gh api repos/a/b/pulls/$N/files", "gh pr diff 1",
			"./pick ${{ github.event.before }}", "./pick ${{ inputs.base-sha }}", "./pick ${{ inputs['base-sha'] }}",
			"./pick ${{ github.event.pull_request.base.sha }}", "./pick '${{ toJSON(github.event.commits) }}'",
		},
	} {
		for _, script := range scripts {
			f := repository{"ci.yml": withSteps(fmt.Sprintf("uses: actions/checkout@v4, run: %q", script))}.ci(t)
			if got, sign := f.Kind(); got != want || (sign == "") != (want == queue.WholeTree) {
				t.Errorf("%s: kind %d (%s), want %d", script, got, sign, want)
			}
		}
	}
}

func TestKindAndItsSign(t *testing.T) {
	const (
		outputs = "'${{ needs.plan.outputs.web }}'"
		call    = "on: push\njobs: {a: {uses: ./.github/workflows/inner.yml, with: {web: " + outputs + "}}}"
	)
	job := func(keys string) string { return "on: push\njobs: {a: {" + keys + ", steps: [run: make]}}" }
	for _, c := range []struct {
		ci, inner, action string
		kind              queue.CIKind
		sign              string
	}{
		{ci: withSteps("{uses: actions/checkout@v4, with: {fetch-depth: 1}}, uses: changesets/action@v1")},
		{ci: withSteps("{if: steps.go.outputs.cache-hit != 'true', run: make}")},
		{ci: withSteps("{uses: golangci/golangci-lint-action@v9, with: {only-new-issues: false}}")},
		{ci: withSteps("{if: env.KEY != '', env: {KEY: '${{ secrets.KEY }}'}, run: make}")},
		{ci: withSteps("run: 'echo ${{ steps.a.outputs.version }}'")},
		{ci: job(`if: "always() && contains(needs.*.result, 'failure')"`)},
		{ci: call, inner: withSteps("run: make")},
		{ci: withSteps("uses: ./x"), action: composite("run: make, uses: ./x")},

		{withSteps("{uses: actions/checkout@v4, with: {fetch-depth: 0}}"), "", "", queue.Unknown, "ci.yml:2 checks out more than one commit"},
		{withSteps("uses: ./y"), "", "", queue.Unknown, "ci.yml:2 uses ./y, which cannot be read"},
		{withSteps("uses: ./x"), "", "runs: {using: node24, main: a.js}", queue.Unknown, "ci.yml:2 uses ./x, which cannot be read"},
		{withSteps("uses: ./x"), "", "runs: [", queue.Unknown, "ci.yml:2 uses ./x, which cannot be read"},
		{withSteps("{if: env.CHANGED, run: make}"), "", "", queue.Unknown, "ci.yml:2 has a condition on a variable that a step sets"},
		{withSteps("parallel: [run: make]"), "", "", queue.Unknown, "ci.yml:2 cannot be read"},
		{job("if: a =="), "", "", queue.Unknown, "ci.yml:2 has a condition that cannot be read"},
		{job(`if: "!contains(github.event.head_commit.message, 'docs')"`), "", "", queue.Unknown, "ci.yml:2 reads the last commit's message"},
		{"on: push\njobs: {a: {uses: o/r/.github/workflows/inner.yml@v1}}", "", "", queue.Unknown, "ci.yml:2 calls o/r/.github/workflows/inner.yml, which cannot be read"},
		{call, "[", "", queue.Unknown, "inner.yml cannot be read"},

		{"on: {pull_request: {paths-ignore: [docs]}}\njobs: {a: {steps: [run: make]}}", "", "", queue.Selective, "ci.yml:1 has a path filter"},
		{withSteps("run: git fetch,\n uses: dorny/paths-filter@v3"), "", "", queue.Selective, "ci.yml:3 uses dorny/paths-filter"},
		{withSteps("uses: tj-actions/changed-files@v47"), "", "", queue.Selective, "ci.yml:2 uses tj-actions/changed-files"},
		{withSteps("{uses: golangci/golangci-lint-action@v9, with: {only-new-issues: true}}"), "", "", queue.Selective, "ci.yml:2 sets only-new-issues"},
		{withSteps("{uses: actions/github-script@v7, with: {script: github.rest.pulls.listFiles()}}"), "", "", queue.Selective, "ci.yml:2 asks GitHub what has changed"},
		{withSteps(`{if: "steps['a'].outputs.web", run: make}`), "", "", queue.Selective, "ci.yml:2 has a condition that uses outputs"},
		{withSteps("{if: env.WEB, env: {WEB: " + outputs + "}, run: make}"), "", "", queue.Selective, "ci.yml:2 has a condition that uses outputs"},
		{job("if: fromJSON(needs.plan.outputs.all).web"), "", "", queue.Selective, "ci.yml:2 has a condition that uses outputs"},
		{job("strategy: {matrix: {include: [{a: " + outputs + "}]}}"), "", "", queue.Selective, "ci.yml:2 has a matrix that uses outputs"},
		{job("env: {FROM: '${{ github.event.before }}'}"), "", "", queue.Selective, "ci.yml:2 reads github.event.before"},
		{call, job("if: inputs.web"), "", queue.Selective, "inner.yml:2 has a job that outputs may skip"},
		{strings.Replace(call, "./", "$/", 1), withSteps("uses: $/x"), composite("run: nx affected"), queue.Selective, "x/action.yaml:1 asks for what has changed"},
		{withSteps("{uses: ./x/, with: {web: " + outputs + "}}"), "", composite("{if: inputs.web, run: make}"), queue.Selective, "ci.yml:2 gives outputs to a condition of ./x/"},
	} {
		for _, saved := range []string{c.ci, "\ufeff" + strings.ReplaceAll(c.ci, "\n", "\r\n")} {
			kind, sign := repository{"ci.yml": saved, "inner.yml": c.inner, "x/action.yaml": c.action}.ci(t).Kind()
			if kind != c.kind || sign != c.sign {
				t.Errorf("%q: kind %d (%s), want %d (%s)", saved, kind, sign, c.kind, c.sign)
			}
		}
	}
}

func TestReadAsksOnceForEachLevel(t *testing.T) {
	for steps, want := range map[string][][]string{
		"uses: actions/checkout@v4, uses: ./../outside": nil,
		"uses: ./":                         {{"action.yml", "action.yaml"}},
		"uses: ./a, uses: ./b, uses: ./a/": {{"a/action.yml", "a/action.yaml", "b/action.yml", "b/action.yaml"}, {"c/action.yml", "c/action.yaml"}},
	} {
		_, got := repository{"ci.yml": withSteps(steps), "a/action.yml": composite("uses: ./b, uses: ./c")}.read(t)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", steps, diff)
		}
	}
	workflows, fault := map[string][]byte{"ci.yml": []byte(withSteps("uses: ./a"))}, errors.New("no network")
	if _, err := actions.Read(workflows, func([]string) (map[string][]byte, error) { return nil, fault }); !errors.Is(err, fault) {
		t.Errorf("a failed read gives %v", err)
	}
	if kind, _ := actions.Parse(workflows)[0].Kind(); kind != queue.Unknown {
		t.Errorf("a local action that was not read is of kind %d", kind)
	}
}
