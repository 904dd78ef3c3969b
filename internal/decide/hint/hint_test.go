package hint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/decide/hint"
	"github.com/submitqueue/submit-queue/internal/queue"
)

var members = []hint.Member{
	{Pull: 1, Paths: []string{"pkg/auth/token.go", "pkg/auth/token_test.go"}},
	{Pull: 2, Paths: []string{"pkg/auth/login.go", "pkg/store/util_test.go"}},
	{Pull: 3, Paths: []string{"web/src/app.ts", "cmd/util_test.go"}},
	{Pull: 4, Paths: []string{"README.md", "testing.go", ".github/workflows/ci.yml"}},
	{Pull: 5, Paths: []string{"go.mod", "crates/parse/src/lib.rs", "tools/@bob/x.py", "pkg/codec/testdata/a.json"}},
}

var logs = map[string]struct{ log, want string }{
	"nothing":               {"", "[] "},
	"no path":               {"Error: it broke. Try again/later.", "[] "},
	"a compiler's error":    {"# example.com/shop/pkg/auth\npkg/auth/token.go:12:3: undefined: x", "[#1] pkg/auth/token.go"},
	"times and colours":     {"2026-03-01T12:00:00.1234567Z \x1b[31mweb/src/\x1b[1mapp.ts\x1b[0m:3", "[#3] web/src/app.ts"},
	"a runner's path":       {"\t/home/runner/work/shop/shop/pkg/auth/login.go:40 +0x1d", "[#2] pkg/auth/login.go"},
	"a container's path":    {"at f (/app/web/src/app.ts:3:9)", "[#3] web/src/app.ts"},
	"a Windows path":        {`D:\a\shop\shop\web\src\app.ts(3,9): error TS2304`, "[#3] web/src/app.ts"},
	"from a subfolder":      {" --> src/lib.rs:7:5", "[#5] crates/parse/src/lib.rs"},
	"a failed package":      {"FAIL\tgithub.com/acme/shop/v2/pkg/auth\t0.1s", "[#1 #2] pkg/auth"},
	"a module of any name":  {"FAIL\tshop/pkg/store\t0.1s", "[#2] pkg/store"},
	"the root package":      {"FAIL\tgithub.com/acme/shop\t0.1s", "[#4] "},
	"a file beside it":      {"pkg/store/disk.go:1: wrong", "[#2] pkg/store"},
	"a file further down":   {"FAIL\tgithub.com/acme/shop/pkg/codec\t0.1s", "[#5] pkg/codec"},
	"a bare name":           {"    util_test.go:12: got 1", "[#2 #3] "},
	"one with its package":  {"    util_test.go:12: got 1\nFAIL\nFAIL\tgithub.com/acme/shop/cmd\t0.1s", "[#3] cmd/util_test.go"},
	"a namesake elsewhere":  {"    token_test.go:12: got 1\nFAIL\tgithub.com/acme/shop/other\t0.1s", "[] "},
	"packages that passed":  {"ok  \tgithub.com/acme/shop/pkg/auth\t(cached)\n?   \tgithub.com/acme/shop/cmd\t[no test files]", "[] "},
	"a passed test's notes": {"=== RUN   TestA\n    token_test.go:5: hi\nPASS\nok  \tgithub.com/acme/shop/pkg/auth\t0.1s", "[] "},
	"an error before an ok": {"pkg/auth/login.go:1:1: bad\nok  \tgithub.com/acme/shop/cmd\t0.1s", "[#2] pkg/auth/login.go"},
	"other passes":          {"PASS web/src/app.ts\ntools/@bob/x.py ..s. [ 40%]\n   Compiling p (/w/crates/parse)", "[] "},
	"the toolchain":         {"\t/opt/hostedtoolcache/go/1.26/x64/src/testing/testing.go:1 +0x1", "[] "},
	"a link":                {"See https://github.com/acme/shop/blob/main/pkg/auth/token.go", "[] "},
	"an unsafe name":        {`File "tools/@bob/x.py", line 3`, "[#5] "},
	"only the failed step": {"##[group]Run a\n##[endgroup]\npkg/auth/token.go\n##[group]Run lint README.md\nlint README.md\n" +
		"##[endgroup]\n##[error]web/src/app.ts:1\n##[error]Process completed with exit code 1.\nsaving go.mod", "[#3] web/src/app.ts"},
	"only the end": {"pkg/auth/token.go:1\n" + strings.Repeat("more\n", 2000), "[] "},
}

func show(h queue.Hint) string { return fmt.Sprint(h.Pulls, " ", h.Path) }

func TestLogs(t *testing.T) {
	for name, c := range logs {
		if got := show(hint.Find(hint.Failure{Repository: "acme/shop", Logs: []string{c.log}}, members)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnnotations(t *testing.T) {
	for a, want := range map[queue.Annotation]string{
		{Path: "README.md"}:       "[#4] README.md",
		{Path: "pkg/auth/new.go"}: "[#1 #2] pkg/auth",
		{Path: "util_test.go"}:    "[#4] ",
		{Path: ".github", Message: "Process completed with exit code 1."}: "[] ",
		{Path: ".github", Message: "web/src/app.ts is not formatted"}:     "[#3] web/src/app.ts",
	} {
		if got := show(hint.Find(hint.Failure{Annotations: []queue.Annotation{a}}, members)); got != want {
			t.Errorf("%+v: got %q, want %q", a, got, want)
		}
	}
}

// A hint names only a path that all of its members change, and that is safe in a commit's message.
func FuzzFind(f *testing.F) {
	for _, c := range logs {
		f.Add(c.log[:min(len(c.log), 500)], "pkg/auth", "a b/#1.go")
	}
	f.Fuzz(func(t *testing.T, log, annotated, changed string) {
		all := append(slices.Clone(members), hint.Member{Pull: 6, Paths: []string{changed}})
		h := hint.Find(hint.Failure{Repository: "acme/shop", Logs: []string{log},
			Annotations: []queue.Annotation{{Path: annotated, Message: log}}}, all)
		if strings.ContainsAny(h.Path, " \r\n\x00\x1b#@`[:<") || len(h.Path) > 80 || len(h.Pulls) == 0 && h.Path != "" {
			t.Fatalf("the path is %q, for %v", h.Path, h.Pulls)
		}
		for i, n := range h.Pulls {
			under := func(p string) bool { return strings.Contains(p, strings.TrimSuffix(h.Path, "/")) }
			if i > 0 && n <= h.Pulls[i-1] || n < 6 && !slices.ContainsFunc(all[n-1].Paths, under) {
				t.Fatalf("it points at %v for %q", h.Pulls, h.Path)
			}
		}
	})
}
