package owners

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func load(files map[string]string) *Tree {
	contents := map[string][]byte{}
	for name, text := range files {
		contents[name] = []byte(text)
	}
	return Load(contents)
}

var spellings = []struct{ name, text, want string }{
	{"clean", "# See the docs\napprovers:\n  - bob\n  - ann\nemeritus_approvers:\n  - {name: eve}\n", "[ann bob root]"},
	{"BOM and CRLF", "\ufeffapprovers:\r\n- ann\r\n- bob\r\n", "[ann bob root]"},
	{"scalar", "approvers: ann", "[ann root]"},
	{"numbers", "approvers: [007, 1e3, '42', true]", "[007 1e3 42 root true]"},
	{"case and @", "Approvers: ['@Ann', ANN, 'Renovate[bot]']", "[ann renovate[bot] root]"},
	{"empty", "# nobody yet\n", "[root]"},
	{"empty items", "---\napprovers:\n-\n- ''\nreviewers:\n---\n", "[root]"},
	{"anchor", "reviewers: &all [ann]\napprovers: *all", "[ann root]"},
	{"no parents", "Options: {No-Parent-Owners: 'Yes'}\napprovers: [ann]", "[ann]"},
	{"bare @", "approvers:\n- ann\n- @bob\n- cat\n", "a/OWNERS:3: found character that cannot start any token: indent with spaces, and write logins without @"},
	{"bad indent", "labels: [x]\napprovers:\n  - ann\n  - bob\n - cat\n", "a/OWNERS:5: did not find expected key"},
	{"unknown anchor", "labels: [x]\napprovers: *all\nreviewers: []", "a/OWNERS:2: unknown anchor"},
	{"commas", "\napprovers: ann, bob", `a/OWNERS:2: "ann, bob" is not a login`},
	{"plain list", "ann\nbob\n", "a/OWNERS:1: expected keys"},
	{"nested", "approvers:\n- name: ann", "a/OWNERS:2: expected a name"},
	{"cycle", "approvers: &a [*a]", "a/OWNERS:1: expected a name"},
	{"merge key", "x: &x {approvers: [ann]}\n<<: *x", "a/OWNERS:2: expected a plain key"},
	{"twice", "approvers: [ann]\nAPPROVERS: [bob]", `a/OWNERS:2: "approvers" is already given on line 1`},
	{"two documents", "approvers: [ann]\n---\napprovers: [bob]", "a/OWNERS:3: a second YAML document"},
	{"stray option", "no_parent_owners: true", "a/OWNERS:1: no_parent_owners belongs under options"},
	{"misspelt option", "options:\n  no_parent_owner: true", "a/OWNERS:2: unknown option"},
	{"not a boolean", "options:\n  no_parent_owners: maybe", "a/OWNERS:2: expected true or false"},
	{"glob", "filters:\n  '*.go': {approvers: [ann]}", "a/OWNERS:2: the filter is not a regular expression"},
	{"both forms", "approvers: [ann]\nfilters:\n  x: {approvers: [bob]}", "a/OWNERS:2: filters cannot stand beside"},
	{"long filter", "filters:\n  " + strings.Repeat("x", MaxFilterLength+1) + ": {}", "a/OWNERS:2: the filter is longer"},
	{"many filters", "filters:\n" + strings.Repeat("  x: {}\n", MaxFilters+1), "a/OWNERS:202: more than 200 filters"},
	{"large", strings.Repeat("#", MaxFileSize+1), "a/OWNERS:1: the file is larger than 256 KiB"},
	{"expansion", "x: &x [" + strings.Repeat("a,", 500) + "]\nfilters:\n" + strings.Repeat("  x: {approvers: *x}\n", 50), "a/OWNERS:1: more than 20000 entries"},
}

func TestSpellings(t *testing.T) {
	for _, c := range spellings {
		t.Run(c.name, func(t *testing.T) {
			tree := load(map[string]string{"OWNERS": "approvers: [root]", "a/OWNERS": c.text})
			got := fmt.Sprint(tree.Change([]string{"a/main.go"}).approvers)
			if errs := faults(tree); len(errs) > 0 && got == "[]" {
				got = errs[0].Error()
			}
			if !strings.HasPrefix(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

// OWNERS_CHECKOUT names a working copy of a project that uses Prow, such as kubernetes/test-infra.
func TestCheckout(t *testing.T) {
	dir := os.Getenv("OWNERS_CHECKOUT")
	if dir == "" {
		t.Skip("OWNERS_CHECKOUT is not set")
	}
	checkout, contents := os.DirFS(dir), map[string][]byte{}
	var files []string
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ownersName || name == aliasesPath) {
			files = append(files, name)
			contents[name], err = fs.ReadFile(checkout, name)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	tree := Load(contents)
	for _, err := range faults(tree) {
		t.Error(err)
	}
	needs := tree.Needs(files, nil)
	for _, need := range needs {
		if len(need.Approvers) == 0 {
			t.Errorf("nobody can approve %v", need.Files)
		}
	}
	t.Logf("%d OWNERS files, %d broken; changing them all needs %d approvals", len(tree.files), len(faults(tree)), len(needs))
}

func FuzzLoad(f *testing.F) {
	for _, c := range spellings {
		if len(c.text) < 200 {
			f.Add(c.text, project[aliasesPath])
		}
	}
	f.Add(project["api/OWNERS"], "")
	f.Fuzz(func(t *testing.T, text, aliases string) {
		tree := load(map[string]string{"OWNERS": "approvers: [root]", "a/OWNERS": text, aliasesPath: aliases})
		for _, err := range faults(tree) {
			if err.Line < 1 || err.Cause == "" {
				t.Errorf("an error without line or cause: %v", err)
			}
		}
		checkAdvice(t, tree, []string{"a/x.go", "a/b/y.md", "z"})
	})
}

// faults lists the first fault of each broken file.
func faults(tree *Tree) (all []*Error) {
	if tree.brokenAliases != nil {
		all = append(all, tree.brokenAliases)
	}
	for _, f := range tree.files {
		if f.broken != nil {
			all = append(all, f.broken)
		}
	}
	return all
}
