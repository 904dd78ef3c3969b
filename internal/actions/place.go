package actions

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// place is a job as one run has it. A workflow that is called twice has each of its jobs in two places.
type place struct {
	*Job
	caller *place // nil in the workflow that was started
	// names matches the job's checks. Its groups are the callers' part and the job's own.
	names func() *regexp.Regexp
}

// callee is the workflow of this repository that the job calls, if any.
func (j *Job) callee() *File {
	if j.tree.WorkflowCall == nil {
		return nil
	}
	file, ok := localPath(text(j.tree.WorkflowCall.Uses))
	if !ok || path.Dir(file) != Folder {
		return nil
	}
	return j.File.set.Find(path.Base(file))
}

func (f *File) placesUnder(caller *place) (all []*place) {
	for _, j := range f.Jobs {
		p := &place{Job: j, caller: caller}
		p.names = sync.OnceValue(p.compileNames)
		all = append(all, p)
		if called := j.callee(); called != nil {
			all = append(all, called.placesUnder(p)...)
		}
	}
	return all
}

func (j *Job) hasMatrix() bool { return j.tree.Strategy != nil && j.tree.Strategy.Matrix != nil }

// ownNames is a pattern for the job's part of a check's name, whether it ran or was skipped.
func (j *Job) ownNames() string {
	// GitHub trims a name, so a space beside an expression that gave nothing may be gone.
	source := strings.Join(queue.Map(j.fixed, func(part string) string {
		return regexp.QuoteMeta(strings.TrimSpace(part))
	}), ".*")
	if j.hasMatrix() {
		source += `(?: \(.*?)?` // and cuts a long one short
	}
	return source
}

func (p *place) compileNames() *regexp.Regexp {
	var callers, called string
	for c := p.caller; c != nil; c = c.caller {
		callers = c.ownNames() + " / " + callers
	}
	if p.tree.WorkflowCall != nil {
		called = "(?: / .+)?"
	}
	return regexp.MustCompile("(?is)^(" + callers + ")(" + p.ownNames() + ")" + called + "$")
}

// fit says how well a check's name fits the job: by how much of it the titles spell out, or 0 for not at all.
func (p *place) fit(check string) int {
	if !p.names().MatchString(check) {
		return 0
	}
	fit, titles := 0, ""
	for c := p; c != nil; c = c.caller {
		fit, titles = fit+1+len(strings.Join(c.fixed, "")), " / "+c.Title()+titles
	}
	if strings.EqualFold(titles, " / "+check) {
		return len(check) + maxCalls + 1
	}
	return fit
}

// behind lists the jobs that a check's name fits best.
func (f *File) behind(check string) (found []*place) {
	best := 1
	for _, p := range f.places() {
		switch fit := p.fit(check); {
		case fit > best:
			best, found = fit, []*place{p}
		case fit == best:
			found = append(found, p)
		}
	}
	return found
}

// within reports whether the job is the other one, or part of what that calls.
func (p *place) within(other *place) bool { return p != nil && (p == other || p.caller.within(other)) }

// SameJob reports whether the check named other comes from the job that reported as skipped. A job with a matrix, or
// one that calls a workflow, reports only once when it is skipped, under its title as written.
func (f *File) SameJob(skipped, other string) bool {
	if strings.EqualFold(skipped, other) {
		return true
	}
	others := f.behind(other)
	return slices.ContainsFunc(f.behind(skipped), func(p *place) bool {
		parts := p.names().FindStringSubmatch(skipped)
		callers, own := parts[1], parts[2]
		// A name that has a matrix's values, or a called job's title, stands for that check alone.
		whole := callers+own == skipped && (len(p.fixed) > 1 || strings.EqualFold(own, p.Title()))
		return whole && strings.HasPrefix(strings.ToLower(other), strings.ToLower(callers)) &&
			slices.ContainsFunc(others, func(o *place) bool { return o.within(p) })
	})
}

// Named reports whether a list names the job with this ID, here or in a called workflow: by its ID, its title or one
// of its checks, or by the ID or title of a job that calls it. If jobs that can be skipped share the ID, it must name
// them all.
func (f *File) Named(jobID string, names []string) bool {
	if queue.HasFold(names, jobID) {
		return true
	}
	jobs := queue.Filter(f.places(), func(p *place) bool { return strings.EqualFold(p.ID, jobID) })
	if some := queue.Filter(jobs, (*place).conditional); len(some) > 0 {
		jobs = some
	}
	var behind []*place
	for _, name := range names {
		// A title that is all expressions would fit any name.
		behind = append(behind, queue.Filter(f.behind(name), (*place).spelledOut)...)
	}
	return len(jobs) > 0 && !slices.ContainsFunc(jobs, func(p *place) bool {
		return !p.titledIn(names) && !slices.ContainsFunc(behind, func(other *place) bool { return other.within(p) })
	})
}

func (p *place) conditional() bool {
	return p.tree.If != nil || len(p.tree.Needs) > 0 ||
		slices.ContainsFunc(p.script, func(s step) bool { return s.condition != "" })
}

func (p *place) titledIn(names []string) bool {
	return p != nil && (queue.HasFold(names, p.ID) || queue.HasFold(names, p.Title()) || p.caller.titledIn(names))
}

func (p *place) spelledOut() bool {
	return p != nil && (p.hasWords() || p.caller.spelledOut())
}
