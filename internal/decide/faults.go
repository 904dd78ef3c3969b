package decide

import (
	"errors"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ConfigError is a fault in the queue's config. Nothing is changed under a bad one.
type ConfigError struct{ Err error }

func (e ConfigError) Error() string { return e.Err.Error() }
func (e ConfigError) Unwrap() error { return e.Err }

// setupError is a fault of the repository's set-up that keeps a base's queue from going on.
type setupError struct{ error }

// Lasting reports whether an error will come back in every cycle until someone mends its cause.
func Lasting(err error) bool {
	return errors.As(err, new(ConfigError)) || errors.As(err, new(setupError)) || queue.Refused(err)
}

// A run gives up after this many failed cycles in a row, or after more if it has time to wait.
const retriesOnce, retriesWaiting = 3, 8

// Retry says how long to wait until a fault may have passed, if waiting will help. failures counts those in a row
// before this one, and left is what remains of the run's wait.
func Retry(fault error, failures int, now time.Time, left time.Duration) (pause time.Duration, ok bool) {
	if failures >= retriesWaiting || errors.Is(fault, queue.ErrTooMany) {
		return 0, false
	}
	if limit, limited := errors.AsType[*queue.RateLimit](fault); limited {
		pause = max(limit.Until.Sub(now), 0) + queue.Doubled(time.Second, failures, time.Hour)
		return pause, pause <= left
	}
	pause = queue.Doubled(time.Second, failures, time.Minute)
	return pause, !Lasting(fault) && (failures < retriesOnce || pause <= left)
}
