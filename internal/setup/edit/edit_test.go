package edit_test

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/setup/edit"
)

type change func([]byte) ([]byte, error)

func addZ(data []byte) ([]byte, error) { return edit.AddJob(data, "z:\n\tif: x\n") }

func group(job string) change {
	return func(data []byte) ([]byte, error) { return edit.GroupByRef(data, job) }
}

// inserts holds a change to a file in which «this» is what it must add, however the file was saved.
func inserts(t *testing.T, c change, marked ...string) {
	t.Helper()
	for _, file := range marked {
		for _, saved := range []string{file, "\ufeff" + file, strings.ReplaceAll(file, "\n", "\r\n"),
			"# Prüfung ✓\n---\n" + file + "\n", strings.ReplaceAll(file, "\n", "\r")} {
			var before, want string
			for i, part := range strings.Split(strings.ReplaceAll(saved, "»", "«"), "«") {
				if want += part; i%2 == 0 {
					before += part
				}
			}
			for _, from := range []string{before, want} {
				if got, err := c([]byte(from)); err != nil || string(got) != want {
					t.Errorf("%q became\n%q, %v; want\n%q", from, got, err, want)
				}
			}
		}
	}
}

func TestDispatch(t *testing.T) {
	inserts(t, edit.Dispatch,
		"on: «[»push«, workflow_dispatch]»",
		"on: «[»'push'«, workflow_dispatch]» # always\njobs: {}",
		"on:\n  «[»pull_request«, workflow_dispatch]»\njobs: {}",
		"\"on\": [«workflow_dispatch, »push, pull_request]",
		"on: [ # events\n«  workflow_dispatch,\n»  push,\n]",
		"on:\n«- workflow_dispatch\n»- push\n- pull_request",
		"on:\n«    -   workflow_dispatch\n»    # first\n    -   push",
		"on: # when\n«   workflow_dispatch:\n»\n   # for forks too\n   pull_request:\n      paths: [a]\n\njobs: {}",
		"{name: Prüfung ✓, on: { «workflow_dispatch: {}, »push: {branches: [main]} }}",
		"on:\n  {\n«    workflow_dispatch: {},\n»    push: {},\n  }",
		"env:\n  on: x\non:\n«  workflow_dispatch:\n»  push: &p {paths: [a]}\n  pull_request: *p",
	)
}

func TestTrialPushes(t *testing.T) {
	inserts(t, edit.TrialPushes,
		"on:\n«  push: {branches: [\"submit-queue/**\"]}\n»  pull_request:",
		`on: {push: {branches: «[»main«, "submit-queue/**"]»}}`,
		"on:\n  push:\n    branches:\n«      - \"submit-queue/**\"\n»      - main",
	)
}

func TestAListOfEventsMakesRoomForAFilter(t *testing.T) {
	const push = `push: {branches: ["submit-queue/**"]}`
	for from, want := range map[string]string{
		"on: pull_request # a":                    "on: {" + push + ", pull_request: {}} # a",
		"on: ['pull_request', merge_group] # [a]": "on: {" + push + ", 'pull_request': {}, merge_group: {}} # [a]",
		"on:\r\n- a # b\r\n- c\r\njobs: {}":       "on:\r\n  " + push + "\r\n  a: {} # b\r\n  c: {}\r\njobs: {}",
	} {
		if got, err := edit.TrialPushes([]byte(from)); err != nil || string(got) != want {
			t.Errorf("%q became\n%q, %v; want\n%q", from, got, err, want)
		}
	}
}

func TestGroupByRef(t *testing.T) {
	const added = "«-${{ github.ref }}»"
	inserts(t, group(""),
		"concurrency: ${{ github.workflow }}-${{ github.head_ref }}"+added+" # one each }}",
		"concurrency: {group: '${{ github.head_ref }}-ci"+added+"', cancel-in-progress: true}",
		"concurrency:\n  cancel-in-progress: ${{ true }}\n  group: \"${{ github.head_ref }}"+added+"\"",
		"concurrency:\n  group: >\n    ${{ github.workflow }}\n    ${{ github.head_ref }}"+added+"\njobs: {}",
	)
	inserts(t, group("b"), "jobs:\n  a: {concurrency: x}\n  b:\n    concurrency: x"+added+"\n  c: {concurrency: x}")
}

func TestAddJob(t *testing.T) {
	const job = "# Why.\nz:\n\tsteps:\n\t\t- a: b\n\t\t  run: |\n\t\t  \tx\n"
	add := func(data []byte) ([]byte, error) {
		if strings.Contains(string(data), "z:") {
			return data, nil
		}
		return edit.AddJob(data, job)
	}
	const two = "  # Why.\n  z:\n    steps:\n      - a: b\n        run: |\n          x\n"
	inserts(t, add,
		"jobs:\n  a:\n    b: c\n«\n"+two+"»",
		"jobs:\n  a: {}\n# Old.\n  b: {}\n  # c: {}\n«\n"+two+"»\n# When.\non: push\n",
		"jobs:\n  a: {}\n«\n"+two+"»...\n",
		"jobs:\n   a:\n       b: c\n«\n   # Why.\n   z:\n       steps:\n           - a: b\n             run: |\n"+
			"                 x\n»",
		"jobs:\n«"+two+"\n»  a:\n    run: |+\n      kept\non: push",
		`jobs: {«z: {steps: [{a: b, run: "x\n"}]}, »a: {}}`,
	)
	for from, want := range map[string]string{
		"jobs:\n  a: {}":                   "jobs:\n  a: {}\n\n" + two,
		"jobs:\n  a:\n    run: |\n      y": "jobs:\n" + two + "\n  a:\n    run: |\n      y",
	} {
		if got, err := add([]byte(from)); err != nil || string(got) != want {
			t.Errorf("%q became\n%q, %v; want\n%q", from, got, err, want)
		}
	}
}

func TestNeeds(t *testing.T) {
	inserts(t, func(data []byte) ([]byte, error) { return edit.Needs(data, "z", []string{"b", "true"}) },
		"jobs:\n  z:\n    needs:\n«      - b\n      - \"true\"\n»      - a # first",
		`jobs: {z: {needs: [«b, "true", »a]}}`,
		`jobs: {z: {needs: «[b, »a«, "true"]»}}`,
		"jobs:\n  z:\n«    needs: [b, \"true\"]\n»    if: x",
	)
}

func TestWhatIsNotSureIsLeftAlone(t *testing.T) {
	for _, c := range []struct {
		change     change
		file, want string
	}{
		{edit.Dispatch, "", "empty"},
		{edit.Dispatch, "on: [", "yaml:"},
		{edit.Dispatch, "\xff\xfeo\x00n\x00", "UTF-8"},
		{edit.Dispatch, "jobs: {}", "no `on:`"},
		{edit.Dispatch, "on:", "layout"},
		{edit.Dispatch, "on: []", "layout"},
		{edit.Dispatch, "on: >-\n  push", "layout"},
		{edit.Dispatch, "on: push\non: push", "layout"},
		{edit.Dispatch, "on: &events [push]\nenv: {a: *events}", "anchor"},
		{edit.TrialPushes, "on: []", "layout"},
		{edit.TrialPushes, "on: [pull_request # ]\n]", "layout"},
		{edit.TrialPushes, "on: [push]", "no `branches:`"},
		{edit.TrialPushes, "on: {push: {branches-ignore: [a]}}", "no `branches:`"},
		{edit.TrialPushes, "on: {pull_request: &b {branches: [a]}, push: *b}", "anchor"},
		{addZ, "jobs: {}", "layout"},
		{addZ, "jobs: {z: {}}", "another job named `z`"},
		{addZ, "jobs: &all {a: {}}", "anchor"},
		{group("a"), "jobs: {a: {concurrency: x}}", "layout"}, // braces would end a plain text here
		{group("a"), "concurrency: &c x\njobs: {a: {concurrency: *c}}", "anchor"},
	} {
		if got, err := c.change([]byte(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q became %q, %v; want an error with %q", c.file, got, err, c.want)
		}
	}
}

func FuzzAnEditLosesNothing(f *testing.F) {
	f.Add("on: {push: {branches: main}}\nconcurrency: a")
	f.Add("\ufeffon:\r\n- push # a\r\nconcurrency:\r\n  group: 'b'")
	f.Fuzz(func(t *testing.T, file string) {
		for _, c := range []change{edit.Dispatch, edit.TrialPushes, group("")} {
			edited, err := c([]byte(file))
			if err != nil {
				continue
			}
			brackets := strings.NewReplacer("[", "", "]", "", "-", "") // which a list loses when it becomes a mapping
			rest := brackets.Replace(file)
			for _, b := range edited {
				if rest != "" && rest[0] == b {
					rest = rest[1:]
				}
			}
			if again, err := c(edited); rest != "" || err != nil || string(again) != string(edited) {
				t.Errorf("%q became %q, and then %q, %v", file, edited, again, err)
			}
		}
	})
}
