package decide

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/depend"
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
)

// Select names the pull requests that matter: those labelled, commanded, in a trial, or last told something that may no
// longer be true. It leaves out those that the run remembers, and that have not changed.
func (r *Repo) Select(run *Run, trials []*TrialBranch, also []queue.Number, now time.Time) queue.Selection {
	wanted := slices.Concat(run.ExtraPulls, also, slices.Sorted(maps.Keys(run.unreadable)))
	for _, b := range trials {
		wanted = append(wanted, numbers(b.record.Members)...)
	}
	for _, pr := range r.Recent.Pulls {
		pr.Comments = queue.Map(run.memory.comments[pr.Number], func(g gist) queue.Comment {
			return queue.Comment{Body: g.marker.On("")}
		})
		if unfinished(pr, now) {
			wanted = append(wanted, pr.Number)
		}
	}
	asks, bots := r.asks(run, now), r.trustedBots()
	for _, a := range asks {
		if a.open && (r.Writers[a.by.Key()] || a.by.In(bots)) {
			wanted = append(wanted, a.pull)
		}
	}
	byWriters, byOthers := r.reviewAsks(run, now)
	wanted = slices.Concat(wanted, byWriters, r.owingTidy(run))
	maybe := queue.Unique(slices.Concat(pullsOf(asks), byOthers, r.changedLately(run, now)))
	s := r.SelectOnly(nil)
	if run.memory.holds() {
		wanted = r.recall(run, wanted, maybe, now)
	} else {
		s.Labels = r.queueLabels()
	}
	if !run.DryRun { // a look at the queue must show all of it
		s.Points = max(cheapReading, run.spare(Starting, r.Quota).Points/2)
	}
	dealtWith := setOf(wanted)
	maybe = slices.DeleteFunc(maybe, func(n queue.Number) bool { return dealtWith[n] || run.memory.unchanged(n) })
	most := r.mostOthers(run)
	s.Numbers, r.unread = append(wanted, rotate(maybe, most, now)...), max(0, len(maybe)-most)
	return s
}

// owingTidy lists the landed pull requests whose comment says that their branch or issues are still to be seen to.
func (r *Repo) owingTidy(run *Run) []queue.Number {
	return queue.Filter(slices.Sorted(maps.Keys(run.memory.comments)), func(n queue.Number) bool {
		return slices.ContainsFunc(r.ownComments(run, n), func(g gist) bool { return g.marker.Tidy == stored.TidyOwed })
	})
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

// changedLately lists, newest first, the pull requests that may have work though no command for it has been seen.
func (r *Repo) changedLately(run *Run, now time.Time) []queue.Number {
	anyOpen, anyClosed := r.watchesAll() || run.memory.buried, r.CherryPicks()
	all := queue.Filter(slices.Concat(r.Open.Pulls, r.Recent.Pulls), func(pr queue.PullRequest) bool {
		return pr.Updated.After(CommandsSince(now)) && (anyOpen && pr.State == queue.PullOpen || anyClosed)
	})
	slices.SortStableFunc(all, func(a, b queue.PullRequest) int { return b.Updated.Compare(a.Updated) })
	return queue.Map(all, func(pr queue.PullRequest) queue.Number { return pr.Number })
}

// mostOthers is how many pull requests a cycle reads that only may have work. Under the Kubernetes workflow, a reviewer
// may have no role, and so is not told from an outsider until then.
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

// rotate takes most of a list: its start, and a part of the rest that each minute draws anew, so none stays buried.
func rotate(all []queue.Number, most int, now time.Time) []queue.Number {
	if len(all) <= most {
		return all
	}
	first := fixedPart(most)
	rest := all[first:]
	from := rand.New(rand.NewPCG(uint64(now.Unix()/60), 0)).IntN(len(rest))
	return slices.Concat(all[:first], slices.Concat(rest[from:], rest)[:most-first])
}

func fixedPart(most int) int { return most * 2 / 3 }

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
		return m.Outgrown(pr) || pr.State == queue.PullClosed && !m.Outgrew.IsZero()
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
		// What a status comment says of a force-push below takes git's word, which an idle cycle does not get.
		_, commented := in.Gate.OwnComment(stored.StatusComment)
		return f.Settings.Owners || in.Gate.Labelled() || pr.AutoMerge || unfinished(*pr, f.Now) ||
			in.NeedsPushTime() || len(in.Gate.Comparisons()) > 0 || in.Pending().Any() ||
			commented && len(depend.Comparisons(*pr)) > 0
	}
	return f.IsDefault() && len(f.Branches) == 0 && !f.Run.StatusOnly && !slices.ContainsFunc(f.Open(), busy)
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
// That is so if each of its trials has a required workflow under way, whose end will start another run.
func (f *Facts) CanWait(bases int) bool {
	const perBase = 2
	willWake := func(b *TrialBranch) bool {
		underWay := slices.ContainsFunc(b.Signals, func(s queue.Signal) bool {
			required := s.Source == queue.FromWorkflow && slices.Contains(f.Settings.Workflows, s.Name)
			return required && s.Outcome == queue.OutcomePending
		})
		woke := finishing(b.Signals, f.Now) || wokeTooSoon(b.Signals)
		return underWay && !woke && f.Now.Sub(b.record.Started) < f.Settings.Timeout
	}
	named := slices.ContainsFunc(f.Pulls(), func(pr *queue.PullRequest) bool {
		return slices.Contains(f.Run.ExtraPulls, pr.Number)
	})
	woken := f.Run.Wait == 0 && f.Run.SelfWorkflow != "" && !f.Run.DryRun
	short := share(f.Run.spare(Informing, f.Repo.Quota).Requests/perBase, fewBases, bases) < bases
	return woken && short && !named && !f.IsDefault() && len(f.Branches) > 0 &&
		len(queue.Filter(f.Branches, willWake)) == len(f.Branches)
}
