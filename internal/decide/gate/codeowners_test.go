package gate

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ownersOf gives each group of owners that must approve some files.
func ownersOf(file CodeOwners, files ...string) string {
	groups := queue.Map(file.Of(files), func(o queue.Ownership) string { return strings.Trim(fmt.Sprint(o.Owners), "[]") })
	return strings.Join(groups, "; ")
}

func TestThePatternsOfCodeOwners(t *testing.T) {
	for _, c := range []struct{ pattern, owned, free string }{
		{"*", "a,.env,a/b/c", ""},
		{"**", "a,a/b", ""},
		{"/*", "a", "a/b"},
		{"/", "", "a,a/b"},
		{"*.js", "a.js,x/.a.js,a.js/b", "a.json,A.JS"},
		{"apps/", "apps/a,x/apps/a/b", "apps,myapps/a"},
		{"/docs", "docs,docs/a/b", "x/docs/a,Docs/a"},
		{"build/logs/", "build/logs/a/b", "x/build/logs/a"},
		{"docs/*", "docs/a.md", "docs/x/a.md,x/docs/a.md"},
		{"docs/*/", "docs/x/a,docs/x/y/a", "docs/a"},
		{"docs/**", "docs/a,docs/x/a", "docs"},
		{"**/logs", "logs/a,x/y/logs/a/b,x/logs", "catalogs/a"},
		{"a/**/b", "a/b,a/x/y/b/c", "a/xb"},
		{"v?", "v1,x/v2/a", "v,v10"},
		{`my\ notes/`, "my notes/a", "my/a"},
		{"c#/", "c#/a", "c/a"},
		{`/app/\[id\]/`, "app/[id]/a", "app/i/a"},
		{"/app/[id]/", "app/[id]/a", "app/i/a"},
		{"*.{js,ts}", "", "a.js"},
		{"!a", "!a", "a,b"},
		{"/größe/", "größe/a", "grosse/a"},
	} {
		file := ReadCodeOwners(c.pattern+" @ann", queue.CodeOwnersFaults{})
		for want, paths := range map[string]string{"@ann": c.owned, "": c.free} {
			for path := range strings.FieldsFuncSeq(paths, func(r rune) bool { return r == ',' }) {
				if got := ownersOf(file, path); got != want {
					t.Errorf("under %s, %s is owned by %q", c.pattern, path, got)
				}
			}
		}
	}
}

func TestWhichLineOfCodeOwnersCounts(t *testing.T) {
	type faults = queue.CodeOwnersFaults
	gone := faults{Owners: []queue.CodeOwner{"@GONE", "@org/readers"}}
	for _, c := range []struct {
		claim, last string // after "* @ann"
		faults      faults
		want        string
	}{
		{"the last that matches", "db/ @bob @org/dba c@example.com", faults{}, "@bob @org/dba c@example.com"},
		{"not one that does not", "web/ @bob", faults{}, "@ann"},
		{"one with no owner frees its files", "db/ # anyone", faults{}, ""},
		{"a comment is nothing", "  # db/ @bob", faults{}, "@ann"},
		{"nor is one after the owners", "db/ @bob#or @carol", faults{}, "@bob"},
		{"an owner who cannot write is none", "db/ @gone @org/readers @bob", gone, "@bob"},
		{"a line with only those frees nothing", "db/ @gone", gone, "@ann"},
		{"a line that GitHub skips is skipped", "db/ @bob carol", faults{Lines: []string{"db/ @bob carol\r\n"}}, "@ann"},
		{"one that only looks invalid binds beside the last", "db/ @bob carol", faults{}, "@bob; @ann"},
		{"and frees nothing", "db/***", faults{}, "@ann"},
		{"nor does a negation", "!db/", faults{}, "@ann"},
	} {
		if got := ownersOf(ReadCodeOwners("* @ann\n"+c.last, c.faults), "db/a"); got != c.want {
			t.Errorf("%s: got %q", c.claim, got)
		}
	}
}

func TestWhichFileOfCodeOwnersCounts(t *testing.T) {
	const plain = "* @ann\n# The rest\n/db/ @bob\n/web/ @ann\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	type files = map[string]string
	for _, c := range []struct {
		claim string
		files files
		want  string
	}{
		{"none", nil, ""},
		{"the one in docs", files{"docs/CODEOWNERS": plain}, "@ann; @bob"},
		{"the root's before that", files{"CODEOWNERS": "* @root", "docs/CODEOWNERS": plain}, "@root"},
		{"the one in .github first, even empty", files{".github/CODEOWNERS": "", "CODEOWNERS": plain}, ""},
		{"one of under 3 MB", files{"CODEOWNERS": plain + strings.Repeat("#", 3_100_000)}, "@ann; @bob"},
		{"none that is larger", files{"CODEOWNERS": plain + strings.Repeat("#", 3<<20), "docs/CODEOWNERS": plain}, ""},
		{"from Windows", files{"CODEOWNERS": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n")}, "@ann; @bob"},
		{"in UTF-16", files{"CODEOWNERS": wide}, "@ann; @bob"},
		{"with a comment in Latin-1", files{"CODEOWNERS": "# Gr\xf6\xdfe\n" + plain}, "@ann; @bob"},
		{"with odd spaces", files{"CODEOWNERS": "\n  *\t@ann \n\n\t/db/    @bob"}, "@ann; @bob"},
	} {
		texts := map[string][]byte{}
		for path, text := range c.files {
			texts[path] = []byte(text)
		}
		file := ReadCodeOwners(CodeOwnersText(texts), queue.CodeOwnersFaults{})
		if got := ownersOf(file, "a", "db/a", "db/b", "web/a"); got != c.want {
			t.Errorf("%s: got %q", c.claim, got)
		}
	}
}
