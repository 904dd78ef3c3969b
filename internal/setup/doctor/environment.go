package doctor

import (
	"slices"
	"strings"
)

// environment checks where the queue's secrets are kept.
func (e *exam) environment() {
	job, with := e.Runner.Job, e.Runner.With
	secret := func(k string) bool { return strings.Contains(with[k], "secrets.") && !ownToken.MatchString(with[k]) }
	hasSecret := slices.ContainsFunc([]string{"private-key", "signing-key", "token"}, secret)
	const (
		inReach = "A trial runs a pull request's workflows with the repository's secrets, " +
			"so they can read the queue's key."
		noPlan = " On the free plan, a private repository has no environment in which to keep it."
	)
	switch {
	case !hasSecret:
	case e.Remote != nil && e.Remote.FreePlan:
		e.warn(job.At(), inReach+noPlan).fix("Move to a paid plan, or do without a key, as in "+
			"%s#a-private-repository", guide)
		return
	case job.Environment() == "":
		e.warn(job.At(), inReach).fix("Move the secret to an environment whose deployment branches are limited to "+
			"`%s`, and name it in the job's `environment:`.", e.DefaultBranch)
	}
	if job.Deploys() && (e.Remote == nil || !e.Remote.Enterprise) {
		e.warn(job.At(), "Every run of the queue files a deployment to `%s`.", job.Environment()).
			fix("Write `environment: {name: %s, deployment: false}`.", job.Environment())
	}
}
