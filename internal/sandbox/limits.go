package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/graph"
	"github.com/submitqueue/submit-queue/internal/sandbox/rest"
)

// Usage is what one token has consumed since the sandbox started.
type Usage struct {
	REST    int `json:"rest"`
	GraphQL int `json:"graphql"`
	Points  int `json:"points"`
	Writes  int `json:"writes"`  // through the APIs
	Limited int `json:"limited"` // requests refused by a rate limit
	Cut     int `json:"cut"`     // queries that ran out of time
	Fetches int `json:"fetches"` // packs sent
	Pushes  int `json:"pushes"`
}

// Usage returns the consumption of a token, by its name in the request log.
func (s *Server) Usage(user string) Usage {
	return under(s.world.Peek, func() Usage { return s.usage(user) })
}

func (s *Server) usage(user string) Usage { return cmp.Or(s.meters[user], &meter{}).usage }

// quota is an hourly allowance. Its hour starts with its first use.
type quota struct {
	resource    string
	limit, used int
	reset       time.Time
}

type meter struct {
	core, points quota
	enforced     bool
	writes       []time.Time
	usage        Usage
}

func (s *Server) meter(t *forge.Token) *meter {
	m := s.meters[t.Name]
	if m == nil {
		limit := 5000
		if t.IsActions() {
			limit = 1000
		}
		m = &meter{core: quota{resource: "core", limit: limit}, points: quota{resource: "graphql", limit: limit}}
		s.meters[t.Name] = m
	}
	m.enforced = (t.Name == "app" || t.Name == "actions") && !s.world.Quirks.NoRateLimits
	for _, q := range []*quota{&m.core, &m.points} {
		if now := s.world.Now(); !now.Before(q.reset) || !m.enforced {
			q.used, q.reset = 0, now.Add(time.Hour)
		}
	}
	return m
}

func (m *meter) quota(kind string) *quota {
	if kind == KindGraphQL {
		return &m.points
	}
	return &m.core
}

// metered charges for a call and makes it, unless a limit stands in the way.
func (s *Server) metered(call Call, fault Fault, m *meter, do func() answer) answer {
	now, q := s.world.Now(), m.quota(call.Kind)
	m.writes = slices.DeleteFunc(m.writes, func(t time.Time) bool { return now.Sub(t) >= time.Hour })
	if m.enforced && q.used >= q.limit {
		m.usage.Limited++
		return s.primaryLimit(call)
	}
	if wait := max(m.wait(500, time.Hour, now), m.wait(80, time.Minute, now)); m.enforced && call.Write && wait > 0 {
		m.usage.Limited++
		return s.secondaryLimit(call, wait)
	}
	if q.used += max(call.Points, 1); call.Kind == KindGraphQL {
		m.usage.GraphQL, m.usage.Points = m.usage.GraphQL+1, m.usage.Points+call.Points
	} else {
		m.usage.REST++
	}
	if call.Write {
		if m.usage.Writes++; m.enforced {
			m.writes = append(m.writes, now)
		}
	}
	return s.perhapsStale(call, fault, do)
}

// wait is how long until fewer than limit writes lie within the window.
func (m *meter) wait(limit int, window time.Duration, now time.Time) time.Duration {
	if len(m.writes) < limit {
		return 0
	}
	return m.writes[len(m.writes)-limit].Add(window).Sub(now)
}

func (q quota) numbers() map[string]any {
	left := max(0, q.limit-q.used)
	return map[string]any{"limit": q.limit, "used": q.used, "remaining": left, "reset": q.reset.Unix()}
}

func (q quota) describe(h http.Header) {
	h.Set("X-RateLimit-Resource", q.resource)
	for name, value := range q.numbers() {
		h.Set("X-RateLimit-"+name, fmt.Sprint(value))
	}
}

func (m *meter) overview() any {
	search := quota{limit: 30, reset: m.core.reset}
	resources := map[string]any{"core": m.core.numbers(), "graphql": m.points.numbers(), "search": search.numbers()}
	return map[string]any{"rate": m.core.numbers(), "resources": resources}
}

func (s *Server) limited(call Call, message, anchor string) answer {
	status := http.StatusForbidden
	if s.world.Quirks.OtherRateLimitStatus {
		status = http.StatusTooManyRequests
	}
	if call.Kind == KindGraphQL && (anchor == "" || status != http.StatusForbidden) {
		return success(graph.Answer{Errors: []*graph.Problem{{Type: "RATE_LIMITED", Message: message}}})
	}
	return render(rest.Reply{Status: status, Body: map[string]string{
		"message": message, "status": strconv.Itoa(status),
		"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api" + anchor,
	}})
}

func (s *Server) primaryLimit(call Call) answer {
	return s.limited(call, "API rate limit exceeded for installation.", "")
}

func (s *Server) secondaryLimit(call Call, wait time.Duration) answer {
	a := s.limited(call, "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
		"#about-secondary-rate-limits")
	if !s.world.Quirks.NoRetryAfter {
		a.header.Set("Retry-After", strconv.Itoa(int(wait.Seconds())))
	}
	return a
}
