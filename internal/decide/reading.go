package decide

import (
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file decides what a cycle reads, so that one with little to do costs little.

// Select names the pull requests that matter: those labelled, commanded, in a trial, or last told something that may no
// longer be true. comments are the repository's since CommandsSince.
func (r *Repo) Select(trials []*TrialBranch, comments map[queue.Number][]queue.Comment, now time.Time) queue.Selection {
	since := CommandsSince(now)
	s := r.SelectOnly(r.kubePulls(comments, since))
	for _, settings := range r.Config.All() {
		if label := settings.Labels[0]; !label.In(s.Labels) {
			s.Labels = append(s.Labels, label)
		}
	}
	for _, b := range trials {
		s.Numbers = append(s.Numbers, numbers(b.record.Members)...)
	}
	comments = maps.Clone(comments)
	for _, pr := range r.Recent {
		comments[pr.Number] = slices.Concat(comments[pr.Number], pr.Comments)
		if pr.State != queue.PullOpen {
			delete(comments, pr.Number)
		}
		if unfinished(pr, now) {
			s.Numbers = append(s.Numbers, pr.Number)
		}
	}
	commands := func(c queue.Comment) bool { return c.At.After(since) && gate.Commands(c.Body) }
	for n, some := range comments {
		if slices.ContainsFunc(some, commands) {
			s.Numbers = append(s.Numbers, n)
		}
	}
	return s
}

// CommandsSince is the time of the oldest command that can still start something.
func CommandsSince(now time.Time) time.Time { return now.Add(-command.Window) }

// SelectOnly selects some pull requests, with all that the config needs to know of them.
func (r *Repo) SelectOnly(pulls []queue.Number) queue.Selection {
	return queue.Selection{Numbers: slices.Clone(pulls), AllReviews: true,
		CheckRuns:  r.Any(func(s config.Settings) bool { return len(s.PRChecks) > 0 || s.Landing == queue.API }),
		Milestones: r.Any(func(s config.Settings) bool { return len(s.BlockMilestones) > 0 }),
		BotReviews: r.Any(func(s config.Settings) bool { return len(s.TrustedBots) > 0 })}
}

// unfinished reports whether what the queue has said on a pull request may not be its last word.
func unfinished(pr queue.PullRequest, now time.Time) bool {
	outgrown := func(comment queue.Comment) bool {
		m, _ := stored.ReadCommentMarker(comment.Body)
		return m.Outgrown(pr)
	}
	switch was := stored.MarkerOf(pr).State; {
	case was == queue.Waiting, was == queue.Blocked, was == queue.SetAside:
		return true
	case was == queue.Merged && pr.State == queue.PullOpen:
		return true
	}
	lately := pr.Updated.After(CommandsSince(now))
	return lately && pr.State != queue.PullMerged && slices.ContainsFunc(pr.Comments, outgrown)
}

// Idle reports that the default branch has nothing to decide, so that it need not be read.
func (f *Facts) Idle() bool {
	busy := func(pr *queue.PullRequest) bool {
		in := f.Input(pr)
		return f.Settings.Owners || in.Gate.Labelled() || unfinished(*pr, f.Now) ||
			in.NeedsPushTime() || in.Pending().Any()
	}
	return f.IsDefault() && len(f.Branches) == 0 && !f.Run.StatusOnly && !slices.ContainsFunc(f.Open(), busy)
}

// People lists those whose permission must be looked up.
func People(bases ...*Facts) (people []queue.Login) {
	for _, f := range bases {
		for _, pr := range f.Pulls() {
			for _, who := range f.Input(pr).People() {
				if !who.In(people) {
					people = append(people, who)
				}
			}
		}
	}
	return people
}

var writersCommands = []queue.CommandName{command.Merge, command.LGTM, command.Cancel, command.Retry, command.Try}

// GuessWriters is for someone who only looks, and whom GitHub will not tell who may push. It goes by what the queue's
// own runs let stand: they answer each command that they deny, and take off a label that is no consent.
// Nothing may be written on the strength of it.
func GuessWriters(bases ...*Facts) map[queue.Login]bool {
	writers := map[queue.Login]bool{}
	for _, f := range bases {
		for _, pr := range f.Pulls() {
			var actors []queue.Login
			for _, c := range command.In(*pr, f.Settings.ChatCommands) {
				seen := !c.At.After(stored.MarkerOf(*pr).Written)
				if seen && slices.Contains(writersCommands, c.Name) && !command.Cancels(c) {
					actors = append(actors, c.By)
				}
			}
			for _, e := range pr.Events {
				if e.Kind == queue.Labeled {
					actors = append(actors, e.Actor)
				}
			}
			for _, s := range pr.Signals {
				actors = append(actors, s.Creator)
			}
			for _, who := range f.Input(pr).People() {
				writers[who.Key()] = writers[who.Key()] || who.In(actors)
			}
		}
	}
	return writers
}

// RequiredTeams lists the teams whose approval some pull request needs. GITHUB_TOKEN can see none.
func (f *Facts) RequiredTeams() (teams []queue.TeamID) {
	if f.Repo.Dispatches() || len(f.Rules.Reviewers) == 0 {
		return nil
	}
	for _, pr := range f.Open() {
		for _, required := range f.Input(pr).Gate.RequiredReviewers() {
			teams = append(teams, required.Team)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(teams)))
}
