package actions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Slim is GitHub's cheapest runner. It has no Go, and ends a job after SlimLimit.
const (
	Slim      = "ubuntu-slim"
	SlimLimit = 15 * time.Minute
)

// Runner is a job's `runs-on`.
type Runner struct {
	Group  string
	Labels []string
}

// Runner says where the job runs. It is empty for one that calls a workflow.
func (j *Job) Runner() Runner {
	on := cmp.Or(j.tree.RunsOn, &actionlint.Runner{})
	if on.LabelsExpr != nil {
		return Runner{text(on.Group), []string{on.LabelsExpr.Value}}
	}
	return Runner{text(on.Group), texts(on.Labels)}
}

func (r Runner) text() string { return strings.TrimSpace(r.Group + " " + strings.Join(r.Labels, " ")) }

// SelfHosted reports whether the runner is sure to be the repository's own, whose minutes GitHub does not bill.
func (r Runner) SelfHosted() bool { return queue.HasFold(r.Labels, "self-hosted") }

var (
	hostedLabel = regexp.MustCompile(`(?i)(^|['" ])(ubuntu|windows|macos)-(latest|slim|\d)`)
	otherSystem = words(`win(dows)?|mac(os)?`)
)

// hosted reports whether the job may run on one of GitHub's own runners.
func (j *Job) hosted() bool {
	r := j.Runner()
	source := r.text()
	if strings.Contains(source, "matrix.") {
		source += " " + strings.Join(j.matrix(), " ")
	}
	return !r.SelfHosted() && hostedLabel.MatchString(source)
}

// portable reports whether the runner would be the same for any other job, in any workflow.
func (r Runner) portable() bool {
	return r.text() != "" && !slices.ContainsFunc(references(r.text()), func(name string) bool {
		return !strings.HasPrefix(name, "vars.") && !strings.HasPrefix(name, "github.")
	})
}

// SmallRunner chooses a runner for a job of a few seconds. That is Slim, unless the server has none of GitHub's
// runners, the repository uses none, or the workflow keeps to self-hosted ones.
func (f *File) SmallRunner(enterprise bool) Runner {
	own := queue.Map(f.places(), func(p *place) *Job { return p.Job })
	all := slices.Clone(own)
	for _, other := range queue.Filter(f.set, func(other *File) bool { return !other.RunsQueue() }) {
		all = append(all, other.Jobs...)
	}
	evidence := all
	if slices.ContainsFunc(own, func(j *Job) bool { return j.Runner().SelfHosted() }) {
		evidence = own
	}
	runners := queue.Filter(queue.Map(all, (*Job).Runner), Runner.portable)
	switch {
	case !enterprise && (len(runners) == 0 || slices.ContainsFunc(evidence, (*Job).hosted)):
		return Runner{Labels: []string{Slim}}
	case len(runners) == 0:
		return Runner{Labels: []string{"self-hosted"}}
	}
	usable := func(r Runner) bool { return !otherSystem.MatchString(r.text()) }
	return runners[max(slices.IndexFunc(runners, usable), 0)]
}
