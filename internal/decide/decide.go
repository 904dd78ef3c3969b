// Package decide makes every decision of a run, with no I/O and no clock. The engine reads Facts, and then repeats:
//
//	state := Judge(facts)  // where each pull request and trial stands
//	step := Next(state)    // what to do about it
//	facts.After(result)    // for each effect that it has applied
//
// until a step is empty. docs/dev/architecture.md says where a new condition, command or effect goes.
package decide

import "github.com/submitqueue/submit-queue/internal/queue"

// stages lists all that the queue does for a base, most urgent first. What moves the queue comes before what only
// informs, and commands come before the trials that they bear on.
var stages = []struct {
	decide    func(*State, *Step)
	tier      Tier
	forStatus bool // it bears on what the status command shows
}{
	{(*State).dispatchAfterLandings, Landing, false},
	{(*State).followUp, Landing, true},
	{(*State).mergeNext, Landing, false},
	{(*State).landReread, Landing, false},
	{(*State).landFirst, Landing, false},
	{(*State).obeyCommands, Starting, true},
	{(*State).obeyChat, Starting, true},
	{(*State).restoreBases, Starting, false},
	{(*State).retargetFreed, Starting, false},
	{(*State).endImpasses, Starting, false},
	{(*State).endMissed, Starting, false},
	{(*State).readHints, Starting, false},
	{(*State).rationStarts, Starting, false},
	{(*State).rereadRemembered, Starting, false},
	{(*State).readSilent, Starting, true},
	{(*State).followPlan, Starting, true},
	{(*State).dispatchOverdueCI, Starting, false},
	{(*State).dispatchOverdueAfterMerge, Starting, false},
	{(*State).answerTries, Answering, false},
	{(*State).deleteEndedTries, Starting, false},
	{(*State).discardFlawed, Starting, false},
	{(*State).deleteLeftovers, Starting, false},
	{(*State).stopFailed, Starting, false},
	{(*State).testNewlyStacked, Answering, false},
	{(*State).logStalls, Answering, false},
	{(*State).denyCommands, Answering, false},
	{(*State).answerAsks, Answering, false},
	{(*State).notify, Answering, false},
	{(*State).turnOffLapsed, Answering, false},
	{(*State).tidy, Answering, false},
	{(*State).recordStops, Informing, false},
	{(*State).announce, Answering, false},
	{(*State).recordTidy, Answering, false},
	{(*State).retireDoubles, Answering, false},
	{(*State).updateStatuses, Informing, false},
	{(*State).updateComments, Informing, false},
	{(*State).updateLabels, Informing, false},
	{(*State).cherryPick, Answering, false},
	{(*State).wakeToReadAgain, Answering, false},
}

// Passes are the tiers up to which a cycle serves all its bases, one pass after the other. So no base's landing waits
// for another's trials or comments.
var Passes = []Tier{Landing, Starting, Informing, Outsiders}

// Next gives the effects of the first stage that has any, of those up to a tier. If there are none, the base's turn in
// that pass is over.
func Next(s *State, upTo Tier) Step {
	s.Run.work[s.Base] = s.work()
	step := newStep(s.Facts, upTo)
	for _, stage := range stages {
		if len(step.Effects) == 0 && stage.tier <= upTo && (stage.forStatus || !s.Run.StatusOnly) {
			step.tier = stage.tier
			stage.decide(s, &step)
		}
	}
	return step
}

// landFirst lands what has passed. A stop that has yet to be carried out is in the verdicts already.
func (s *State) landFirst(step *Step) {
	if s.Plan.Land != 0 {
		s.followPlan(step)
	}
}

// followUp does what the result of an effect called for, and then ends a cycle that a failure has doomed.
func (s *State) followUp(step *Step) {
	for _, effects := range s.followUps {
		step.once(effects...)
	}
	if s.failure != nil {
		step.add(queue.GiveUp{Err: s.failure})
	}
}

// MaxSteps bounds a cycle against a fault of the queue's own. Each step lands, ejects, learns or tells something.
func (f *Facts) MaxSteps() int { return 1000 + 20*len(f.Repo.Pulls) + 10*len(f.Branches) }
