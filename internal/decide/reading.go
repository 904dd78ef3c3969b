package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file decides what a cycle reads, so that one with little to do costs little.

const (
	// Beside those that it must, a cycle reads so many pull requests that may have work. Each fills the points that a
	// wake-up with nothing to do may cost.
	fewPulls, fewKubePulls = 10, 32
	mostPulls              = 500 // once it has reason to look further
	// pullsPerPoint is about how many pull requests one point reads.
	pullsPerPoint = 20
	// fewStrangers is how many people's permission is looked up at once, with no sign that they have a role.
	fewStrangers = 5
)

// Select names the pull requests that matter: those labelled, commanded, in a trial, or last told something that may no
// longer be true. It leaves out those that the run remembers, and that have not changed.
func (r *Repo) Select(run *Run, trials []*TrialBranch, also []queue.Number, now time.Time) queue.Selection {
	wanted := slices.Concat(run.ExtraPulls, also)
	for _, b := range trials {
		wanted = append(wanted, numbers(b.record.Members)...)
	}
	for _, pr := range r.Recent.Pulls {
		if pr.Comments = run.memory.comments[pr.Number]; unfinished(pr, now) {
			wanted = append(wanted, pr.Number)
		}
	}
	commanded := r.commanded(run, now)
	for _, c := range commanded {
		if c.open && (r.Writers[c.by.Key()] || c.by.In(r.trustedBots())) {
			wanted = append(wanted, c.pull)
		}
	}
	maybe := r.mayHaveWork(run, commanded, now)
	s := r.SelectOnly(nil)
	if run.memory.holds() {
		wanted = r.recall(run, wanted, maybe, now)
	} else {
		s.Labels, s.Points = r.queueLabels(), max(1, run.spare(Starting, r.Quota).Points/2)
	}
	dealtWith := setOf(wanted)
	maybe = slices.DeleteFunc(maybe, func(n queue.Number) bool { return dealtWith[n] || run.memory.unchanged(n) })
	most := r.mostOthers(run)
	s.Numbers, r.unread = append(wanted, rotate(maybe, most, now)...), max(0, len(maybe)-most)
	return s
}

func (r *Repo) queueLabels() (labels []queue.Label) {
	for _, settings := range r.Config.All() {
		if label := settings.Labels[0]; !label.In(labels) {
			labels = append(labels, label)
		}
	}
	return labels
}

func (r *Repo) trustedBots() (bots []queue.Login) {
	for _, settings := range r.Config.All() {
		bots = append(bots, settings.TrustedBots...)
	}
	return bots
}

// mayHaveWork lists, newest first, the pull requests on which anyone at all may have left the queue something to do.
func (r *Repo) mayHaveWork(run *Run, commanded []sighting, now time.Time) (all []queue.Number) {
	changed, anyOpen, anyClosed := slices.Clone(commanded), r.watchesAll() || run.memory.buried, r.CherryPicks()
	for _, pr := range slices.Concat(r.Open.Pulls, r.Recent.Pulls) {
		if pr.Updated.After(CommandsSince(now)) && (anyOpen && pr.State == queue.PullOpen || anyClosed) {
			changed = append(changed, sighting{pull: pr.Number, at: pr.Updated})
		}
	}
	slices.SortStableFunc(changed, func(a, b sighting) int { return b.at.Compare(a.at) })
	return queue.Unique(queue.Map(changed, func(s sighting) queue.Number { return s.pull }))
}

// mostOthers is how many of those a cycle reads. Under the Kubernetes workflow, a reviewer may have no role.
func (r *Repo) mostOthers(run *Run) int {
	tier, most := Outsiders, fewPulls
	if r.watchesAll() {
		tier, most = Answering, fewKubePulls
	}
	if run.DryRun || run.memory.buried || r.watchesAll() && run.wrote { // a dry run has no second cycle
		most = mostPulls
	}
	return share(run.spare(tier, r.Quota).Points*pullsPerPoint, 0, most)
}

// readsOn reports whether the cycle has found work among the few pull requests that it read of many. Another then reads
// the rest at once, before any trial starts.
func (r *Repo) readsOn(run *Run) bool {
	return r.wrote && r.unread > 0 && r.watchesAll() && run.memory.holds() && !run.DryRun
}

// rotate takes most of a list: its start, and a part of the rest that moves on every minute. So nothing stays buried.
func rotate(all []queue.Number, most int, now time.Time) []queue.Number {
	if len(all) <= most {
		return all
	}
	first := most * 2 / 3
	rest, moving := all[first:], most-first
	from := int(now.Unix()/60) * moving % len(rest)
	return slices.Concat(all[:first], slices.Concat(rest[from:], rest)[:moving])
}

func setOf[T comparable](all []T) map[T]bool {
	set := make(map[T]bool, len(all))
	for _, one := range all {
		set[one] = true
	}
	return set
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

// BasesToRead gives each base that must be read, with its label for a pause. An idle default branch is only given its
// tip.
func BasesToRead(bases []*Facts, defaultTip queue.SHA) map[queue.Branch]queue.Label {
	pauses := map[queue.Branch]queue.Label{}
	for _, f := range bases {
		if f.idle() {
			f.SetHistory([]queue.Commit{{SHA: defaultTip}})
		} else if f.Served {
			pauses[f.Base] = f.Settings.PauseLabel
		}
	}
	return pauses
}

// idle reports that the default branch has nothing to decide.
func (f *Facts) idle() bool {
	busy := func(pr *queue.PullRequest) bool {
		in := f.Input(pr)
		return f.Settings.Owners || in.Gate.Labelled() || unfinished(*pr, f.Now) ||
			in.NeedsPushTime() || in.Pending().Any()
	}
	return f.IsDefault() && len(f.Branches) == 0 && !f.Run.StatusOnly && !slices.ContainsFunc(f.Open(), busy)
}

// People lists those whose permission must be looked up: first for the pull requests that are in a trial or labelled,
// and on each, first those who spoke last.
func People(bases ...*Facts) (people queue.People) {
	var later []queue.Login
	for _, f := range bases {
		for _, pr := range f.Pulls() {
			in := f.Input(pr)
			unknown, labellers := in.People(), map[queue.Login]bool{}
			for _, e := range pr.Events {
				labellers[e.Actor] = labellers[e.Actor] || e.Kind == queue.Labeled
			}
			for _, who := range slices.Backward(unknown) {
				switch {
				case labellers[who]:
					people.Members = append(people.Members, who)
				case in.Gate.Labelled() || f.InTrial(pr.Number):
					people.Others = append(people.Others, who)
				default:
					later = append(later, who)
				}
			}
		}
	}
	return bases[0].Run.ration(bases[0].Repo.Quota, people.Members, append(people.Others, later...))
}

// ration lists each person once, and says how many strangers the token can afford to look up.
func (r *Run) ration(q queue.Quota, members, others []queue.Login) queue.People {
	seen := map[queue.Login]bool{}
	fresh := func(who queue.Login) bool {
		first := !seen[who.Key()]
		seen[who.Key()] = true
		return first
	}
	return queue.People{Members: queue.Filter(members, fresh), Others: queue.Filter(others, fresh),
		Strangers: share(r.spare(Outsiders, q).Requests, 1, fewStrangers)}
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

// RulesLast is how long a waiting run goes by a base's rules. They take two requests, and a landing reads them anyway.
func RulesLast(bases int) time.Duration { return RefreshEvery * time.Duration(max(1, bases/4)) }

// CanWait reports whether a base can be left unread, in a run that has too few requests for the rules of them all.
// That is so while CI is at work on each of its trials.
func (f *Facts) CanWait(bases int) bool {
	idle := func(b *TrialBranch) bool {
		pending := func(s queue.Signal) bool { return s.Outcome == queue.OutcomePending }
		return !slices.ContainsFunc(b.Signals, pending) || f.Now.Sub(b.record.Started) > f.Settings.Timeout
	}
	affordable := share(f.Run.spare(Informing, f.Repo.Quota).Requests/2, fewBases, bases)
	short := f.Run.Wait == 0 && !f.Run.StatusOnly && affordable < bases
	return short && !f.IsDefault() && len(f.Branches) > 0 && !slices.ContainsFunc(f.Branches, idle)
}
