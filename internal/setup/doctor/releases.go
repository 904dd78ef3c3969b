package doctor

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

var releaseName = regexp.MustCompile(`(?i)(release|stable|maint\w*|lts|support)[-/].|(^|[-/_])v?\d+\.(\d|x)|^v\d+$`)

// releaseBranches names the branches that CI is set up for, and that the queue does not serve.
func (b *baseExam) releaseBranches() {
	if b.Remote == nil || b.Branch != b.DefaultBranch {
		return
	}
	var unserved []queue.Branch
	var globs []string
	takesPulls := false
	for _, branch := range b.Remote.Branches {
		if branch == b.Branch || b.Config.Serves(branch) || strings.HasPrefix(string(branch), stored.BranchPrefix) {
			continue
		}
		glob := b.globFor(actions.PullRequest, branch)
		takesPulls = takesPulls || glob != ""
		if glob == "" && releaseName.MatchString(string(branch)) {
			glob = b.globFor(actions.Push, branch)
		}
		if glob != "" {
			unserved, globs = append(unserved, branch), append(globs, strconv.Quote(glob))
		}
	}
	cause := "CI is also set up for branches that the queue does not serve: " + listed(unserved) + "."
	fix := fmt.Sprintf("To serve them, add `branches: [%s]`, or only those still in use. A trial runs the workflows "+
		"of its own base, so run the doctor again then.", strings.Join(queue.Unique(globs), ", "))
	if takesPulls && len(b.Config.Globs()) == 0 { // whoever lists some has chosen
		b.warn(b.ConfigName, "%s", cause).fix("%s", fix)
	} else if len(unserved) > 0 {
		b.note(b.ConfigName, "%s %s", cause, fix)
	}
}

// globFor turns the filter by which a required workflow singles out a branch into a glob for the config. Globs cannot
// repeat a character, so it may take more.
func (b *baseExam) globFor(event actions.Event, branch queue.Branch) string {
	for _, f := range b.required {
		switch pattern := f.NamesBranch(event, branch); {
		case strings.Trim(pattern, "*/") == "":
		case strings.ContainsAny(pattern, "?{"):
			return string(branch)
		default:
			return strings.ReplaceAll(pattern, "+", "*")
		}
	}
	return ""
}
