package github

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Pulse is the little that a waiting run reads.
type Pulse struct {
	Signals  map[queue.SHA][]queue.Signal
	Digests  map[queue.SHA]string // from Glance, in place of the signals. One changes when a status or a suite does
	Tips     map[queue.Branch]queue.SHA
	Activity time.Time // when any pull request last changed

	statusesOnly []queue.SHA // yet to be read
}

// Signals reads every status, check run and workflow run on each commit. Of those in statusesOnly it reads the
// statuses, which cost no points.
func (c *Client) Signals(
	ctx context.Context, commits []queue.SHA, statusesOnly ...queue.SHA,
) (map[queue.SHA][]queue.Signal, error) {
	pulse := Pulse{Signals: map[queue.SHA][]queue.Signal{}, statusesOnly: statusesOnly}
	return pulse.Signals, inChunks(ctx, c, "checks", commits, 50, func(ctx context.Context, some []queue.SHA) error {
		return c.pulse(ctx, &pulse, some, nil, nil)
	})
}

// Pulse reads the signals on some commits, where some branches stand, and when a pull request last changed.
func (c *Client) Pulse(ctx context.Context, commits []queue.SHA, branches []queue.Branch) (Pulse, error) {
	pulse := Pulse{Signals: map[queue.SHA][]queue.Signal{}, Tips: map[queue.Branch]queue.SHA{}}
	err := c.pulse(ctx, &pulse, commits, branches, nil)
	return pulse, err
}

const digestFragment = `
fragment signals on Commit {
  ...statuses
  checkSuites(first: 100, after: $after) { nodes { status conclusion updatedAt } }
}` + statusesFragment

// Glance is Pulse without the check runs, at one point for a hundred commits where that reads four.
func (c *Client) Glance(ctx context.Context, commits []queue.SHA, branches []queue.Branch) (Pulse, error) {
	pulse := Pulse{Digests: map[queue.SHA]string{}, Tips: map[queue.Branch]queue.SHA{}}
	text, vars := pulseQuery(commits, nil, branches, nil, digestFragment)
	fields, err := query[map[string]pulseField](ctx, c, "read checks", text, vars)
	pulse.take(fields, branches)
	for i, sha := range commits {
		pulse.Digests[sha] = fmt.Sprint(fields[fmt.Sprint("c", i)].signalsNode)
	}
	return pulse, err
}

// pulseField is a commit, a ref, or the list of recent pull requests.
type pulseField struct {
	signalsNode
	refNode
	connection[pullNode]
}

func (p *Pulse) take(fields map[string]pulseField, branches []queue.Branch) {
	for _, pr := range fields["recent"].Nodes {
		p.Activity = pr.UpdatedAt
	}
	for i, branch := range branches {
		p.Tips[branch] = fields[fmt.Sprint("b", i)].Target.OID
	}
}

func (c *Client) pulse(ctx context.Context, into *Pulse, shas []queue.SHA, refs []queue.Branch, after *string) error {
	light := into.statusesOnly
	text, vars := pulseQuery(shas, light, refs, after, signalsFragment)
	fields, err := query[map[string]pulseField](ctx, c, "read checks", text, vars)
	if err != nil || len(fields) < 1+len(shas)+len(light)+len(refs) {
		return cmp.Or(err, passing("read checks", "a field is missing"))
	}
	into.statusesOnly = nil
	into.take(fields, refs)
	for i, sha := range light {
		into.Signals[sha] = fields[fmt.Sprint("s", i)].signals()
	}
	for i, sha := range shas {
		node := fields[fmt.Sprint("c", i)]
		if after != nil { // the first page had them
			node.Status.Contexts = nil
		} else {
			delete(into.Signals, sha) // of an attempt that was cut off
		}
		if err := c.allCheckRuns(ctx, sha, node.CheckSuites.Nodes); err != nil {
			return err
		}
		into.Signals[sha] = append(into.Signals[sha], node.signals()...)
		if next := node.CheckSuites.PageInfo.next(); next != nil {
			if len(into.Signals[sha]) > maxItems {
				return tooMany("checks")
			}
			if err := c.pulse(ctx, into, []queue.SHA{sha}, nil, next); err != nil {
				return err
			}
		}
	}
	return nil
}

func pulseQuery(
	commits, statusesOnly []queue.SHA, branches []queue.Branch, after *string, fragment string,
) (string, variables) {
	fields := "recent: pullRequests(first: 1, " + newestFirst + ") { nodes { updatedAt } }"
	params, fragments, vars := "", "", variables{}
	if len(commits) > 0 {
		params, fragments, vars["after"] = "$after: String", fragment, after
	}
	for i, sha := range commits {
		params += fmt.Sprintf(" $c%d: GitObjectID!", i)
		fields += fmt.Sprintf("\n    c%d: object(oid: $c%[1]d) { ...signals }", i)
		vars[fmt.Sprint("c", i)] = sha
	}
	for i, sha := range statusesOnly {
		params += fmt.Sprintf(" $s%d: GitObjectID!", i)
		fields += fmt.Sprintf("\n    s%d: object(oid: $s%[1]d) { ...statuses }", i)
		vars[fmt.Sprint("s", i)] = sha
	}
	for i, branch := range branches {
		params += fmt.Sprintf(" $b%d: String!", i)
		fields += fmt.Sprintf("\n    b%d: ref(qualifiedName: $b%[1]d) { target { oid } }", i)
		vars[fmt.Sprint("b", i)] = branch.Ref()
	}
	return operation("Pulse", params, fields) + fragments, vars
}

// allCheckRuns fills in the suites that have more than a page of check runs, as a large matrix does.
func (c *Client) allCheckRuns(ctx context.Context, sha queue.SHA, suites []suiteNode) error {
	if !slices.ContainsFunc(suites, func(s suiteNode) bool { return s.CheckRuns.PageInfo.HasNextPage }) {
		return nil
	}
	bySuite := map[int64][]checkRunNode{}
	add := func(page gh.ListCheckRunsResults) bool {
		for _, r := range page.CheckRuns {
			id := r.GetCheckSuite().GetID()
			bySuite[id] = append(bySuite[id], checkRunNode{DatabaseID: r.GetID(), ID: r.GetNodeID(), Name: r.GetName(),
				Status: r.GetStatus(), Conclusion: r.GetConclusion(), DetailsURL: r.GetDetailsURL(),
				URL: r.GetHTMLURL(), StartedAt: r.GetStartedAt().Time, CompletedAt: r.GetCompletedAt().Time})
		}
		return false
	}
	path := c.path("commits/%s/check-runs?per_page=100", sha)
	if more, err := pages(ctx, c, "read check runs", "checks: read", path, maxPages, add); err != nil || more {
		return cmp.Or(err, tooMany("check runs"))
	}
	for i, suite := range suites {
		if suite.CheckRuns.PageInfo.HasNextPage {
			suites[i].CheckRuns.Nodes = bySuite[suite.DatabaseID]
		}
	}
	return nil
}

// Thirty suites keep a poll of three trials at one point.
const signalsFragment = `
fragment signals on Commit {
  oid
  ...statuses
  checkSuites(first: 30, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes {
      ...suite
      checkRuns(first: 100, filterBy: {checkType: LATEST}) { pageInfo { hasNextPage } nodes { ...checkRun } }
    }
  }
}` + statusesFragment + checksFragments

const checksFragments = `
fragment checkRun on CheckRun { id databaseId name status conclusion startedAt completedAt detailsUrl url }
fragment suite on CheckSuite {
  databaseId status conclusion updatedAt
  app { databaseId }
  branch { name }
  workflowRun { databaseId url event createdAt file { path } workflow { resourcePath } }
}`

type signalsNode struct {
	OID               queue.SHA
	Status            struct{ Contexts []statusNode }
	StatusCheckRollup struct{ Contexts connection[checkRunNode] }
	CheckSuites       connection[suiteNode]
}

type checkRunNode struct {
	DatabaseID                                    int64
	ID, Name, Status, Conclusion, DetailsURL, URL string
	StartedAt, CompletedAt                        time.Time
	CheckSuite                                    suiteNode
}

type suiteNode struct {
	DatabaseID         int64
	Status, Conclusion string
	UpdatedAt          time.Time
	App                struct{ DatabaseID int64 } // zero for a private App that the token may not see
	Branch             struct{ Name queue.Branch }
	WorkflowRun        *struct {
		DatabaseID int64
		URL, Event string
		CreatedAt  time.Time
		File       struct{ Path string }
		Workflow   struct{ ResourcePath string }
	}
	CheckRuns connection[checkRunNode]
}

func (n signalsNode) signals() []queue.Signal {
	all := queue.Map(n.Status.Contexts, statusNode.signal)
	for _, run := range n.StatusCheckRollup.Contexts.Nodes {
		if run.Name != "" { // the others are the statuses again
			all = append(all, run.signal(run.CheckSuite))
		}
	}
	for _, suite := range n.CheckSuites.Nodes {
		if run, file := suite.WorkflowRun, suite.producer(); run != nil {
			all = append(all, queue.Signal{Source: queue.FromWorkflow, Name: file, Producer: file,
				ID: run.DatabaseID, Run: run.DatabaseID, Event: run.Event, Branch: suite.Branch.Name, URL: run.URL,
				Outcome: outcome(suite.Status, suite.Conclusion), Started: run.CreatedAt, At: suite.UpdatedAt})
		}
		for _, run := range suite.CheckRuns.Nodes {
			all = append(all, run.signal(suite))
		}
	}
	return all
}

func (s suiteNode) producer() string {
	if run := s.WorkflowRun; run != nil {
		return path.Base(cmp.Or(run.File.Path, run.Workflow.ResourcePath))
	}
	if s.App.DatabaseID == 0 {
		return "suite " + strconv.FormatInt(s.DatabaseID, 10)
	}
	return "app " + strconv.FormatInt(s.App.DatabaseID, 10)
}

func (r checkRunNode) signal(suite suiteNode) queue.Signal {
	s := queue.Signal{Source: queue.FromCheckRun, Name: r.Name, Producer: suite.producer(), App: suite.App.DatabaseID,
		ID: r.DatabaseID, Node: r.ID, Outcome: outcome(r.Status, r.Conclusion), URL: cmp.Or(r.DetailsURL, r.URL),
		Started: r.StartedAt, At: cmp.Or(r.CompletedAt, r.StartedAt)}
	if run := suite.WorkflowRun; run != nil {
		s.Run, s.Event, s.Branch = run.DatabaseID, run.Event, suite.Branch.Name
		s.RunOutcome = outcome(suite.Status, suite.Conclusion)
	}
	return s
}

// outcome reads REST's and GraphQL's spellings. A conclusion that it has not heard of is a failure.
func outcome(status, conclusion string) queue.Outcome {
	if !strings.EqualFold(status, "completed") {
		return queue.OutcomePending
	}
	switch strings.ToLower(conclusion) {
	case "success":
		return queue.OutcomeSuccess
	case "", "pending", "expected":
		return queue.OutcomePending
	case "skipped", "neutral":
		return queue.OutcomeSkipped
	case "cancelled", "stale", "action_required": // none of these says anything about the code
		return queue.OutcomeCancelled
	}
	return queue.OutcomeFailure
}
