package sandbox_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func TestFaults(t *testing.T) {
	h := sandboxtest.New(t, nil)
	h.Open("one", files{"one": ""})
	arm := func(fault string) step { return step{"", "POST /_sandbox/faults", fault, 200, "", ""} }
	play(t, h, []step{
		{"", "POST /_sandbox/faults", `{"effect": "error", "paht": "x"}`, 400, "", ""},
		arm(`{"effect": "error", "user": "app", "write": true}`),
		arm(`{"effect": "error", "status": 500, "path": "/comments", "method": "POST", "after": true}`),
		{"app", "GET issues/1/comments", "", 200, "*.body", ""},
		{"app", "POST issues/1/comments", `{"body": "lost"}`, 502, "", ""},
		{"app", "POST issues/1/comments", `{"body": "kept"}`, 500, "", ""},
		arm(`{"effect": "stale"}`),
		{"app", "GET issues/1/comments", "", 200, "*.body", ""},
		{"app", "GET issues/1/comments", "", 200, "*.body", "kept"},
		arm(`{"effect": "bad_credentials", "skip": 1}`),
		{"app", "GET pulls/1", "", 200, "", ""},
		{"app", "GET pulls/1", "", 401, "", ""},
		arm(`{"effect": "partial", "field": "labels"}`),
		{"", "GET /_sandbox/events?after=4", "", 200, "*.kind *.actor", "opened comment alice app[bot]"},
	}...)
	holds(t, pull(h, 1, "title labels(first: 1) {totalCount}"), `"title":"one","labels":null`, `"path":["repository","pullRequest","labels"]`)
	play(t, h, arm(`{"effect": "rate_limit"}`), arm(`{"effect": "error", "kind": "push", "after": true}`))
	equal(t, h.Do("app", "GET pulls", "").Header.Get("X-RateLimit-Remaining"), "0")
	out, _ := sandboxtest.Git(clone(t, h), "app", "push", "origin", "main:landed")
	holds(t, out, "502")
	h.Must("app", "GET branches/landed", "")
}

func TestRateLimits(t *testing.T) {
	h := sandboxtest.New(t, nil)
	h.Open("one", files{"one": ""})
	write := func() sandboxtest.Response { return h.Do("actions", "POST issues/1/labels", `["x"]`) }
	for i := range 500 {
		if i > 0 && i%80 == 0 {
			refused := write()
			equal(t, refused.Header.Get("Retry-After"), "60")
			holds(t, refused.Body, "secondary-rate-limits")
			h.Advance(time.Minute)
		}
		equal(t, write().Status, 200)
	}
	equal(t, write().Header.Get("Retry-After"), "3240")
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 125 {
				equal(t, h.Do("actions", "GET labels", "").Status, 200)
			}
		})
	}
	readers.Wait()
	equal(t, h.Do("actions", "GET labels", "").Status, 403)
	equal(t, h.Must("actions", "GET /rate_limit", "").Get("resources.core.remaining", "resources.graphql.remaining"), "0 1000")
	const dear = `{rateLimit {cost} repository(owner: "owner", name: "repo") {pullRequests(first: 100) {nodes {
		commits(first: 100) {nodes {commit {parents(first: 1) {totalCount}}}}}}}}`
	for range 10 {
		equal(t, h.Query("actions", dear, nil).Get("data.rateLimit.cost"), "101")
	}
	equal(t, h.Query("actions", dear, nil).Get("errors.0.type"), "RATE_LIMITED")
	equal(t, h.Usage("actions"), sandbox.Usage{REST: 1000, GraphQL: 10, Points: 1010, Writes: 500, Limited: 9})
	h.Advance(time.Hour)
	equal(t, write().Status, 200)
}

func TestAppAuthentication(t *testing.T) {
	h := sandboxtest.New(t, nil)
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	equal(t, err, nil)
	sign := func(life time.Duration) string {
		text, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{"iss": "1", "iat": h.Now().Unix(), "exp": h.Now().Add(life).Unix()}).SignedString(key)
		equal(t, err, nil)
		return text
	}
	h.Must("", "POST /_sandbox/app", `{"public_key": %q}`, pem.EncodeToMemory(&pem.Block{Type: "RSA PUBLIC KEY", Bytes: x509.MarshalPKCS1PublicKey(&key.PublicKey)}))
	good := sign(time.Minute)
	play(t, h, []step{
		{"app", "GET /app", "", 401, "", ""},
		{sign(time.Hour), "GET /app", "", 401, "", ""},
		{good[:len(good)-8] + "AAAAAAAA", "GET /app", "", 401, "", ""},
		{good, "GET pulls", "", 401, "", ""},
		{good, "GET /app", "", 200, "slug", "app"},
	}...)
	token := h.Must(good, "POST /app/installations/"+h.Must(good, "GET installation", "").Get("id")+"/access_tokens", "").Get("token")
	equal(t, h.Query(token, "{viewer {login}}", nil).Get("data.viewer.login"), "app[bot]")
	equal(t, h.Requests()[len(h.Requests())-1].User, "app")
	h.Advance(time.Hour)
	equal(t, h.Do(token, "GET pulls", "").Status, 401)
}
