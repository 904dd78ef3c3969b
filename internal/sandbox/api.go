package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/graph"
	"github.com/submitqueue/submit-queue/internal/sandbox/rest"
)

func (s *Server) serveREST(r *http.Request, escapedPath string, body []byte) answer {
	path, _ := url.PathUnescape(escapedPath)
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = path, escapedPath
	token, denied := s.authenticate(r, rest.AsApp(path))
	call := &Call{Body: body, Request: Request{
		User: token.Name, Method: r.Method, Path: path, Query: r.URL.RawQuery, Kind: KindREST, Write: r.Method != http.MethodGet,
	}}
	return s.exchange(call, func(fault Fault) (a answer) {
		if denied != nil {
			return failure(denied)
		}
		s.world.Do(func() {
			m := s.meter(token)
			if path == "/rate_limit" {
				a = success(m.overview())
				return
			}
			a = s.metered(*call, m, &m.core, 1, func() answer {
				return s.perhapsStale(*call, fault, func() answer { return render(rest.Serve(s.world, token, r, body)) })
			})
			if !call.Write && a.status == http.StatusOK {
				tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(append([]byte(secretOf(r)), a.body...)))
				if a.header.Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
					a.status, a.body, m.core.used = http.StatusNotModified, nil, m.core.used-1
				}
			}
			m.core.describe(a.header)
		})
		s.recorder.rest(*call, escapedPath, a)
		return a
	})
}

func (s *Server) serveGraphQL(r *http.Request, body []byte) answer {
	token, denied := s.authenticate(r, false)
	if denied == nil && token.Login == "" {
		denied = forge.Refuse(401, "This endpoint requires you to be authenticated.")
	}
	var request graph.Request
	decoder := json.NewDecoder(bytes.NewReader(body))
	if decoder.UseNumber(); decoder.Decode(&request) != nil && denied == nil {
		denied = forge.Refuse(400, "Problems parsing JSON")
	}
	op, problems := graph.Prepare(request)
	call := &Call{Body: body, Request: Request{User: token.Name, Method: r.Method, Path: "/graphql", Kind: KindGraphQL}}
	if op != nil {
		call.Write, call.Points = op.Mutation, op.Cost
		s.recorder.graphQL(request)
	}
	return s.exchange(call, func(fault Fault) (a answer) {
		switch {
		case denied != nil:
			return failure(denied)
		case op == nil:
			return success(graph.Answer{Errors: problems})
		}
		s.world.Do(func() {
			m := s.meter(token)
			a = s.metered(*call, m, &m.points, op.Cost, func() answer {
				return s.perhapsStale(*call, fault, func() answer {
					budget := graph.Budget{Limit: m.points.limit, Used: m.points.used, Reset: m.points.reset}
					return success(op.Execute(s.world, token, budget, fault.lostField()))
				})
			})
			m.points.describe(a.header)
		})
		return a
	})
}
