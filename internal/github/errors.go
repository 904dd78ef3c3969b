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
	"time"

	gh "github.com/google/go-github/v62/github"
)

// ErrPassing marks a fault that is nobody's and may be gone in a moment: a 5xx, a lost
// connection, a partial answer.
var ErrPassing = errors.New("GitHub did not answer properly")

// RateLimit is either of GitHub's limits.
type RateLimit struct{ Until time.Time }

func (e *RateLimit) Error() string {
	return "GitHub's rate limit is reached until " + e.Until.UTC().Format("15:04:05 UTC")
}

// APIError is GitHub's considered no. Asking again will not help.
type APIError struct {
	Doing      string
	Status     int
	Message    string
	Permission string // that the call needs
}

func (e *APIError) Error() string {
	text := fmt.Sprintf("GitHub refused to %s: %d %s", e.Doing, e.Status, e.Message)
	switch {
	case e.Status == http.StatusUnauthorized:
		text += " (the token is wrong or has expired)"
	case e.Status == http.StatusForbidden && e.Permission != "":
		text += " (the token needs `" + e.Permission + "`)"
	}
	return text
}

// Refused reports whether err is a refusal with one of these statuses, or with any if none is named.
func Refused(err error, statuses ...int) bool {
	var refusal *APIError
	return errors.As(err, &refusal) && (len(statuses) == 0 || slices.Contains(statuses, refusal.Status))
}

// sorted says what was being done, and whose fault it is that it failed.
func sorted(err error, doing, permission string) error {
	var (
		answer  *gh.ErrorResponse
		limit   *RateLimit
		refusal *APIError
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
		return &APIError{Doing: doing, Status: answer.Response.StatusCode, Message: message, Permission: permission}
	case answer != nil:
		return fmt.Errorf("could not %s: %w: %d %s", doing, ErrPassing, answer.Response.StatusCode, answer.Message)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, new(*json.SyntaxError)):
		return fmt.Errorf("could not %s: %w: %w", doing, ErrPassing, err)
	}
	return fmt.Errorf("could not %s: %w", doing, err)
}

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
