package scaffold_test

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

var recipeFile = regexp.MustCompile("(?s)```yaml\n# (\\.github/\\S+)\n(.*?)```")

func TestTheDocumentedRecipesPass(t *testing.T) {
	page := must[[]byte](t)(os.ReadFile("../../../docs/setup.md"))
	examined := 0
	for section := range strings.SplitSeq(string(page), "\n## ") {
		title, _, _ := strings.Cut(section, "\n")
		workflows, config := map[string]string{}, ""
		for _, file := range recipeFile.FindAllStringSubmatch(section, -1) {
			if path.Dir(file[1]) == actions.Folder {
				workflows[path.Base(file[1])] = file[2]
			} else {
				config = file[2]
			}
		}
		if len(workflows) == 0 {
			continue
		}
		checkout := checkoutOf(t, workflows)
		for name := range workflows {
			t.Run(title+"/"+name, func(t *testing.T) { lint(t, filepath.Join(checkout.Root, actions.Folder, name)) })
		}
		if checkout.Config = []byte(config); config != "" {
			examined++
			facts := must[*doctor.Facts](t)(doctor.Gather(t.Context(), doctor.Options{Checkout: checkout}))
			// The recipes that have a schedule of their own are those for a private repository.
			private := facts.Runner.Job.File.On(actions.Schedule)
			if private != (title == "A private repository" || title == "A company") {
				t.Errorf("%s: a schedule beside the commands is for private repositories alone", title)
			}
			facts.Remote = &doctor.Remote{Settings: github.Settings{Private: private}}
			facts.Bases[0].SeenOnPush = []string{"ci/jenkins"}
			if findings := doctor.Faults(doctor.Examine(facts)); len(findings) > 0 {
				t.Errorf("%s:\n%s", title, doctor.List(findings))
			}
		}
	}
	if examined < 4 {
		t.Errorf("found only %d recipes", examined)
	}
}
