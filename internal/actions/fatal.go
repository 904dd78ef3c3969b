package actions

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Fatal reports whether the failure of a check is sure to fail its workflow's run. It is not if the check may come from
// a job that has continue-on-error or cannot be read, or if it may be no job at all: a step can add a check to a run.
func (s Set) Fatal(file, check string) bool {
	f := s.Find(file)
	if f == nil || f.Broken != "" {
		return false
	}
	jobs := queue.Filter(f.places(), func(p *place) bool { return p.callee() == nil && p.fit(check) > 0 })
	owns := func(p *place) bool { return p.spelledOut() && p.fills(check) }
	return slices.ContainsFunc(jobs, owns) && !slices.ContainsFunc(jobs, (*place).mayBeTolerated)
}

// fills reports whether a name that fits the job's title is the job's own. "Test ${{ matrix.os }}" also fits a report
// called "Test Results", so an expression must be seen to have given one of the matrix's values.
func (p *place) fills(check string) bool {
	return p.caller != nil || len(p.fixed) == 1 || slices.ContainsFunc(p.matrix(), func(value string) bool {
		return value != "" && strings.Contains(p.withoutFixed(check), value)
	})
}

func (j *Job) withoutFixed(check string) string {
	for _, part := range j.fixed {
		check = strings.Replace(check, strings.TrimSpace(part), "", 1)
	}
	return check
}

func (p *place) mayBeTolerated() bool {
	if p == nil {
		return false
	}
	unread := p.File.misread != 0 || p.tree.WorkflowCall != nil && p.callee() == nil
	return unread || p.Tolerated() || p.caller.mayBeTolerated()
}

// readTolerance takes any continue-on-error that is not spelled false for true. The parser reads True as false.
func readTolerance(job *actionlint.Job, source []byte) {
	if b := job.ContinueOnError; b != nil && !b.Value && b.Pos != nil {
		for range b.Pos.Line - 1 {
			_, source, _ = bytes.Cut(source, []byte("\n"))
		}
		rest := source[min(max(b.Pos.Col-1, 0), len(source)):]
		b.Value = !bytes.EqualFold(rest[:min(len(rest), len("false"))], []byte("false"))
	}
}
