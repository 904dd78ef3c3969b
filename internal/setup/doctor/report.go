package doctor

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Count is how many findings have a severity.
func Count(findings []Finding, s Severity) int {
	return len(queue.Filter(findings, func(f Finding) bool { return f.Severity == s }))
}

// Faults leaves out the notes.
func Faults(findings []Finding) []Finding {
	return queue.Filter(findings, func(f Finding) bool { return f.Severity != Note })
}

// List shows findings as plain text that is safe in a log.
func List(findings []Finding) string {
	var b strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&b, "%s: %s\n", f.Severity, text.Line(f.Where))
		for line := range strings.Lines(f.Cause) {
			fmt.Fprintf(&b, "  %s\n", text.Line(strings.TrimSpace(line)))
		}
		if f.Fix != "" {
			fmt.Fprintf(&b, "  Fix: %s\n", text.Line(f.Fix))
		}
		b.WriteString("\n")
	}
	return b.String()
}

// Report says what was examined, what was found, and what could not be looked at.
func Report(facts *Facts, findings []Finding) string {
	bases := queue.Map(facts.Bases, func(base Base) string { return string(base.Branch) })
	report := text.Line(fmt.Sprintf("Examined %s: the queue runs with %s, for %s.", facts.Source, facts.Identity,
		cmp.Or(strings.Join(bases, ", "), string(facts.DefaultBranch)))) + "\n\n" + List(findings)
	switch {
	case facts.ConfigFault != nil, facts.Refusal != nil:
		report += "Not checked: CI and the branch rules. Run the doctor again after the fix.\n"
	case facts.Remote == nil:
		report += "Not checked: branch rules, repository settings and CI outside Actions, " +
			"which take access to GitHub.\n"
	case facts.Identity != GitHubToken && facts.Remote.Granted == nil:
		report += "Not checked: the permissions of the queue's own credentials. " +
			"For an App's, run the Action with `command: doctor` and its key.\n"
	}
	if facts.Unread > 0 {
		report += "Not checked: " + text.Count(facts.Unread, "more base") + ". Name one with --base.\n"
	}
	return report + text.Count(Count(findings, Problem), "problem") + ", " +
		text.Count(Count(findings, Warning), "warning") + ".\n"
}

// Summary is the report for a job summary. An indented block has no end that users' text could hold.
func Summary(report string) string {
	return "## submit-queue doctor\n\n    " + strings.ReplaceAll(strings.TrimSpace(report), "\n", "\n    ") + "\n"
}
