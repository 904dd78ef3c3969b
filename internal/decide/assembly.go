package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// This file holds the rules that git must follow as it builds and verifies a trial.

// Guards name the files that no change may break, since the queue would stop once it had landed.
func (f *Facts) Guards() guard.Rules {
	rules := guard.Rules{Owners: f.Settings.Owners}
	if f.IsDefault() {
		fromCI := func(r queue.Requirement) bool { return !stored.OwnContext(r.Name) }
		rules.Setup = &guard.Setup{Base: f.Base, Config: f.Repo.Config, Workflow: f.Run.SelfWorkflow,
			Parse: ParseConfig, RuleChecks: slices.ContainsFunc(f.Rules.Checks, fromCI)}
	}
	return rules
}

// MayChange holds a merge to the files that were put before their owners. Where those are unknown the gate keeps the
// pull request out, and only a try is built.
func (f *Facts) MayChange(pr queue.PullRequest, path string) bool {
	change := f.Changes[HeadOf(&pr)]
	return change == nil || change.Covers(path)
}

// LateConsenters lists those who must be looked up before ConsentedAt can be believed.
func (f *Facts) LateConsenters(n queue.Number) queue.People {
	in := f.Input(f.Repo.Pulls[n])
	return queue.People{Others: in.unknown(in.Gate.Labeller()), Strangers: 1}
}

// ConsentedAt is when a pull request was last consented to. It may bring back only what was reverted before that.
// A try needs no consent to merge, and has none.
func (s *State) ConsentedAt(n queue.Number) (at time.Time, ok bool) {
	if v := s.Verdict(n); v != nil && (v.State.InQueue() || v.State == queue.SetAside) {
		return s.Input(s.Repo.Pulls[n]).Gate.LastConsent(), true
	}
	return at, false
}

// CommitOptions shape the messages of a trial's commits.
func CommitOptions(s config.Settings) wording.CommitOptions {
	return wording.CommitOptions{Method: s.Method, Suffix: s.MessageSuffix, Template: s.CommitMessage}
}
