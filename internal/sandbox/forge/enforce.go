package forge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// judgeWorkflows lets a token without the workflows permission push only workflow files that some branch already has.
func (w *World) judgeWorkflows(t *Token, u Update) *PushRejected {
	if !searchedForWorkflows(t, u) {
		return nil
	}
	for _, c := range w.Git.Touched(u.Old, u.New, workflowFolder) {
		holds := func(r Ref) bool { return w.Git.Lookup(r.SHA, c.Path).SHA == c.New }
		if c.New == "" || holds(Ref{SHA: w.DefaultTip()}) || slices.ContainsFunc(w.Refs(w.Main, Heads), holds) {
			continue
		}
		who, lacking := "GitHub App", "`workflows` permission"
		if !t.Bot() {
			who, lacking = "Personal Access Token", "`workflow` scope"
		}
		const format = "refusing to allow a %s to create or update workflow `%s` without %s"
		return &PushRejected{Reason: fmt.Sprintf(format, who, c.Path, lacking), Status: 403}
	}
	return nil
}

func (w *World) judgeRules(t *Token, u Update) *PushRejected {
	branch := strings.TrimPrefix(u.Ref, Heads)
	violations := func(p Policy) []string { return w.pushViolations(p, branch, u) }
	broken, classic := firstBroken(w.policies(branch, t.User, false), violations)
	if broken == nil {
		return nil
	}
	w.missStatuses(u.New)
	r := &PushRejected{Status: 422, Reason: "push declined due to repository rule violations", Violations: broken}
	r.Remote = []string{
		"error: GH013: Repository rule violations found for " + u.Ref + ".",
		"Review all repository rules at " + w.URL("/rules?ref=%s", strings.ReplaceAll(u.Ref, "/", "%2F")),
	}
	if classic {
		r.Reason = "protected branch hook declined"
		r.Remote = []string{"error: GH006: Protected branch update failed for " + u.Ref + "."}
	}
	for _, violation := range broken {
		r.Remote = append(r.Remote, "", "- "+violation)
	}
	return r
}

// firstBroken returns the violations of all rulesets or, if they have none, those of classic protection.
func firstBroken(policies []Policy, violations func(Policy) []string) (broken []string, classic bool) {
	for _, p := range policies {
		if p.classic && broken == nil {
			return violations(p), true
		}
		if !p.classic {
			isNew := func(v string) bool { return !slices.Contains(broken, v) }
			broken = append(broken, Filter(violations(p), isNew)...)
		}
	}
	return broken, false
}

// Violated is the REST API's answer to a change that rulesets forbid.
func Violated(status int, violations []string) error {
	return Refuse(status, "Repository rule violations found\n\n%s\n\n", strings.Join(violations, "\n\n"))
}

type findings []string

func (f *findings) add(found bool, format string, args ...any) {
	if found {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

func (w *World) pushViolations(p Policy, branch string, u Update) []string {
	var f findings
	if u.New == gitstore.Zero {
		f.add(p.Has["deletion"], "Cannot delete this branch")
		return f
	}
	created := u.Old == gitstore.Zero
	added := w.Git.Range(u.New, u.Old)
	if created {
		added = w.Git.Range(u.New, w.DefaultTip())
		f.add(p.Has["creation"], "Cannot create ref due to creations being restricted.")
	} else {
		f.add(p.Has["non_fast_forward"] && !w.Git.Contains(u.New, u.Old), "Cannot force-push to this branch")
		f = append(f, p.restricted()...)
		f.add(p.Has["pull_request"] && !w.throughPulls(p, branch, u, added),
			"Changes must be made through a pull request.")
		f.add(p.Has["merge_queue"], "Changes must be made through the merge queue")
	}
	f = append(f, w.historyViolations(p, added)...)
	if !created || !p.FreeCreation {
		f = append(f, w.checkViolations(p, u.New, w.Quirks.DispatchedChecksCount)...)
	}
	return f
}

func (p Policy) restricted() findings {
	var f findings
	f.add(p.Has["update"] && p.classic, "You're not authorized to push to this branch.")
	f.add(p.Has["update"] && !p.classic, "Cannot update this protected ref.")
	return f
}

func (w *World) historyViolations(p Policy, added []string) findings {
	var f findings
	merges, unsigned := false, false
	for _, c := range Map(added, w.Git.Commit) {
		merges, unsigned = merges || len(c.Parents) > 1, unsigned || !Verified(c)
	}
	f.add(p.Has["required_linear_history"] && merges, "This branch must not contain merge commits.")
	f.add(p.Has["required_signatures"] && unsigned, "Commits must have verified signatures.")
	return f
}

// throughPulls reports whether a direct push counts as merging approved pull requests.
func (w *World) throughPulls(p Policy, branch string, u Update, added []string) bool {
	arriving, covered := setOf(added), map[string]bool{}
	for _, pull := range w.pullsInto(branch) {
		if !arriving[pull.HeadSHA] || pull.Draft || len(w.reviewViolations(p, pull)) > 0 {
			continue
		}
		if pull.HeadSHA == u.New {
			return true
		}
		maps.Copy(covered, setOf(w.Git.Range(pull.HeadSHA, u.Old)))
	}
	return w.Quirks.BatchPassesPullRequestRule && !slices.ContainsFunc(added, func(sha string) bool {
		parents := w.Git.Commit(sha).Parents
		return !covered[sha] && (len(parents) != 2 || !covered[parents[1]])
	})
}

func (w *World) checkViolations(p Policy, sha string, dispatchedCount bool) findings {
	// Only the newest suite of each workflow counts.
	suites := newest(w.countedSuites(sha, dispatchedCount), func(a, b *Suite) bool {
		return a.Run != nil && b.Run != nil && a.Run.Workflow.ID == b.Run.Workflow.ID
	})
	var f findings
	for _, required := range p.Checks {
		fromApp := func(u *User) bool { return required.AppID <= 0 || required.AppID == u.AppID }
		named := Filter(w.countedStatuses(sha), (&Status{Context: required.Context}).sameContext)
		statuses := Filter(named, func(s *Status) bool {
			return fromApp(s.Creator) && (required.AppID != ActionsAppID || !w.Quirks.ActionsStatusMissesPin)
		})
		checks := Filter(LatestChecks(suites), func(c *CheckRun) bool {
			return c.Name == required.Context && fromApp(c.Suite.App)
		})
		problem := map[string]string{"failure": "is failing", "pending": "is pending"}[Combined(statuses, checks)]
		if len(statuses)+len(checks) == 0 {
			if problem = "is expected"; len(named) > 0 {
				problem = "was not set by the expected GitHub app"
			}
		}
		f.add(problem != "", "Required status check %q %s.", required.Context, problem)
	}
	return f
}
