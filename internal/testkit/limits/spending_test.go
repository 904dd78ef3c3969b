package limits

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

var varying = regexp.MustCompile(`^/repos/[^/]+/[^/]+/|[0-9a-f]{40}|\d+`)

// spending lists the queue's requests by route or by the query's name, dearest first, to show why a budget was missed.
func spending(log []sandbox.Request) string {
	count, cost := map[string]int{}, map[string]int{}
	for _, r := range log {
		if actors.IsQueue(r.User) {
			kind := cmp.Or(r.Operation, r.Method+" "+varying.ReplaceAllString(r.Path, ""))
			count[kind], cost[kind] = count[kind]+1, cost[kind]+max(1, r.Points)
		}
	}
	var table strings.Builder
	for _, kind := range slices.SortedFunc(maps.Keys(cost), func(a, b string) int { return cost[b] - cost[a] }) {
		fmt.Fprintf(&table, "%5d for %4d of %s\n", cost[kind], count[kind], kind)
	}
	return table.String()
}
