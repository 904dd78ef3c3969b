package gate

import (
	"cmp"
	"time"

	"github.com/submitqueue/submit-queue/internal/calendar"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// DependsOn lists the pull requests that the description names. Whether those have landed is the caller's to judge.
func (in Input) DependsOn() []command.Reference { return in.fields.DependsOn }

// fieldConditions are those that the description sets.
func (in Input) fieldConditions() (all []queue.Condition) {
	if in.fields.Unreadable != "" {
		all = append(all, queue.Condition{Kind: queue.DependenciesRead, Items: []string{in.fields.Unreadable}})
	}
	if len(in.fields.MergeAfter) == 0 {
		return all
	}
	after, err := in.mergeAfter()
	if err != nil {
		return append(all, queue.Condition{Kind: queue.MergeTimeCome, Items: []string{err.Error()}})
	}
	return append(all, queue.Condition{Kind: queue.MergeTimeCome, Met: !in.Now.Before(after), At: after})
}

// mergeAfter is the latest time that the description names. It is zero if there is none.
func (in Input) mergeAfter() (after time.Time, err error) {
	zone := cmp.Or(in.Zone, time.UTC)
	for _, typed := range in.fields.MergeAfter {
		at, err := calendar.ParseMoment(typed, zone)
		if err != nil {
			return time.Time{}, err
		}
		after = queue.Latest(after, at.In(zone))
	}
	return after, nil
}
