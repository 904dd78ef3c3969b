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

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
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
	{"merge key", "x: &x {approvers: [ann]}\n<<: *x", "[ann root]"},
	{"merged filters", "x: &x {approvers: [ann]}\ny: &y {approvers: [bob]}\nfilters:\n  go: {<<: [*x, *y]}",
		"[ann root]"},
	{"merged and replaced", "x: &x {approvers: [ann]}\n<<: *x\napprovers: [bob]", "[bob root]"},
	{"merged into itself", "&x {approvers: [ann], <<: *x}", "a/OWNERS:1: more than 20000 entries"},
	{"a list as a key", "[a]: b", "a/OWNERS:1: expected a plain key"},
	{"repeated", "approvers: [ann]\napprovers: [bob]", "[bob root]"},
	{"no login", "approvers:\n- ann\n- Bob Smith\n- cat@example.com", "[ann root]"},
	{"twice", "approvers: [ann]\nAPPROVERS: [bob]", `a/OWNERS:2: "approvers" is already given on line 1`},
	{"two documents", "approvers: [ann]\n---\napprovers: [bob]", "[ann root]"},
	{"stray option", "no_parent_owners: true", "a/OWNERS:1: no_parent_owners belongs under options"},
	{"misspelt option", "options:\n  no_parent_owner: true", "a/OWNERS:2: unknown option"},
	{"not a boolean", "options:\n  no_parent_owners: maybe", "a/OWNERS:2: expected true or false"},
	{"glob", "filters:\n  '*.go': {approvers: [ann]}", "a/OWNERS:2: the filter is not a regular expression"},
	{"both forms", "approvers: [ann]\nfilters:\n  go: {approvers: [bob]}", "[ann root]"},
	{"long filter", "filters:\n  " + strings.Repeat("x", MaxFilterLength+1) + ": {}", "a/OWNERS:2: the filter is longer"},
	{"many filters", "filters:\n" + numbered("  x%d: {}\n", MaxFilters+1), "a/OWNERS:202: more than 200 filters"},
	{"large", strings.Repeat("#", MaxFileSize+1), "a/OWNERS:1: the file is larger than 256 KiB"},
	{"expansion", "x: &x [" + strings.Repeat("a,", 500) + "]\nfilters:\n" + numbered("  x%d: {approvers: *x}\n", 50),
		"a/OWNERS:1: more than 20000 entries"},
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

func TestAliasSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"aliases:\n  my leads: [Ann]":                    "[ann root]",
		"aliases:\n  my leads: {}":                       "[root]",
		"aliases:\n  my leads:":                          "[root]",
		"aliases: {my leads: {ann, bob}}":                "[ann bob root]",
		"aliases:\n  my leads: [ann]\n  my leads: [bob]": "[bob root]",
		"x: &x {my leads: [ann]}\naliases: {<<: *x}":     "[ann root]",
		"aliases:\n  a: [ann]\n  A: [bob]":               `OWNERS_ALIASES:3: the alias "a" is given twice`,
		"aliases:\n  a: [[ann]]":                         "OWNERS_ALIASES:2: expected a name",
		"my leads: [ann]":                                "OWNERS_ALIASES:1: the key aliases is missing",
		"aliases: {}\n---\naliases: {my leads: [ann]}":   "OWNERS_ALIASES:3: a second YAML document",
	} {
		tree := load(map[string]string{"OWNERS": "approvers: [root, my leads]", AliasesPath: text})
		got := fmt.Sprint(tree.Change([]string{"main.go"}).approvers)
		if tree.brokenAliases != nil {
			got = tree.brokenAliases.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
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
		if err == nil && (entry.Name() == FileName || name == AliasesPath) {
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
	needs := tree.Change(files).Needs(nil)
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
			f.Add(c.text, project[AliasesPath])
		}
	}
	f.Add(project["api/OWNERS"], "")
	f.Fuzz(func(t *testing.T, text, aliases string) {
		tree := load(map[string]string{"OWNERS": "approvers: [root]", "a/OWNERS": text, AliasesPath: aliases})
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
