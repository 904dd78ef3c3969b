// Package kube owns what a milestone means to the queue: a code freeze, and a release's place in line.
package kube

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var release = regexp.MustCompile(`^v\d+\.\d+$`)

// Frozen reports whether titles, in any letter case, names the milestone. The empty title stands for none.
func Frozen(m *queue.Milestone, titles []string) bool {
	title := ""
	if m != nil {
		title = m.Title
	}
	return slices.ContainsFunc(titles, func(frozen string) bool { return strings.EqualFold(frozen, title) })
}

// Due is the due date of a milestone named like v1.10. It is zero for any other.
func Due(m *queue.Milestone) time.Time {
	if m == nil || !release.MatchString(m.Title) {
		return time.Time{}
	}
	return m.Due
}

// Compare puts the earlier due date first, and none at all last.
func Compare(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}
