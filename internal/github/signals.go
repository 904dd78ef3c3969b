package github

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Thirty suites keep a poll of three trials at one point.
const signalsFragment = `
fragment signals on Commit {
  oid
  ...statuses
  checkSuites(first: 30, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { ...suite checkRuns(first: 100, filterBy: {checkType: LATEST}) { pageInfo { hasNextPage } nodes { ...checkRun } } }
  }
}` + statusesFragment + suiteFragment + checkRunFragment

// Pulse is the little that a waiting run reads.
type Pulse struct {
	Signals  map[queue.SHA][]queue.Signal
	Tips     map[queue.Branch]queue.SHA
	Activity time.Time // when any pull request last changed
}

// Signals reads every status, check run and workflow run on each commit.
func (c *Client) Signals(ctx context.Context, commits []queue.SHA) (map[queue.SHA][]queue.Signal, error) {
	pulse := Pulse{Signals: map[queue.SHA][]queue.Signal{}}
	for some := range slices.Chunk(commits, 50) {
		if err := c.pulse(ctx, &pulse, some, nil, nil); err != nil {
			return nil, err
		}
	}
	return pulse.Signals, nil
}

// Pulse reads the signals on some commits, where some branches stand, and whether anything else stirred.
func (c *Client) Pulse(ctx context.Context, commits []queue.SHA, branches []queue.Branch) (Pulse, error) {
	pulse := Pulse{Signals: map[queue.SHA][]queue.Signal{}, Tips: map[queue.Branch]queue.SHA{}}
	return pulse, c.pulse(ctx, &pulse, commits, branches, nil)
}

func (c *Client) pulse(ctx context.Context, into *Pulse, commits []queue.SHA, branches []queue.Branch, after *string) error {
	var data struct{ Repository map[string]json.RawMessage }
	text, vars := pulseQuery(commits, branches, after)
	if err := c.query(ctx, "read checks", text, vars, &data); err != nil {
		return err
	}
	var recent connection[pullNode]
	if err := json.Unmarshal(data.Repository["recent"], &recent); err != nil {
		return sorted(err, "read checks", "")
	}
	for _, pr := range recent.Nodes {
		into.Activity = pr.UpdatedAt
	}
	for i, branch := range branches {
		var ref refNode
		if err := json.Unmarshal(data.Repository[fmt.Sprint("b", i)], &ref); err != nil {
			return sorted(err, "read checks", "")
		}
		into.Tips[branch] = ref.Target.OID
	}
	for i, sha := range commits {
		var node signalsNode
		if err := json.Unmarshal(data.Repository[fmt.Sprint("c", i)], &node); err != nil {
			return sorted(err, "read checks", "")
		}
		if after != nil {
			node.Status.Contexts = nil
		}
		if err := c.allCheckRuns(ctx, sha, node.CheckSuites.Nodes); err != nil {
			return err
		}
		into.Signals[sha] = append(into.Signals[sha], node.signals()...)
		if page := node.CheckSuites.PageInfo; page.HasNextPage {
			if len(into.Signals[sha]) > 100*maxPages {
				return tooMany("checks")
			}
			if err := c.pulse(ctx, into, []queue.SHA{sha}, nil, &page.EndCursor); err != nil {
				return err
			}
		}
	}
	return nil
}

func pulseQuery(commits []queue.SHA, branches []queue.Branch, after *string) (string, variables) {
	var declared, fields, fragments strings.Builder
	vars := variables{}
	if len(commits) > 0 {
		declared.WriteString(", $after: String")
		fragments.WriteString(signalsFragment)
		vars["after"] = after
	}
	for i, sha := range commits {
		fmt.Fprintf(&declared, ", $c%d: GitObjectID!", i)
		fmt.Fprintf(&fields, "    c%d: object(oid: $c%[1]d) { ...signals }\n", i)
		vars[fmt.Sprint("c", i)] = sha
	}
	for i, branch := range branches {
		fmt.Fprintf(&declared, ", $b%d: String!", i)
		fmt.Fprintf(&fields, "    b%d: ref(qualifiedName: $b%[1]d) { target { oid } }\n", i)
		vars[fmt.Sprint("b", i)] = "refs/heads/" + branch
	}
	return `query Pulse($owner: String!, $name: String!` + declared.String() + `) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    recent: pullRequests(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) { nodes { updatedAt } }
` + fields.String() + "  }\n}" + fragments.String(), vars
}

// allCheckRuns fills in the suites that have more than a page of check runs, as a large matrix does.
func (c *Client) allCheckRuns(ctx context.Context, sha queue.SHA, suites []suiteNode) error {
	if !slices.ContainsFunc(suites, func(s suiteNode) bool { return s.CheckRuns.PageInfo.HasNextPage }) {
		return nil
	}
	bySuite := map[int64][]checkRunNode{}
	for page, more := 1, true; more; page++ {
		if page > maxPages {
			return tooMany("check runs")
		}
		var answer gh.ListCheckRunsResults
		var err error
		if more, err = c.get(ctx, "read check runs", "checks: read", c.path("commits/%s/check-runs?per_page=100&page=%d", sha, page), &answer); err != nil {
			return err
		}
		for _, r := range answer.CheckRuns {
			id := r.GetCheckSuite().GetID()
			bySuite[id] = append(bySuite[id], checkRunNode{DatabaseID: r.GetID(), Name: r.GetName(), Status: r.GetStatus(), Conclusion: r.GetConclusion(),
				DetailsURL: r.GetDetailsURL(), URL: r.GetHTMLURL(), StartedAt: r.GetStartedAt().Time, CompletedAt: r.GetCompletedAt().Time})
		}
	}
	for i, suite := range suites {
		if suite.CheckRuns.PageInfo.HasNextPage {
			suites[i].CheckRuns.Nodes = bySuite[suite.DatabaseID]
		}
	}
	return nil
}
