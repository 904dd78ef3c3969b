package actions

import (
	"time"

	"github.com/rhysd/actionlint"
	"github.com/robfig/cron/v3"
)

// RunsAMonth counts how often the workflow's schedule starts it in 31 days.
func (f *File) RunsAMonth() (runs int) {
	schedule, ok := trigger[*actionlint.ScheduledEvent](f, Schedule)
	if !ok {
		return 0
	}
	start := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC).Add(-time.Second)
	end := start.AddDate(0, 0, 31)
	for _, entry := range schedule.Schedules {
		var times cron.Schedule
		parser := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow)
		if guarded(func() (err error) { times, err = parser.Parse(text(entry.Cron)); return err }) != nil {
			continue
		}
		for at := times.Next(start); !at.IsZero() && !at.After(end); at = times.Next(at) {
			runs++
		}
	}
	return runs
}
