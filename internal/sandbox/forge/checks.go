package forge

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Status is a commit status.
type Status struct {
	ID          int64     `json:"-"`
	SHA         string    `json:"-"`
	Creator     *User     `json:"-"`
	Created     time.Time `json:"-"`
	State       string    `json:"state"`
	Context     string    `json:"context"`
	Description string    `json:"description"`
	TargetURL   string    `json:"target_url"`
	misses      int       // how often branch rules have refused its commit
}

func (s *Status) sameContext(other *Status) bool { return strings.EqualFold(s.Context, other.Context) }

// Progress is how far a check run or a suite has come.
type Progress struct {
	Status     string `json:"status"`
	Conclusion string `json:"conclusion,omitempty"`
}

var queued, cancelled = Progress{Status: "queued"}, Progress{"completed", "cancelled"}

// Done reports whether it has completed.
func (p Progress) Done() bool { return p.Status == "completed" }

// Passed reports whether branch rules take it as passing.
func (p Progress) Passed() bool {
	return p.Conclusion == "success" || p.Conclusion == "neutral" || p.Conclusion == "skipped"
}

// normal fills in what a conclusion implies, and refuses unknown words.
func (p Progress) normal(moreConclusions ...string) (Progress, error) {
	statuses := []string{"queued", "in_progress", "completed", "waiting", "requested", "pending"}
	conclusions := []string{"success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"}
	if p.Conclusion != "" {
		p.Status = "completed"
	}
	p.Status = cmp.Or(p.Status, "queued")
	switch {
	case !slices.Contains(statuses, p.Status):
		return p, Invalid("CheckRun", "status", "invalid")
	case p.Done() && !slices.Contains(append(conclusions, moreConclusions...), p.Conclusion):
		return p, Invalid("CheckRun", "conclusion", "invalid")
	}
	return p, nil
}

// Suite holds one app's check runs on a commit, or the jobs of one workflow run.
type Suite struct {
	Progress
	ID               int64
	SHA, Branch      string
	App              *User
	Run              *Run
	Checks           []*CheckRun
	Created, Updated time.Time
}

// Latest leaves out the check runs that a namesake in this suite has replaced.
func (s *Suite) Latest() []*CheckRun {
	return newest(s.Checks, func(a, b *CheckRun) bool { return a.Name == b.Name })
}

// CheckRun is a check run, which in a workflow run's suite is a job.
type CheckRun struct {
	Progress
	ID                           int64
	Suite                        *Suite
	Name, DetailsURL, ExternalID string
	Title, Summary, Log          string
	Steps                        []Step
	Annotations                  []Annotation
	Created, Started, Completed  time.Time
}

// Annotation is what a check run says of one place in a file.
type Annotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Level     string `json:"annotation_level"`
	Title     string `json:"title"`
	Message   string `json:"message"`
}

// AddStatus posts a status.
func (w *World) AddStatus(by *User, s *Status) error {
	s.Context = cmp.Or(s.Context, "default")
	switch {
	case !slices.Contains([]string{"error", "failure", "pending", "success"}, s.State):
		return Invalid("Status", "state", "state is not included in the list")
	case utf8.RuneCountInString(s.Description) > 140:
		return Invalid("Status", "description", "description is too long (maximum is 140 characters)")
	case strings.ContainsFunc(s.Description+s.Context, func(r rune) bool { return r > 0xFFFF }):
		return Invalid("Status", "description", "description doesn't accept 4-byte Unicode")
	case s.TargetURL != "" && !strings.HasPrefix(s.TargetURL, "http://") && !strings.HasPrefix(s.TargetURL, "https://"):
		return Invalid("Status", "target_url", "target_url must use http(s) scheme")
	case w.Quirks.LongestTargetURL > 0 && len(s.TargetURL) > w.Quirks.LongestTargetURL:
		return Invalid("Status", "target_url", "target_url is too long (maximum is %d characters)",
			w.Quirks.LongestTargetURL)
	case len(Filter(w.Statuses[s.SHA], s.sameContext)) >= 1000:
		return Invalid("Status", "", "This SHA and context has reached the maximum number of statuses.")
	}
	s.ID, s.Creator, s.Created = w.largeID(), by, w.Now()
	w.Statuses[s.SHA] = append(w.Statuses[s.SHA], s)
	w.record(by, Event{Kind: "status", ID: s.ID, SHA: s.SHA, Name: s.Context, State: s.State, Body: s.Description})
	return nil
}

// LatestStatuses has the newest status of each context.
func (w *World) LatestStatuses(sha string) []*Status {
	return newest(w.Statuses[sha], (*Status).sameContext)
}

// Combined sums up statuses and check runs. With none at all it is "pending".
func Combined(statuses []*Status, checks []*CheckRun) string {
	states := setOf(Map(statuses, func(s *Status) string { return s.State }))
	pending := func(c *CheckRun) bool { return !c.Done() }
	failed := func(c *CheckRun) bool { return c.Done() && !c.Passed() }
	switch {
	case states["failure"] || states["error"] || slices.ContainsFunc(checks, failed):
		return "failure"
	case states["pending"] || len(statuses)+len(checks) == 0 || slices.ContainsFunc(checks, pending):
		return "pending"
	}
	return "success"
}

// countedSuites leaves out the suites of dispatched runs, unless they count.
func (w *World) countedSuites(sha string, dispatchedCount bool) []*Suite {
	return Filter(w.Suites[sha], func(s *Suite) bool {
		return s.Run == nil || s.Run.Event != "workflow_dispatch" || dispatchedCount
	})
}

// LatestChecks joins the latest check runs of some suites.
func LatestChecks(suites []*Suite) []*CheckRun { return slices.Concat(Map(suites, (*Suite).Latest)...) }

// Rollup has the statuses and check runs that GitHub shows beside a commit.
func (w *World) Rollup(sha string) ([]*Status, []*CheckRun) {
	return w.LatestStatuses(sha), LatestChecks(w.countedSuites(sha, w.Quirks.DispatchedChecksInRollup))
}

func (w *World) newSuite(app *User, sha, branch string) *Suite {
	s := &Suite{Progress: queued, ID: w.largeID(), SHA: sha, Branch: branch, App: app, Created: w.Now()}
	s.Updated = s.Created
	w.Suites[sha] = append(w.Suites[sha], s)
	return s
}

func (w *World) newCheck(s *Suite, name string) *CheckRun {
	c := &CheckRun{ID: w.largeID(), Suite: s, Name: name, Created: w.Now(), Started: w.Now()}
	s.Checks, w.CheckRuns[c.ID] = append(s.Checks, c), c
	return c
}

// AddCheckRun creates a check run in the app's suite for a commit.
func (w *World) AddCheckRun(app *User, sha, name string, p Progress) (*CheckRun, error) {
	p, err := p.normal()
	if err != nil {
		return nil, err
	}
	suite := Find(w.Suites[sha], func(s *Suite) bool { return s.App == app && s.Run == nil })
	if suite == nil {
		suite = w.newSuite(app, sha, "")
	}
	c := w.newCheck(suite, name)
	w.progress(c, p)
	return c, nil
}

// SetProgress moves a check run on.
func (w *World) SetProgress(c *CheckRun, p Progress) error {
	p, err := p.normal()
	if err == nil {
		w.progress(c, p)
	}
	return err
}

func (w *World) progress(c *CheckRun, p Progress) {
	if c.Progress == p {
		return
	}
	s := c.Suite
	if c.Progress, c.Completed, s.Updated = p, (time.Time{}), w.Now(); p.Done() {
		c.Completed = w.Now()
	}
	w.record(s.App, Event{Kind: "check_run", ID: c.ID, SHA: s.SHA, Name: c.Name, State: cmp.Or(p.Conclusion, p.Status)})
	if s.Run != nil {
		return
	}
	s.Progress = Progress{"completed", "success"}
	for _, c := range s.Latest() {
		if !c.Done() {
			s.Progress = Progress{Status: "in_progress"}
			return
		}
		if !c.Passed() {
			s.Conclusion = c.Conclusion
		}
	}
}

// CheckURL is the web address of a check run.
func (w *World) CheckURL(c *CheckRun) string {
	if c.Suite.Run != nil {
		return c.DetailsURL
	}
	return w.URL("/runs/%d", c.ID)
}
