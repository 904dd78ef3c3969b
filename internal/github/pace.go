package github

import (
	"context"
	"slices"
	"sort"
	"time"
)

// GitHub allows 80 writes a minute, to all the workflows of a repository together.
const writesPerMinute = 60

// Pace spaces writes out. GitHub's limits on them cannot be read in advance, so they are counted here.
type Pace struct {
	clock  *serverClock
	writes []time.Time
}

// Recall counts writes that earlier runs left visible.
func (p *Pace) Recall(times []time.Time) {
	p.writes = append(p.writes, times...)
	slices.SortFunc(p.writes, time.Time.Compare)
}

// LastHour is how many writes are known from the last hour.
func (p *Pace) LastHour() int {
	since := p.clock.now().Add(-time.Hour)
	p.writes = slices.DeleteFunc(p.writes, since.After)
	return len(p.writes)
}

// Delay is how long the write after the next `ahead` would have to wait.
func (p *Pace) Delay(ahead int) time.Duration {
	oldest := len(p.writes) + ahead - writesPerMinute
	if oldest < 0 {
		return 0
	}
	return max(0, p.writes[oldest].Add(time.Minute+time.Second).Sub(p.clock.now()))
}

// Room is how many writes can go out before one has to wait.
func (p *Pace) Room() int {
	return sort.Search(writesPerMinute, func(ahead int) bool { return p.Delay(ahead) > 0 })
}

func (p *Pace) take(ctx context.Context) error {
	if d := p.Delay(0); d > 0 {
		if err := p.clock.local.Sleep(ctx, d); err != nil {
			return err
		}
	}
	p.writes = append(p.writes, p.clock.now())
	return nil
}
