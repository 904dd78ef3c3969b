package decide

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file decides whose permission is looked up. That takes a request, and anyone can give a command.

const (
	// fewStrangers is how many people are looked up at once, with nothing to show that they have a role.
	fewStrangers = 5
	// mostStoppers is how many more are before a landing, if they have said to stop it.
	mostStoppers = 60
)

// People lists those whose permission bears on a pull request of some bases. landing names those that are about to.
func People(landing []queue.Number, bases ...*Facts) queue.People {
	type person struct {
		queue.Login
		rank int // the lowest is looked up first
	}
	var others []person
	run, members, stoppers := bases[0].Run, map[queue.Login]bool{}, map[queue.Login]bool{}
	for _, f := range bases {
		for _, pr := range f.Pulls() {
			addMembers(members, pr)
			in := f.Input(pr)
			queued, stopped, associated := in.Gate.Labelled() || f.InTrial(pr.Number), stoppersOf(in), associatesOf(pr)
			if slices.Contains(landing, pr.Number) { // a delegation ends with its writer's access, so that is read again
				for _, who := range in.Gate.Delegators() {
					members[who], others = true, append(others, person{Login: who})
				}
			}
			for _, who := range slices.Backward(in.People()) { // so those who spoke last come first
				stops := stopped[who] && slices.Contains(landing, pr.Number)
				if stops {
					stoppers[who] = true
				}
				others = append(others, person{who, rankOf(stops, associated[who], !run.lookedUp[who.Key()],
					queued && stopped[who], queued)})
			}
		}
	}
	slices.SortStableFunc(others, func(a, b person) int { return cmp.Compare(a.rank, b.rank) })
	var people queue.People
	for _, p := range others {
		if members[p.Login] {
			people.Members = append(people.Members, p.Login)
		} else {
			people.Others = append(people.Others, p.Login)
		}
	}
	quota := bases[0].Repo.Quota
	people.Strangers = min(len(stoppers), share(run.spare(Landing, quota).Requests, fewStrangers, mostStoppers))
	return run.ration(quota, people)
}

// rankOf orders by some reasons to come first, of which the earlier ones weigh more.
func rankOf(reasons ...bool) (rank int) {
	for _, holds := range reasons {
		if rank *= 2; !holds {
			rank++
		}
	}
	return rank
}

// addMembers adds those whom a pull request shows to have a role: they have labelled it, or reviewed it as a writer.
func addMembers(members map[queue.Login]bool, pr *queue.PullRequest) {
	for _, e := range pr.Events {
		members[e.Actor] = members[e.Actor] || e.Kind == queue.Labeled
	}
	for _, r := range pr.Reviews {
		members[r.Author] = members[r.Author] || r.Writer
	}
}

func stoppersOf(in Input) map[queue.Login]bool {
	stops := queue.Filter(in.Gate.Commands, command.Stops)
	return setOf(queue.Map(stops, func(c queue.Command) queue.Login { return c.By }))
}

func associatesOf(pr *queue.PullRequest) map[queue.Login]bool {
	texts := append(queue.Map(pr.AllReviews, func(r queue.SubmittedReview) queue.Comment { return r.Comment }),
		pr.Comments...)
	texts = queue.Filter(texts, func(c queue.Comment) bool { return c.Associated })
	return setOf(queue.Map(texts, func(c queue.Comment) queue.Login { return c.Author }))
}

// ration lists each person once, and allows as many more strangers as outsiders may cost.
func (r *Run) ration(q queue.Quota, people queue.People) queue.People {
	seen := map[queue.Login]bool{}
	fresh := func(who queue.Login) bool {
		first := !seen[who.Key()]
		seen[who.Key()] = true
		return first
	}
	return queue.People{Members: queue.Filter(people.Members, fresh), Others: queue.Filter(people.Others, fresh),
		Strangers: people.Strangers + share(r.spare(Outsiders, q).Requests, 0, fewStrangers)}
}

// TakeWriters takes the answers, by Login.Key. A later cycle asks again, but first about other people.
func (r *Repo) TakeWriters(run *Run, writers map[queue.Login]bool) {
	for who, writes := range writers {
		r.Writers[who], run.lookedUp[who] = writes, !writes
	}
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

// GuessAll is the same for those who have added a label, or opened a pull request from one of the repository's branches.
func GuessAll(people queue.People) map[queue.Login]bool {
	return setOf(queue.Map(people.Others, queue.Login.Key))
}
