// Package stored owns what the queue leaves on GitHub for later runs: the names of trial branches, the trailers on
// their commits, and the markers in statuses and comments. docs/formats.md describes each format.
package stored

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The contexts of the queue's own statuses.
const (
	HeadContext  = "submit-queue"
	TrialContext = "submit-queue/trial"
)

const (
	versionKey    = "submit-queue"
	markerVersion = "1"
	maxNote       = 400 // characters of GitHub's reason for a refusal
)

// OwnContext reports whether a check's name is one of the queue's own contexts.
func OwnContext(name string) bool {
	return strings.EqualFold(name, HeadContext) || strings.EqualFold(name, TrialContext)
}

// fields is a mark's content. Zero values are left out, and unknown keys are ignored.
type fields url.Values

func (f fields) text(key, value string) fields {
	if value != "" {
		f[key] = []string{value}
	}
	return f
}

func (f fields) number(key string, n int64) fields {
	if n == 0 {
		return f
	}
	return f.text(key, strconv.FormatInt(n, 10))
}

func (f fields) time(key string, t time.Time) fields {
	if t.IsZero() {
		return f
	}
	return f.number(key, t.Unix())
}

func (f fields) String() string {
	return versionKey + "=" + markerVersion + "&" + url.Values(f).Encode()
}

func (f fields) get(key string) string { return url.Values(f).Get(key) }

func (f fields) getNumber(key string) int64 {
	n, err := strconv.ParseInt(f.get(key), 10, 64)
	if err != nil || n < 0 {
		return 0
	}
	return n
}

func (f fields) getTime(key string) time.Time {
	if n := f.getNumber(key); n != 0 {
		return time.Unix(n, 0).UTC()
	}
	return time.Time{}
}

func parseMarker(text string) (fields, bool) {
	values, err := url.ParseQuery(text)
	return fields(values), err == nil && values.Get(versionKey) == markerVersion
}

// onStatus finds the mark in the link of the status with this context.
func onStatus(signals []queue.Signal, context string) (fields, time.Time, bool) {
	for _, s := range signals {
		if s.Source == queue.FromStatus && strings.EqualFold(s.Name, context) {
			_, fragment, _ := strings.Cut(s.URL, "#")
			f, ok := parseMarker(fragment)
			return f, s.At, ok
		}
	}
	return nil, time.Time{}, false
}

// Backoff remembers that GitHub said no, so that it is not asked again at once.
type Backoff struct {
	Kind  queue.ObstacleKind
	Count int
	At    time.Time
	Until time.Time
	Note  string
}

// Again is the next refusal in a row. The wait doubles from first up to longest.
func (r Backoff) Again(kind queue.ObstacleKind, note string, now time.Time, first, longest time.Duration) Backoff {
	if runes := []rune(note); len(runes) > maxNote {
		note = string(runes[:maxNote]) + "…"
	}
	return Backoff{Kind: kind, Count: r.Count + 1, At: now, Until: now.Add(queue.Doubled(first, r.Count, longest)), Note: note}
}

// Holds reports whether the wait is still on, for a pull request last admitted then.
func (r Backoff) Holds(now, admitted time.Time) bool {
	return now.Before(r.Until) && !admitted.After(r.At)
}

// Obstacle is the refusal as it concerns one pull request.
func (r Backoff) Obstacle(n queue.Number) queue.Obstacle {
	return queue.Obstacle{Kind: r.Kind, Pull: n, Detail: r.Note}
}

func (f fields) backoff(r Backoff) fields {
	return f.text("refused", string(r.Kind)).number("times", int64(r.Count)).time("at", r.At).time("until", r.Until).text("why", r.Note)
}

func (f fields) getBackoff() Backoff {
	return Backoff{Kind: queue.ObstacleKind(f.get("refused")), Count: int(min(f.getNumber("times"), 1<<20)),
		At: f.getTime("at"), Until: f.getTime("until"), Note: f.get("why")}
}
