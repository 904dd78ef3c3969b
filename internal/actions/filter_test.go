package actions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
)

func TestMatches(t *testing.T) {
	for _, c := range []struct{ patterns, takes, leaves string }{
		{"*", "README.md .env", "docs/a.md"},
		{"*.jsx?", "a.js a.jsx", "a.jsxx a.j src/a.js"},
		{"**.js", "a.js src/app/a.js", "a.json A.JS"},
		{"docs/*", "docs/a", "docs/a/b docs"},
		{"docs/**", "docs/a docs/a/b docs/a\nb docs/\xff", "a/docs/b docs2/a"},
		{"docs/**/*.md", "docs/a.md docs/a/b/c.md", "docs/a.md\n docs.md"},
		{"**/docs/**", "docs/a a/b/docs/c", "mydocs/a"},
		{"a**/b", "a/b ax/y/b", "ab"},
		{"v[0-9]+/[CB]at", "v1/Cat v22/Bat", "v/Cat v1/Hat"},
		{`\[id\]/(a)/é.c\+\+`, "[id]/(a)/é.c++", "i/a/é.c"},
		{"*.md !README.md", "a.md", "README.md a.go"},
		{"*.md !README.md README*", "a.md README.md README.doc", "a.go"},
		{"!docs/**", "", "docs/a a.go"},
		// What cannot be understood takes everything, and excludes nothing.
		{"src/[ !a.md", "a.go", "a.md"},
		{"*.go ![z-a]", "a.go", "a.md z"},
		{"?a", "b", ""},
		{"**+", "b", ""},
		{"[!a]", "a b", ""},
		{"*.{js,ts}", "a.ts", ""},
		{"./src/**", "src/a", ""},
	} {
		for paths, want := range map[string]bool{c.takes: true, c.leaves: false} {
			for _, path := range strings.FieldsFunc(paths, func(r rune) bool { return r == ' ' }) {
				if got := actions.Matches(strings.Fields(c.patterns), []string{path}); got != want {
					t.Errorf("%s takes %q: %t", c.patterns, path, got)
				}
			}
		}
	}
}

func TestWhatAChangeStarts(t *testing.T) {
	for _, c := range []struct {
		on, paths                string
		applies, starts, follows bool
	}{
		{"push", "", true, true, true},
		{"workflow_dispatch", "a", true, false, true},
		{"{push: {paths: [web/**]}}", "api/a web/a", true, true, true},
		{"{push: {paths: [web/**]}}", "api/a", false, false, false},
		{"{push: {paths: [web/**]}}", "", false, false, false},
		{"{push: {paths: [web/**]}}", ".github/workflows/ci.yml", true, false, false},
		{"{push: {paths: [web/**]}}", ".github/workflows/ship.yml", true, false, false},
		{"{push: {paths: [web/**]}}", ".github/workflows/other.yml", false, false, false},
		{"{push: {paths: [web/**]}, pull_request: }", "api/a", true, false, false},
		{"{push: , pull_request: {paths: [web/**]}}", "api/a", false, true, true},
		{"{pull_request: {paths: [web/**]}, merge_group: }", "api/a", true, false, true},
		{"{push: {paths-ignore: [docs/**]}}", "docs/a docs/b", false, false, false},
		{"{push: {paths-ignore: [docs/**]}}", "docs/a a", true, true, true},
		{"{push: {paths-ignore: [docs/**, '!docs/*.go']}}", "docs/a.go", true, true, true},
		{"{push: {paths-ignore: ['[']}}", "a", true, true, true},
		{"{push: {paths-ignore: ['**', '![']}}", "a", true, true, true},
		{"{push: {branches: [next], paths: [web/**]}}", "web/a", true, false, false},
		{"{push: {tags: [v*], paths: [web/**]}}", "api/a", true, false, true},
		{"[", "a", true, false, true},
	} {
		f, paths := parse(c.on, "{a: {uses: ./.github/workflows/ship.yml}}"), strings.Fields(c.paths)
		applies, starts, follows := f.Applies(paths), f.StartsOnPush("main", paths), f.FollowsLanding("main", paths)
		if applies != c.applies || starts != c.starts || follows != c.follows {
			t.Errorf("%+v: applies %t, starts %t, follows %t", c, applies, starts, follows)
		}
	}
}

func BenchmarkMatches(b *testing.B) {
	var patterns, paths []string
	for i := range 20 {
		patterns = append(patterns, fmt.Sprintf("crates/c%d/**", i), fmt.Sprintf("**/*.x%d", i))
	}
	for i := range 100_000 {
		paths = append(paths, fmt.Sprintf("packages/p%d/src/deep/file%d.ts", i%300, i))
	}
	for b.Loop() {
		if actions.Matches(patterns, paths) {
			b.Fatal("a path matches")
		}
	}
}
