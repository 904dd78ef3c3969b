package github

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	logWindow  = 256 << 10 // bytes kept: the clean-up steps that follow a failure can be long
	longestLog = 64 << 20  // bytes read to get to the end
	logTimeout = 20 * time.Second
)

// LogEnd reads the last whole lines of an Actions job's log. GitHub redirects to its storage, to
// which the transport sends no token.
func (c *Client) LogEnd(ctx context.Context, job int64) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	req, err := c.rest.NewRequest(http.MethodGet, c.path("actions/jobs/%d/logs", job), nil)
	if err != nil {
		return "", err
	}
	resp, err := c.rest.BareDo(ctx, req)
	if err != nil {
		return "", sorted(err, "read a job's log", "actions: write")
	}
	defer resp.Body.Close()
	var end tail
	switch n, err := io.Copy(&end, io.LimitReader(resp.Body, longestLog+1)); {
	case err != nil:
		return "", sorted(err, "read a job's log", "")
	case n > longestLog:
		return "", fmt.Errorf("the log of job %d is over %d MiB", job, longestLog>>20)
	}
	return end.String(), nil
}

// tail keeps the last logWindow bytes that are written to it.
type tail struct {
	kept    []byte
	written int
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept, t.written = append(t.kept, p...), t.written+len(p)
	if len(t.kept) > 2*logWindow {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-logWindow:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	kept := t.kept[max(0, len(t.kept)-logWindow):]
	if _, whole, ok := bytes.Cut(kept, []byte("\n")); ok && len(kept) < t.written && len(whole) > 0 {
		kept = whole
	}
	return string(kept)
}
