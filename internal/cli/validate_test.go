package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/config"
)

func TestValidate(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir(".github", 0o777); err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{
		config.Path:    "method: squash\n",
		"typo.yml":     "\nmethd: squash\n",
		"template.yml": "commit-message: '{titel}'\n",
		"large.yml":    strings.Repeat("\n", config.MaxSize+1),
	} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]struct {
		code int
		text string
	}{
		"":             {exitOK, config.Path + " is valid\n"},
		"typo.yml":     {exitUsage, `typo.yml:2:1: unknown key "methd"; did you mean "method"?`},
		"template.yml": {exitUsage, `template.yml:1:17: commit-message: unknown placeholder "{titel}"`},
		"large.yml":    {exitUsage, "larger than 256 KiB"},
		"absent.yml":   {exitUsage, "absent.yml"},
		"a.yml b.yml":  {exitUsage, "at most 1"},
	} {
		var out strings.Builder
		root := newRootCommand()
		root.SetOut(&out)
		root.SetArgs(strings.Fields("validate " + args))
		err := root.Execute()
		if got := fmt.Sprint(out.String(), err); exitCode(err) != want.code || !strings.Contains(got, want.text) {
			t.Errorf("validate %s: exit %d with %q, want %v", args, exitCode(err), got, want)
		}
	}
}
