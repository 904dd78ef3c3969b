package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// classify says what was being done, and whose fault it is that it failed.
func classify(err error, doing, permission string) error {
	var (
		answer  *gh.ErrorResponse
		limit   *queue.RateLimit
		refusal *queue.APIError
	)
	switch {
	case err == nil, errors.As(err, new(*gh.AcceptedError)):
		return nil
	case errors.As(err, &limit):
		return limit
	case errors.As(err, &refusal):
		return refusal
	case errors.As(err, &answer) && answer.Response.StatusCode < http.StatusInternalServerError:
		message := answer.Message
		for _, detail := range answer.Errors {
			if detail.Message != "" {
				message += ": " + detail.Message
			}
		}
		status := answer.Response.StatusCode
		return &queue.APIError{Doing: doing, Status: status, Message: message, Permission: permission}
	case answer != nil && mayBeCut(answer.Response):
		return fmt.Errorf("could not %s: %w: %d %s", doing, errCut, answer.Response.StatusCode, answer.Message)
	case answer != nil:
		return passing(doing, fmt.Sprint(answer.Response.StatusCode, " ", answer.Message))
	case errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, new(*json.SyntaxError)):
		return fmt.Errorf("could not %s: %w: %w", doing, queue.ErrTransient, err)
	}
	return fmt.Errorf("could not %s: %w", doing, err)
}

// passing is a fault of GitHub's that may be gone in a moment.
func passing(doing, why string) error {
	return fmt.Errorf("could not %s: %w: %s", doing, queue.ErrTransient, why)
}

// except drops a refusal with one of these statuses, for a call to which that is an answer.
func except(err error, statuses ...int) error {
	if queue.Refused(err, statuses...) {
		return nil
	}
	return err
}

// hidden are GitHub's two answers about what a token may not see.
var hidden = []int{http.StatusForbidden, http.StatusNotFound}

// saysRateLimit reads a body. REST reports a limit with 403, and GraphQL with 200 or 403.
func saysRateLimit(status int, body []byte) bool {
	if status == http.StatusOK && !bytes.Contains(body, []byte(`"errors"`)) {
		return false
	}
	var answer struct {
		Message string
		Errors  []graphqlError
	}
	if json.Unmarshal(body, &answer) != nil {
		return false
	}
	return slices.ContainsFunc(append(answer.Errors, graphqlError{Message: answer.Message}), func(e graphqlError) bool {
		return strings.HasPrefix(e.Type, "RATE_LIMIT") || strings.Contains(strings.ToLower(e.Message), "rate limit")
	})
}

// mentions reports whether an error holds these lower-case words. GitHub gives many refusals one status.
func mentions(err error, words string) bool {
	return err != nil && strings.Contains(strings.ToLower(err.Error()), words)
}
