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

// setupError is a mistake in the repository's set-up that keeps a base's queue from going on.
type setupError struct{ error }

// IsPermanent reports whether an error will come back in every cycle until someone mends its cause.
func IsPermanent(err error) bool {
	return errors.As(err, new(ConfigError)) || errors.As(err, new(setupError)) || queue.Refused(err)
}

// A run gives up after this many failed cycles in a row, or after more if it has time to wait.
const retriesOnce, retriesWaiting = 3, 8

// Retry says how long to wait until an error may have passed, if waiting will help. failures counts those in a row
// before this one, and left is what remains of the run's wait.
func Retry(err error, failures int, now time.Time, left time.Duration) (pause time.Duration, ok bool) {
	if failures >= retriesWaiting || errors.Is(err, queue.ErrTooMany) {
		return 0, false
	}
	if limit, limited := errors.AsType[*queue.RateLimit](err); limited {
		pause = max(limit.Until.Sub(now), 0) + queue.Doubled(time.Second, failures, time.Hour)
		return pause, pause <= left
	}
	pause = queue.Doubled(time.Second, failures, time.Minute)
	return pause, !IsPermanent(err) && (failures < retriesOnce || pause <= left)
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
