package queue

// The causes of a stall that the planner does not see.
const (
	CheckMissing   StallCause = "check-missing"   // a check that the base's rules require does not start on a trial
	CIRefused      StallCause = "ci-refused"      // GitHub will not start a workflow on a trial
	LandingBlocked StallCause = "landing-refused" // GitHub will not let a trial that passed land
	RunFailed      StallCause = "run-failed"      // this run could not serve the base
	NotRunning     StallCause = "not-running"     // there has long been work that no run has done
)

// Late lists the checks that the base's rules require, and that look as if they will never report on the trial.
func (t Trial) Late() (names []string) {
	for _, r := range t.Results {
		if r.Late {
			names = append(names, r.Name)
		}
	}
	return names
}
