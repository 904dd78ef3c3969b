package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// transport signs, paces and retries requests, and turns both kinds of rate limit into one error.
type transport struct {
	at            endpoints
	tokens        *renewable
	clock         *serverClock
	pace          *Pace
	requests      int                    // to the REST API
	meters        map[string]queue.Meter // by GitHub's name for the resource
	reads, writes http.RoundTripper
}

type readKey struct{}

// asRead marks a POST that changes nothing, and so may be repeated.
func asRead(ctx context.Context) context.Context { return context.WithValue(ctx, readKey{}, true) }

func newTransport(at endpoints, tokens *renewable, clock *serverClock) *transport {
	retrying := retryablehttp.NewClient()
	retrying.Logger, retrying.RetryMax = nil, 3
	retrying.ErrorHandler = retryablehttp.PassthroughErrorHandler
	retrying.HTTPClient.Timeout = time.Minute
	// The caller follows redirects, so that each hop is signed or not on its own merits.
	retrying.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	retrying.Backoff = func(_, longest time.Duration, attempt int, _ *http.Response) time.Duration {
		return queue.Doubled(25*time.Millisecond, 3*attempt, longest)
	}
	retrying.CheckRetry = func(ctx context.Context, resp *http.Response, err error) (bool, error) {
		if resp != nil && (resp.StatusCode == http.StatusTooManyRequests || mayBeCut(resp) && shrinks(ctx)) {
			return false, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
	}
	// A write that failed may have happened, so it is never replayed: the next cycle looks first.
	once := retrying.HTTPClient.Transport
	if t, ok := once.(*http.Transport); ok {
		t.ResponseHeaderTimeout = time.Minute
	}
	return &transport{at: at, tokens: tokens, clock: clock, pace: &Pace{clock: clock}, meters: map[string]queue.Meter{},
		reads: &retryablehttp.RoundTripper{Client: retrying}, writes: once}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if !sameOrigin(req.URL, t.at.api) && !sameOrigin(req.URL, t.at.graphql) {
		if req.Method != http.MethodGet {
			return nil, fmt.Errorf("refusing to follow a redirect to %s", req.URL.Host)
		}
		return t.reads.RoundTrip(req)
	}
	next := t.reads
	if req.Method != http.MethodGet && req.Context().Value(readKey{}) == nil {
		if err := t.pace.take(req.Context()); err != nil {
			return nil, err
		}
		next = t.writes
	}
	resp, err := t.send(next, req)
	if err == nil && resp.StatusCode == http.StatusUnauthorized && t.tokens.expire() {
		resp.Body.Close()
		resp, err = t.send(next, req)
	}
	if err != nil {
		return nil, err
	}
	return t.inspect(resp)
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

func (t *transport) send(next http.RoundTripper, req *http.Request) (*http.Response, error) {
	token, err := t.tokens.get()
	if err != nil {
		return nil, err
	}
	signed := req.Clone(req.Context())
	signed.Header.Set("Authorization", "Bearer "+token)
	if req.GetBody != nil {
		if signed.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	resp, err := next.RoundTrip(signed)
	if err != nil {
		return nil, errors.Join(queue.ErrTransient, err)
	}
	if t.clock.observe(resp.Header); req.URL.Path != t.at.graphql.Path {
		t.requests++
	}
	number := func(name string) int {
		n, _ := strconv.Atoi(resp.Header.Get("X-Ratelimit-" + name)) // a server with no limits sends none
		return n
	}
	t.meters[resp.Header.Get("X-Ratelimit-Resource")] = queue.Meter{Limit: number("Limit"),
		Remaining: number("Remaining"), Reset: time.Unix(int64(number("Reset")), 0).UTC()}
	return resp, nil
}

// meter allows for an hour that has ended since GitHub last said.
func (t *transport) meter(resource string) queue.Meter {
	m, now := t.meters[resource], t.clock.now()
	if !now.Before(m.Reset) {
		m.Remaining, m.Reset = m.Limit, now.Add(time.Hour)
	}
	return m
}

func mayBeCut(resp *http.Response) bool {
	return resp.StatusCode == http.StatusBadGateway || resp.StatusCode == http.StatusGatewayTimeout
}

// inspect finds rate limits, then hides their headers: go-github would act on them by the wrong clock.
func (t *transport) inspect(resp *http.Response) (*http.Response, error) {
	limited := resp.StatusCode == http.StatusTooManyRequests
	graphql := resp.Request != nil && resp.Request.URL.Path == t.at.graphql.Path
	if resp.StatusCode == http.StatusForbidden || graphql {
		body, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if err != nil {
			return nil, errors.Join(queue.ErrTransient, err)
		}
		resp.Body = io.NopCloser(bytes.NewReader(body))
		limited = limited || saysRateLimit(resp.StatusCode, body)
	}
	if limited {
		resp.Body.Close()
		return nil, &queue.RateLimit{Until: t.limitEnd(resp.Header)}
	}
	for name := range resp.Header {
		if strings.HasPrefix(name, "X-Ratelimit-") {
			resp.Header.Del(name)
		}
	}
	return resp, nil
}

func (t *transport) limitEnd(header http.Header) time.Time {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return t.clock.now().Add(time.Duration(seconds) * time.Second)
	}
	reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Unix(reset, 0).UTC()
	}
	return t.clock.now().Add(time.Minute)
}
