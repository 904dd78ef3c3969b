package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// observe reads everything, for every base, before anything is written.
func (c *cycle) observe(ctx context.Context) (err error) {
	if c.overview, err = c.gh.Overview(ctx, config.Path, stored.BranchPrefix); err != nil {
		return err
	}
	c.began = c.gh.Now()
	if c.config, err = c.Config(c.overview.Config); err != nil {
		return ConfigError{err}
	}
	if err := c.recallOwed(ctx); err != nil {
		return err
	}
	branches := readBranches(c.overview.Branches)
	selection, err := c.selection(ctx, branches)
	if err != nil {
		return err
	}
	if c.pulls, err = c.gh.Pulls(ctx, selection); err != nil {
		return err
	}
	if err := c.learnAssignments(ctx); err != nil {
		return err
	}
	c.recallLabelling()
	c.recallWrites()
	c.layLanes(branches)
	if err := c.learnWriters(ctx, c.lanes...); err != nil {
		return err
	}
	var readable []*lane
	for i, l := range c.lanes {
		switch err := l.observe(ctx); {
		case err == nil:
			readable = append(readable, l)
		case i > 0 && (errors.As(err, new(ConfigError)) || queue.Refused(err)):
			c.fault(err) // anyone can open a pull request for another base, which must not stop the first
		default:
			return err
		}
	}
	c.lanes = readable
	return nil
}

// selection names the pull requests that matter: those labelled, commanded, in a trial, or last told
// something that may no longer be true.
func (c *cycle) selection(ctx context.Context, branches []*branch) (github.Selection, error) {
	s := c.numbered(c.Hints)
	for _, settings := range c.config.All() {
		if !settings.Labels[0].In(s.Labels) {
			s.Labels = append(s.Labels, settings.Labels[0])
		}
	}
	for _, b := range branches {
		for _, m := range b.record.Members {
			s.Numbers = append(s.Numbers, m.Pull)
		}
	}
	since := c.began.Add(-command.Window)
	comments, err := c.gh.RecentComments(ctx, since)
	if err != nil {
		return s, err
	}
	more, err := c.workflowPulls(ctx, since, comments)
	if err != nil {
		return s, err
	}
	s.Numbers = append(s.Numbers, more...)
	for _, pr := range c.overview.Recent {
		comments[pr.Number] = append(comments[pr.Number], pr.Comments...)
		if pr.State != queue.PullOpen {
			delete(comments, pr.Number)
		}
		if c.looseEnd(pr) {
			s.Numbers = append(s.Numbers, pr.Number)
		}
	}
	for n, some := range comments {
		if slices.ContainsFunc(some, func(m queue.Comment) bool { return m.At.After(since) && gate.Commands(m.Body) }) {
			s.Numbers = append(s.Numbers, n)
		}
	}
	return s, nil
}

// numbered selects pull requests, with all that the config needs to know of them.
func (c *cycle) numbered(numbers []queue.Number) github.Selection {
	return github.Selection{Numbers: slices.Clone(numbers), CheckRuns: c.needsHeadChecks(), AllReviews: true,
		Milestones: slices.ContainsFunc(c.config.All(), func(s config.Settings) bool { return len(s.BlockMilestones) > 0 }),
		BotReviews: slices.ContainsFunc(c.config.All(), func(s config.Settings) bool { return len(s.TrustedBots) > 0 })}
}

func (c *cycle) needsHeadChecks() bool {
	return slices.ContainsFunc(c.config.All(), func(s config.Settings) bool { return len(s.PRChecks) > 0 || s.Landing == queue.API })
}

// looseEnd reports whether what the queue has said on a pull request may not be its last word.
func (c *cycle) looseEnd(pr queue.PullRequest) bool {
	if pr.State != queue.PullMerged && c.began.Sub(pr.Updated) < command.Window &&
		slices.ContainsFunc(pr.Comments, func(comment queue.Comment) bool {
			m, _ := stored.ReadCommentMarker(comment.Body)
			return m.Outgrown(pr)
		}) {
		return true
	}
	switch stored.MarkerOf(pr).State {
	case queue.Waiting, queue.Blocked, queue.SetAside:
		return true
	case queue.Merged:
		return pr.State == queue.PullOpen
	}
	return false
}

// layLanes makes a lane for the default branch, and for each base that a pull request or a trial names.
func (c *cycle) layLanes(branches []*branch) {
	first := cmp.Or(c.Base, c.overview.DefaultBranch)
	others := map[queue.Branch]bool{}
	for _, pr := range c.pulls {
		others[pr.Base] = true
	}
	for _, b := range branches {
		others[b.base] = true
	}
	if delete(others, first); c.Base != "" {
		clear(others)
	}
	for _, base := range append([]queue.Branch{first}, slices.Sorted(maps.Keys(others))...) {
		l := newLane(c, base, base == first || c.config.Serves(base))
		l.branches = slices.DeleteFunc(slices.Clone(branches), func(b *branch) bool { return b.base != base || !l.served })
		for _, b := range l.branches {
			l.used(b.id)
		}
		c.lanes = append(c.lanes, l)
	}
}

func (l *lane) observe(ctx context.Context) (err error) {
	if !l.served {
		return nil
	}
	if l.isDefault && l.idle() {
		l.line = []queue.Commit{{SHA: l.overview.DefaultTip}}
		if len(l.required().Required) > 0 {
			return nil
		}
		return l.observeRules(ctx, queue.Rules{})
	}
	base, err := l.gh.Base(ctx, l.base, l.settings.PauseLabel)
	if err != nil {
		return err
	}
	if l.line, l.pause = base.Line, base.Pause; len(l.line) == 0 {
		if l.served = false; l.base == l.Base {
			return ConfigError{fmt.Errorf("%s has no branch %q", l.gh.Repository(), l.base)}
		}
		return nil
	}
	l.readLandings()
	if err := l.observeRules(ctx, base.Rules); err != nil {
		return err
	}
	if err := l.observeTips(ctx); err != nil {
		return err
	}
	if err := l.learnOwners(ctx); err != nil {
		return err
	}
	if err := l.learnHeadChecks(ctx); err != nil {
		return err
	}
	return l.learnArrivals(ctx)
}

// idle reports that there is nothing to decide, so that the base need not be read.
func (l *lane) idle() bool {
	return len(l.branches) == 0 && !l.looking && !slices.ContainsFunc(l.members(), func(pr *queue.PullRequest) bool {
		c := l.open(pr)
		return pr.State == queue.PullOpen && (l.settings.Owners || c.Gate.Labelled() || l.looseEnd(*pr) || c.NeedsPushTime() || c.Pending().Any())
	})
}

type cachedRules struct {
	classic, rules queue.Rules
	read           time.Time
}

func (l *lane) observeRules(ctx context.Context, classic queue.Rules) error {
	cached := l.run.rules[l.base]
	if l.began.Sub(cached.read) >= refreshEvery || !reflect.DeepEqual(cached.classic, classic) {
		rules, err := l.gh.Rules(ctx, l.base, classic)
		if err != nil {
			return err
		}
		cached = cachedRules{classic: classic, rules: rules, read: l.began}
		l.run.rules[l.base] = cached
	}
	if l.rules = cached.rules; len(l.required().Required) > 0 || l.looking {
		return nil
	}
	commits := []queue.SHA{l.tip().SHA}
	if all := l.members(); len(all) > 0 {
		commits = append(commits, all[0].Head)
	}
	signals, err := l.gh.Signals(ctx, commits)
	if err != nil {
		return err
	}
	seen := slices.DeleteFunc(checks.Seen(slices.Concat(slices.Collect(maps.Values(signals))...)), stored.OwnContext)
	return ConfigError{errors.New(wording.NoChecks(l.base, seen))}
}

// confirmRules reads the rules again if this cycle went by an earlier one's, since a bypass would carry a landing past a new rule.
func (l *lane) confirmRules(ctx context.Context) error {
	cached := l.run.rules[l.base]
	if cached.read.Equal(l.began) {
		return nil
	}
	rules, err := l.gh.Rules(ctx, l.base, cached.classic)
	if err != nil {
		return err
	}
	l.run.rules[l.base] = cachedRules{classic: cached.classic, rules: rules, read: l.began}
	if !reflect.DeepEqual(rules, cached.rules) {
		return fmt.Errorf("the rules of %s changed while the queue was at work", l.base)
	}
	return nil
}

func (l *lane) observeTips(ctx context.Context) error {
	var tips []queue.SHA
	for _, b := range l.branches {
		if b.flaw == nil {
			tips = append(tips, b.tip)
		}
	}
	signals, err := l.gh.Signals(ctx, tips)
	for _, b := range l.branches {
		if err == nil {
			b.signals, err = l.trialSignals(ctx, b, signals[b.tip])
		}
	}
	return err
}
