package decide

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file gathers what package coverage needs. The workflows come from git, so only a cycle that has a clone reads
// them. The others go by the trials' records, on which nothing lands.

// Coverage is what the base asks of CI. A ruleset that nobody has asked about is taken to bind the token.
func (f *Facts) Coverage() coverage.Setup {
	s := coverage.Setup{Repository: f.Repo.Name, DefaultBranch: f.Repo.DefaultBranch, Base: f.Base,
		Settings: f.Settings, ConfigPath: path.Clean(cmp.Or(f.Repo.Config.Name(), config.Path)),
		Required: f.Checks().OnTrials().Required, Dispatches: f.Repo.Dispatches()}
	s.Pinned = coverage.Pinned(s, f.Rules.Pins, func(id queue.RulesetID) bool {
		return !s.Dispatches && (f.bypasses[id] || id == 0 && f.Rules.ClassicUnseen)
	})
	return s
}

// span is two commits, of which the second is compared with the first.
type span struct{ from, to queue.SHA }

// shownOf is the span that CI sees of a trial.
func shownOf(r queue.Record, tip queue.SHA) span { return span{cmp.Or(r.Undone.Tip, r.Root), tip} }

func (f *Facts) baseSpan() span { return span{f.Tip().SHA, f.Tip().SHA} }

// change gives a span's, or asks for it. The trial is the one whose record names the commits, if any does.
func (f *Facts) change(step *Step, of span, trial queue.TrialID) (c coverage.Change, known bool) {
	if c, known = f.spans[of]; !known {
		step.add(queue.ReadChange{From: of.from, To: of.to, Trial: trial})
	}
	return c, known
}

func (f *Facts) afterReadChange(e queue.ReadChange, r queue.Applied) error {
	if b := f.Branch(e.Trial); b != nil && errors.Is(r.Err, queue.ErrNoCommit) {
		b.Flaw = r.Err
		return nil
	}
	if e.MayBeGone && errors.Is(r.Err, queue.ErrNoCommit) {
		r.Value, r.Err = coverage.Change{Unlisted: true}, nil
	}
	if r.Err == nil {
		f.spans[span{e.From, e.To}] = r.Value.(coverage.Change)
		f.chooseForm()
	}
	return r.Err
}

// chooseForm works out the form of new trials. It is zero until the workflows of the base's tip have been read.
func (f *Facts) chooseForm() {
	f.Form = queue.FormChoice{}
	if c, known := f.spans[f.baseSpan()]; known {
		f.Form = f.Coverage().Form(c.After)
	}
}

// learnForm asks for what the form depends on, before anything is built, landed or blamed. It reports whether it did.
func (s *State) learnForm(step *Step) (asked bool) {
	_, read := s.spans[s.baseSpan()] // for a hint, or for signs of risk
	if !s.Served || !read && !s.findings.inspected && len(s.Plan.Eject) == 0 && !s.Run.StatusOnly {
		return false
	}
	if _, known := s.change(step, s.baseSpan(), 0); !known {
		return true
	}
	// A bypass costs a request to learn of, and matters only where one commit is, or would be, the form.
	matters := s.Form.Pinned != "" ||
		slices.ContainsFunc(slices.Collect(maps.Values(s.findings.obstacles)), lacksForm) ||
		slices.ContainsFunc(s.Trials, func(t queue.Trial) bool { return t.Landable && t.Exact != "" })
	if !matters || s.Repo.Dispatches() {
		return false
	}
	pinned := s.Coverage().Pinned
	for _, pin := range s.Rules.Pins {
		switch _, read := s.bypasses[pin.Ruleset]; {
		case !slices.Contains(pinned, pin.Check), s.bypasses[pin.Ruleset]:
		case read || pin.Ruleset == 0: // one that binds settles it
			return false
		default:
			return step.once(queue.ReadBypass{Ruleset: pin.Ruleset})
		}
	}
	return false
}

func lacksForm(o queue.Obstacle) bool { return o.Kind == queue.NoForm }

func (f *Facts) afterReadBypass(id queue.RulesetID, passes bool) {
	f.bypasses[id] = passes
	f.chooseForm()
	if len(f.Coverage().Pinned) == 0 {
		maps.DeleteFunc(f.findings.obstacles, func(_ Head, o queue.Obstacle) bool { return lacksForm(o) })
	}
}
