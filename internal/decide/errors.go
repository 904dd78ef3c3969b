package decide

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// ConfigError is a mistake in the queue's config. Nothing is changed under a bad one.
type ConfigError struct{ Err error }

func (e ConfigError) Error() string { return e.Err.Error() }
func (e ConfigError) Unwrap() error { return e.Err }

// IsPermanent reports whether an error will come back in every cycle until someone mends its cause.
func IsPermanent(err error) bool {
	return errors.As(err, new(ConfigError)) || queue.Refused(err)
}

// baseErrors are those that have ended the turns of one cycle.
type baseErrors []error

func (e baseErrors) Error() string   { return errors.Join(e...).Error() }
func (e baseErrors) Unwrap() []error { return e }

// MayPass reports whether waiting can help with an error, or with that of any one base.
func MayPass(err error) bool {
	if all, ok := errors.AsType[baseErrors](err); ok {
		return slices.ContainsFunc(all, MayPass)
	}
	return !IsPermanent(err) && !errors.Is(err, queue.ErrTooMany)
}

// NeedsSuccessor reports whether a run that gives up at an error should start another. A refusal does not pass, but a
// stray one must not leave a trial unwatched.
func (r *Run) NeedsSuccessor(err error) bool {
	return MayPass(err) || r.watched && queue.Refused(err) && !errors.As(err, new(baseErrors))
}

// A run gives up after this many failed cycles in a row, or after more if it has time to wait.
const retriesOnce, retriesWaiting = 3, 8

// Retry says how long to wait until an error may have passed, if waiting will help. failures counts those in a row
// before this one, and left is what remains of the run's wait.
func Retry(err error, failures int, now time.Time, left time.Duration) (pause time.Duration, ok bool) {
	pause, limited := pauseAfter(err, failures, now)
	return pause, MayPass(err) && failures < retriesWaiting && (pause <= left || !limited && failures < retriesOnce)
}

// RetryHandOver is Retry for the dispatch of a successor. Nothing else will carry on, so it is tried for all of the
// wait, and after a rate limit even beyond it.
func RetryHandOver(err error, failures int, now time.Time, left time.Duration) (pause time.Duration, ok bool) {
	pause, _ = pauseAfter(err, failures, now)
	return pause, MayPass(err) && (pause <= left || failures < retriesOnce)
}

func pauseAfter(err error, failures int, now time.Time) (pause time.Duration, limited bool) {
	pause = queue.Doubled(time.Second, failures, time.Minute)
	if limit, limited := errors.AsType[*queue.RateLimit](err); limited {
		return min(max(limit.Until.Sub(now), 0), time.Hour) + pause, true
	}
	return pause, false
}

// FailedRunsWindow is how far back a run's failed predecessors are counted. The longest chain of them fits in it.
const FailedRunsWindow = 12 * time.Hour

// Successor says how long a run that has given up waits before it starts the next, after so many of its workflow's
// runs have failed in a row. Ten of them span over an hour, which outlasts any rate limit. Then the chain ends.
func Successor(failedInARow int) (pause time.Duration, ok bool) {
	const longestChain = 10
	return queue.Doubled(time.Minute, failedInARow, linger+time.Minute) - time.Minute, failedInARow < longestChain
}

// ParseConfig reads a config file and checks its templates.
func ParseConfig(name string, data []byte) (*config.File, error) {
	file, err := config.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return file, file.CheckTemplates(wording.CheckCommitTemplate)
}

// RequiresNothing reports that no check would have to pass on a trial, which is an error for a run that writes.
func (f *Facts) RequiresNothing() bool {
	return len(f.Checks().OnTrials().Required) == 0 && !f.Run.StatusOnly
}

// NoChecks is that error. It names the checks that have reported on some commits.
func (f *Facts) NoChecks(signals map[queue.SHA][]queue.Signal) error {
	seen := othersChecks(slices.Concat(slices.Collect(maps.Values(signals))...))
	return ConfigError{errors.New(wording.NoChecks(f.Base, seen))}
}
