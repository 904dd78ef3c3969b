package page

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/text"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// Rules are a base's settings as sentences, in the Markdown of wording.Condition.
type Rules struct {
	Entry   []string `json:"entry"`
	Order   []string `json:"order"`
	Landing []string `json:"landing"`
}

// Explain puts settings into words. Required is what must pass on a trial, wherever that was set.
func Explain(s config.Settings, required []queue.Requirement, now time.Time) Rules {
	var r Rules
	add := func(to *[]string, applies bool, format string, args ...any) {
		if applies {
			*to = append(*to, fmt.Sprintf(format, args...))
		}
	}
	consent := "someone with write access agreed to merge its latest push, as with `/merge`"
	if s.ChatCommands {
		consent = "a reviewer other than its author said `/lgtm` after its latest push"
	}
	add(&r.Entry, true, "It has %s, and %s.", codes(s.Labels, " and "), consent)
	add(&r.Entry, s.AutoQueue, "An approval by someone with write access is such an agreement, and adds the label.")
	add(&r.Entry, len(s.AnyLabels) > 0, "It has %s.", codes(s.AnyLabels, " or "))
	add(&r.Entry, len(s.BlockLabels) > 0, "It does not have %s.", codes(s.BlockLabels, " or "))
	none := func(title string) bool { return strings.EqualFold(title, config.NoMilestone) }
	frozen := slices.DeleteFunc(slices.Clone(s.BlockMilestones), none)
	add(&r.Entry, len(frozen) < len(s.BlockMilestones), "It has a milestone.")
	add(&r.Entry, len(frozen) > 0, "Its milestone is not %s.", codes(frozen, " or "))
	add(&r.Entry, true, "It is not a draft, no writer asks for changes, and it meets the base's own review rules.")
	add(&r.Entry, s.BlockWIP, "Its title does not start with `WIP`.")
	add(&r.Entry, s.Approvals > 0, "It has at least %s.", text.Count(s.Approvals, "approval"))
	add(&r.Entry, s.Owners, "Approvers from the `OWNERS` files cover what it changes.")
	add(&r.Entry, s.ReleaseNotes, "It has a release note, or says that it needs none.")
	add(&r.Entry, len(s.PRChecks) > 0, "Its own head passes %s.", codes(s.PRChecks, " and "))

	if len(s.Priority) > 0 {
		add(&r.Order, true, "%s is a hotfix: it starts at once, runs alone and ignores a pause or a freeze.",
			text.Code(s.Priority[0]))
	}
	add(&r.Order, s.MilestoneOrder, "The release whose milestone is due first goes next.")
	if len(s.Priority) > 1 {
		add(&r.Order, true, "Then %s.", codes(s.Priority[1:], ", then "))
	}
	add(&r.Order, s.KeepPlace, "Otherwise, the first to have had %s goes first.", codes(s.Labels[:1], ""))
	add(&r.Order, !s.KeepPlace, "Otherwise, the first to be ready goes first.")

	names := queue.Map(required, func(check queue.Requirement) string { return check.Name })
	add(&r.Landing, len(names) > 0, "A trial must pass %s within %s.",
		codes(names, " and "), report.Span(s.Timeout))
	add(&r.Landing, true, "At most %s can run at once, and each adds at most %s.",
		text.Count(s.MaxTrials, "trial"), text.Count(s.MaxBatch, "pull request"))
	add(&r.Landing, true, "The merge method is `%s`, with `landing: %s`.", s.Method, s.Landing)
	add(&r.Landing, true, "A pull request is ejected from the queue after %s. Two of them must test it alone, "+
		"with a trial that passed in between.", text.Count(s.MaxFailures, "failed trial"))
	add(&r.Landing, s.Calendar.HasWindows(), "The merge window is %s.", s.Calendar)
	for _, freeze := range s.Calendar.Freezes() {
		from := "now"
		if freeze.From.After(now) {
			from = "from " + wording.Moment(freeze.From)
		}
		add(&r.Landing, freeze.Until.IsZero() || freeze.Until.After(now), "Merging is frozen %s%s.",
			from, report.Lasting(freeze.Until, freeze.Reason))
	}
	add(&r.Landing, s.PauseLabel != "", "An open issue labelled %s pauses the queue.", text.Code(s.PauseLabel))
	return r
}

func codes[T ~string](items []T, between string) string {
	return strings.Join(queue.Map(items, text.Code), between)
}
