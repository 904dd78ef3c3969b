package github

import (
	"context"
	"net/http"
	"time"
)

// Clock is the passing of time on this machine.
type Clock interface {
	Now() time.Time
	Sleep(context.Context, time.Duration) error
}

// SystemClock is the real one.
type SystemClock struct{}

// Now is the machine's time.
func (SystemClock) Now() time.Time { return time.Now() }

// Sleep waits, unless the context ends first.
func (SystemClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// serverClock follows the Date header, and never runs backwards once it has seen one.
type serverClock struct {
	local        Clock
	date, seenAt time.Time
}

func (c *serverClock) now() time.Time {
	if c.date.IsZero() {
		return c.local.Now().UTC()
	}
	return c.date.Add(c.local.Now().Sub(c.seenAt))
}

func (c *serverClock) observe(header http.Header) {
	date, err := http.ParseTime(header.Get("Date"))
	if err == nil && (c.date.IsZero() || date.After(c.now())) {
		c.date, c.seenAt = date, c.local.Now()
	}
}
