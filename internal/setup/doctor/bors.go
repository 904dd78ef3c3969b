package doctor

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/github"
)

// What bors-ng calls its status, and the branches that it has CI build.
const (
	borsName    = "bors"
	borsStaging = "staging"
	borsTrying  = "trying"
)

// borsStatus finds rules that still want bors's status. The base's commits carry it, so it looks like a check that reports.
func (b *baseExam) borsStatus() {
	isBors := func(check github.RequiredCheck) bool { return strings.EqualFold(check.Context, borsName) }
	for _, p := range b.Protections {
		if slices.ContainsFunc(p.Rules, func(r github.Rule) bool { return slices.ContainsFunc(r.Parameters.Checks, isBors) }) {
			b.problem(describe(p), "It requires the status `bors`, which nothing reports once bors is turned off.", "Require `submit-queue` in its place.")
		}
	}
}

// testsForBors reports whether a job tests bors's batches. A branch named staging is as often for a deploy, so the
// workflow must also name trying.
func (b *baseExam) testsForBors(job *actions.Job) bool {
	f, staging := job.File, b.on(actions.Push, borsStaging)
	named := strings.Contains(job.Condition(), borsTrying) ||
		f.Starts(b.on(actions.Push, borsTrying)) > actions.No && f.Starts(b.on(actions.Push, "any-other")) == actions.No
	return named && f.Runs(staging)[job] > actions.No && job.Publishes(staging).Sure == actions.No
}
