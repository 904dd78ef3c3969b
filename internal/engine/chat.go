package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/chat"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// learnAssignments reads who is assigned and asked to review, where a recent command is about that.
func (c *cycle) learnAssignments(ctx context.Context) error {
	var numbers []queue.Number
	for _, n := range slices.Sorted(maps.Keys(c.pulls)) {
		pr := c.pulls[n]
		if pr.State != queue.PullOpen || !c.config.For(pr.Base, pr.Base == c.overview.DefaultBranch).ChatCommands {
			continue
		}
		if slices.ContainsFunc(command.In(*pr, true), func(g queue.Command) bool {
			return chat.AboutPeople(g) && c.began.Sub(g.At) < command.Window
		}) {
			numbers = append(numbers, n)
		}
	}
	assignments, err := c.gh.Assignments(ctx, numbers)
	for n, a := range assignments {
		c.pulls[n].Assignment = a
	}
	return err
}

// converse carries out /hold, /assign, /cc and the label commands, before they can bear on a trial.
func (l *lane) converse(ctx context.Context) error {
	if !l.settings.ChatCommands {
		return nil
	}
	for _, pr := range l.live() {
		if err := l.tolerate(l.grantAll(ctx, pr, l.cases[pr.Number].Kube.Requests())); err != nil {
			return err
		}
	}
	l.judge()
	return nil
}

// grantAll answers last, since an answer settles all that its command named.
func (l *lane) grantAll(ctx context.Context, pr *queue.PullRequest, wishes chat.Requests) error {
	refused, deferred := slices.Clone(wishes.Denied), false
	for _, w := range wishes.Pending {
		if !w.Binding && !l.spend() {
			deferred = true
			continue
		}
		denial, err := l.grant(ctx, pr, w)
		if err != nil {
			return err
		}
		if w.Command.Denial = denial; denial != "" {
			refused = append(refused, w.Command)
		}
	}
	for _, o := range chat.Answers(refused) {
		// The answer is not counted as a chore, or a full cycle would fail the same way each time and never say so.
		if deferred || !l.afford(1) {
			break
		}
		if err := l.answer(ctx, pr, o, wording.Denial(o, *l.verdict(pr.Number))); err != nil {
			return err
		}
	}
	return nil
}

func (l *lane) grant(ctx context.Context, pr *queue.PullRequest, w chat.Request) (queue.Denial, error) {
	label := queue.Label(w.Name)
	switch {
	case w.Kind != chat.Label:
		return l.assign(ctx, pr, w)
	case w.Off:
		return "", l.removeLabel(ctx, pr, label)
	case w.Binding:
		return "", l.addLabel(ctx, pr, label)
	}
	existing, err := l.existing(ctx, []queue.Label{label})
	if len(existing) == 0 {
		return queue.NoSuchLabel, err
	}
	return "", l.addLabel(ctx, pr, existing[0])
}

func (l *lane) assign(ctx context.Context, pr *queue.PullRequest, w chat.Request) (queue.Denial, error) {
	change := l.gh.Assign
	if w.Kind == chat.Reviewer {
		change = l.gh.RequestReview
	}
	if !l.DryRun {
		if done, err := change(ctx, pr.Number, queue.Login(w.Name), w.Off); !done {
			return queue.CannotAsk, err
		}
	}
	l.tell(queue.LogEntry{Kind: queue.DidAssign, Pulls: []queue.Number{pr.Number}, Detail: w.Command.Word() + " " + w.Name})
	return "", nil
}

// existing keeps the labels that the repository has, as it spells them. Adding any other would create it.
func (c *cycle) existing(ctx context.Context, labels []queue.Label) (_ []queue.Label, err error) {
	if len(labels) > 0 && c.labels == nil {
		c.labels, err = c.gh.Labels(ctx)
	}
	return slices.DeleteFunc(slices.Clone(c.labels), func(l queue.Label) bool { return !l.In(labels) }), err
}

// mirroredPerHour leaves most of the hour's writes to landings. A new run cannot see all that earlier
// ones wrote, so a backlog of labels would otherwise run into GitHub's limit and stop the queue.
const mirroredPerHour = 150

// mirror keeps the labels that show approval, the release note and the folders touched. No verdict waits for them.
func (l *lane) mirror(ctx context.Context) error {
	if l.looking || !l.served || !l.settings.Owners && !l.settings.ReleaseNotes {
		return nil
	}
	limit := l.chores + mirroredPerHour - len(l.labelledLately())
	for _, pr := range l.live() {
		if l.chores >= limit {
			break
		}
		if err := l.tolerate(l.relabel(ctx, pr)); err != nil {
			return err
		}
	}
	return nil
}

func (l *lane) relabel(ctx context.Context, pr *queue.PullRequest) error {
	c := l.open(pr).Kube
	add, remove := c.ConditionLabels()
	byFolder, err := l.existing(ctx, c.OwnersLabels())
	if err != nil {
		return err
	}
	for i, label := range slices.Concat(remove, add, byFolder) {
		write := l.addLabel
		if i < len(remove) {
			write = l.removeLabel
		}
		if !l.spend() {
			break
		}
		if err := write(ctx, pr, label); err != nil {
			return err
		}
	}
	return nil
}
