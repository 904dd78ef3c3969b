package sandbox

import (
	"net/http"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/rest"
	"github.com/submitqueue/submit-queue/internal/sandbox/smarthttp"
)

func gitRefusal(status int, message string) answer {
	header := http.Header{"Www-Authenticate": {`Basic realm="GitHub"`}}
	return render(rest.Reply{Status: status, Header: header, Body: []byte(message + "\n")})
}

const badGitCredentials = "Invalid username or token. Password authentication is not supported for Git operations."

func (s *Server) serveGit(r *http.Request, owner, name, service string, body []byte) answer {
	stage := "result"
	if service == "info/refs" {
		service, stage = r.URL.Query().Get("service"), "advertisement"
	}
	token, denied := s.authenticate(r, false)
	v2 := strings.Contains(r.Header.Get("Git-Protocol"), "version=2")
	session := smarthttp.Session{World: s.world, Token: token, V2: v2}
	if denied != nil {
		return gitRefusal(401, badGitCredentials)
	}
	if refusal := s.admitGit(&session, owner, name, service); refusal.status != 0 {
		return refusal
	}
	reply := func(body []byte, err error) answer {
		if err != nil {
			return gitRefusal(400, err.Error())
		}
		return answer{http.StatusOK, http.Header{"Content-Type": {"application/x-" + service + "-" + stage}}, body}
	}
	call := newCall(KindFetch, token, r, nil)
	switch {
	case stage == "advertisement":
		return reply(session.Advertise(service), nil)
	case smarthttp.IsProbe(body):
		return reply([]byte{}, nil)
	case service == smarthttp.Receive:
		call.Kind, call.Write = KindPush, true
		return s.exchange(call, func(Fault) answer {
			s.world.Peek(func() { s.meter(token).usage.Pushes++ })
			return reply(session.Push(body))
		})
	case smarthttp.ListsRefs(body):
		return reply(session.ListRefs(body))
	}
	return s.exchange(call, func(Fault) answer {
		result, pack, err := session.Fetch(body)
		if pack {
			s.world.Peek(func() { s.meter(token).usage.Fetches++ })
		}
		return reply(result, err)
	})
}

// admitGit finds the session's repository. It returns no answer if the caller may go on.
func (s *Server) admitGit(session *smarthttp.Session, owner, name, service string) (refusal answer) {
	w, t := s.world, session.Token
	w.Do(func() {
		session.Repo = w.Repo(owner, name)
		readable := session.Repo != nil && w.Allow(t, forge.Read, "contents") == nil
		switch pushing := service == smarthttp.Receive; {
		case !pushing && service != smarthttp.Upload:
			refusal = gitRefusal(403, "Please upgrade your git client. Only the smart protocol is served.")
		case t.Login == "" && (pushing || !readable):
			refusal = gitRefusal(401, "No anonymous write access.")
		case !readable:
			refusal = gitRefusal(404, "Repository not found.")
		case pushing && w.MayPush(t, session.Repo) != nil:
			refusal = gitRefusal(403, "Permission to "+session.Repo.FullName()+".git denied to "+t.Login+".")
		}
	})
	return refusal
}
