package owners

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var project = map[string]string{
	"OWNERS_ALIASES":     "aliases:\n  Node-Leads: [Nia, ned]\n  retired: []\n",
	"OWNERS":             "approvers: [root]\nlabels: [triage]",
	"node/OWNERS":        "approvers: [node-leads, retired]\nreviewers: [Rae]\nlabels: [sig/node]",
	"node/gpu/OWNERS":    "approvers: [gus]\nlabels: [SIG/node, area/gpu]",
	"docs/OWNERS":        "reviewers: [dot]",
	"api/OWNERS":         "options: {no_parent_owners: true}\nfilters:\n  '\\.go$': {approvers: [ada]}\n  '^v1/.*\\.go': {approvers: [vic], labels: [kind/api-change]}",
	"broken/OWNERS":      "approvers:\n  bea: 1",
	"broken/fine/OWNERS": "approvers: [fay]",
}

func TestPaths(t *testing.T) {
	got := Paths([]string{"a/b/c.go", "a/d.go", "README.md"})
	if want := []string{"OWNERS", "OWNERS_ALIASES", "a/OWNERS", "a/b/OWNERS"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRoles(t *testing.T) {
	tree := load(project)
	for name, want := range map[string]string{
		"main.go":          "[root] [root] [triage]",
		"nodes/x.go":       "[root] [root] [triage]",
		"node/gpu/x.go":    "[gus ned nia root] [gus ned nia rae root] [area/gpu SIG/node triage]",
		"api/v1/types.go":  "[ada vic] [ada vic] [kind/api-change]",
		"api/x/v1/x.go":    "[ada] [ada] []",
		"broken/x.go":      "[] [] []",
		"broken/fine/x.go": "[fay] [fay] []",
	} {
		if got := fmt.Sprint(tree.Change([]string{name}).approvers, tree.Change([]string{name}).reviewers, tree.Change([]string{name}).Labels()); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func describe(needs []Need) string {
	var lines []string
	for _, need := range needs {
		line := fmt.Sprint(need.Folder, need.Approvers, need.Files)
		if need.Broken != nil {
			line += fmt.Sprintf(" %s:%d", need.Broken.Path, need.Broken.Line)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestNeeds(t *testing.T) {
	tree := load(project)
	for _, c := range []struct {
		name, changed string
		by            []queue.Login
		want          string
	}{
		{"nearest owners", "node/gpu/x", nil, "node/gpu[gus] [node/gpu/x]"},
		{"a parent's approver", "node/gpu/x node/y", []queue.Login{"NIA"}, ""},
		{"reviewers, alias names and ghosts", "node/x", []queue.Login{"rae", "node-leads", "retired", ""}, "node[ned nia] [node/x]"},
		{"folded into the parent", "node/y node/gpu/x node/y", nil, "node[ned nia] [node/gpu/x node/y]"},
		{"partly approved", "node/y node/gpu/x", []queue.Login{"gus"}, "node[ned nia] [node/y]"},
		{"no parents", "api/x.go docs/x node/x", nil, ".[root] [docs/x node/x]; api[ada] [api/x.go]"},
		{"filters", "api/v1/x.go api/x.go", nil, "api[ada] [api/v1/x.go api/x.go]"},
		{"unowned", "api/README main.go", nil, ".[] [api/README]; .[root] [main.go]"},
		{"broken", "broken/a broken/fine/x broken/z main.go", []queue.Login{"root", "bea", "fay"}, "broken[] [broken/a broken/z] broken/OWNERS:2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			changed := strings.Fields(c.changed)
			if got := describe(tree.Change(changed).Needs(c.by)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			checkAdvice(t, tree, changed)
		})
	}
}

// checkAdvice asserts that each file is in one need, which each approver that it names would meet.
func checkAdvice(t *testing.T, tree *Tree, changed []string) {
	t.Helper()
	var listed []string
	for _, need := range tree.Change(changed).Needs(nil) {
		listed = append(listed, need.Files...)
		for _, login := range need.Approvers {
			if left := tree.Change(need.Files).Needs([]queue.Login{login}); len(left) > 0 {
				t.Errorf("%s is named, but leaves %s", login, describe(left))
			}
		}
	}
	if slices.Sort(listed); !slices.Equal(listed, set(changed)) {
		t.Errorf("the needs list %v of %v", listed, changed)
	}
}

func TestBrokenAliasesGrantNothing(t *testing.T) {
	for text, line := range map[string]int{"aliases:\n  leads: [ann]\n  Leads: [bob]": 3, "leads: [ann]": 1, "aliases:\n\tleads: x": 2} {
		tree := load(map[string]string{AliasesPath: text, "OWNERS": "approvers: [leads]\nlabels: [x]"})
		got := fmt.Sprint(describe(tree.Change([]string{"a"}).Needs([]queue.Login{"leads", "ann"})), tree.Change([]string{"a"}).reviewers, tree.Change([]string{"a"}).Labels())
		if want := fmt.Sprintf(".[] [a] OWNERS_ALIASES:%d[] [x]", line); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func BenchmarkLoadAndNeeds(b *testing.B) {
	for _, folders := range []int{10, 100, 1000} {
		contents := map[string][]byte{AliasesPath: []byte(project[AliasesPath]), "OWNERS": []byte(project["OWNERS"])}
		var changed []string
		for i := range folders {
			folder := fmt.Sprintf("pkg/part%d/", i)
			contents[folder+FileName] = fmt.Appendf(nil,
				"approvers: [node-leads, a%d, b, c]\nreviewers: [d, e, f]\nlabels: [sig/node]", i)
			changed = append(changed, folder+"a.go", folder+"a_test.go", folder+"sub/b.go")
		}
		b.Run(fmt.Sprint(len(changed), " files"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Load(contents).Change(changed).Needs([]queue.Login{"a1"})
			}
		})
	}
}
