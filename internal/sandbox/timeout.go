package sandbox

import (
	"cmp"
	"net/http"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/graph"
	"github.com/submitqueue/submit-queue/internal/sandbox/rest"
)

const (
	queryTimeLimit = 10 * time.Second
	heaviestQuery  = 500 // in pull requests and connections
	cutPenalty     = 10  // points; GitHub says that there is a penalty, but not how large
)

// tooHeavy reports whether a query of some weight would outlast GitHub's time limit.
func (s *Server) tooHeavy(weight int) bool {
	return weight > cmp.Or(s.world.Quirks.HeaviestQuery, heaviestQuery)
}

// cut ends a query that has run out of time. GitHub has two answers for that, which take turns here.
func (s *Server) cut(call *Call, m *meter) answer {
	s.world.Advance(queryTimeLimit)
	call.Points += cutPenalty
	m.points.used += cutPenalty
	m.usage.Points += cutPenalty
	if m.usage.Cut++; m.usage.Cut%2 == 0 {
		return failure(forge.Refuse(http.StatusGatewayTimeout, "We couldn't respond to your request in time."))
	}
	problem := &graph.Problem{Message: graph.TimedOut}
	body := graph.Answer{Data: []byte("null"), Errors: []*graph.Problem{problem}}
	return render(rest.Reply{Status: http.StatusBadGateway, Body: body})
}
