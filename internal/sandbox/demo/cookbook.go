package demo

import (
	"fmt"
	"path"
	"regexp"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

const workflow = "ci.yml"

// cookbook is the repository's first commit.
func cookbook() actors.Files {
	files := frontPage("Recipes")
	files["stock.md"] = new("Simmer onions, carrots and celery for an hour.\n")
	files[config.Path] = new("workflows: [" + workflow + "]\napprovals: 1\n")
	files[".github/workflows/"+workflow] = new("on: [push, workflow_dispatch]\njobs:\n" +
		"  links: {runs-on: ubuntu-latest, steps: [{run: check-links}]}\n")
	return files
}

func page(name, text string) actors.Files { return actors.Files{name: new(text + "\n")} }

func frontPage(title string) actors.Files {
	return page("README.md", "# "+title+"\n\nStart with the [stock](stock.md).")
}

// change is a pull request to come.
type change struct {
	author, branch, title string
	files                 actors.Files
}

// unapproved is the branch that the reviewer asks to merge without approving it.
const unapproved = "tart"

var changes = []change{
	{"alice", "pancakes", "Add pancakes", page("pancakes.md", "Whisk flour, eggs and milk.")},
	{"carol", "soup", "Add tomato soup", page("soup.md", "Cook tomatoes in [stock](stock.md).")},
	{"dave", "risotto", "Add risotto", page("risotto.md", "Stir [stock](stok.md) into rice.")},
	{"erin", "flatbread", "Add flatbread", page("flatbread.md", "Knead flour with yoghurt.")},
	{"alice", "salad", "Add fennel salad", page("salad.md", "Shave fennel over oranges.")},
	{"dave", "title", "Rename the book", frontPage("Dinner")},
	{"carol", unapproved, "Add lemon tart", page("tart.md", "Bake lemon curd in pastry.")},
	{"erin", "dal", "Add dal", page("dal.md", "Boil lentils in [stock](stock.md).")},
}

var link = regexp.MustCompile(`\]\(([^)]+)\)`)

// checkLinks is the cookbook's test: every link on every page must lead to a file.
func checkLinks(s *actors.Stage, sha string) error {
	for _, name := range s.Paths(sha) {
		text, _ := s.Read(sha, name)
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, found := s.Read(sha, path.Join(path.Dir(name), match[1])); !found {
				return fmt.Errorf("%s has a dead link to %s", name, match[1])
			}
		}
	}
	return nil
}
