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
	forStatus bool // it bears on what the status command shows
}{
	{(*State).dispatchAfterLandings, false},
	{(*State).followUp, true},
	{(*State).mergeNext, false},
	{(*State).landReread, false},
	{(*State).obeyCommands, true},
	{(*State).obeyChat, true},
	{(*State).endImpasses, false},
	{(*State).endMissed, false},
	{(*State).followPlan, true},
	{(*State).dispatchOverdueCI, false},
	{(*State).dispatchOverdueAfterMerge, false},
	{(*State).answerTries, false},
	{(*State).deleteEndedTries, false},
	{(*State).discardFlawed, false},
	{(*State).deleteLeftovers, false},
	{(*State).stopFailed, false},
	{(*State).logStalls, false},
	{(*State).denyCommands, false},
	{(*State).announce, false},
	{(*State).updateStatuses, false},
	{(*State).updateComments, false},
	{(*State).updateLabels, false},
	{(*State).cherryPick, false},
	{(*State).wakeToReadAgain, false},
}

// Next gives the effects of the first stage that has any. If there are none, the base's cycle is over.
func Next(s *State) Step {
	step := newStep(s.Facts, s.ReservedWrites())
	for _, stage := range stages {
		if len(step.Effects) == 0 && (stage.forStatus || !s.Run.StatusOnly) {
			stage.decide(s, &step)
		}
	}
	return step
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
