package github

import (
	"context"
	"errors"
	"fmt"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// errCut is an answer that GitHub gives to a query which it has cut off, as it does after ten seconds.
var errCut = fmt.Errorf("%w", queue.ErrTransient)

// An ordinary 502 looks just like a cut. So a query shrinks only so far, and grows again after some answers in a row.
const mostHalvings, growAfter = 4, 50

// shrunk is what a client has learned of one kind of query.
type shrunk struct{ halvings, answers int }

type shrinksKey struct{}

// sized makes a query for at most full items. A cut costs extra points, so the query is then sent for half as many and
// never unchanged, and later ones of its kind start at the size that worked.
func (c *Client) sized(ctx context.Context, kind string, full int, send func(context.Context, int) error) error {
	for learned := c.shrunk[kind]; ; learned = (shrunk{halvings: learned.halvings + 1}) {
		size := max(1, full>>learned.halvings)
		canShrink := size > 1 && learned.halvings < mostHalvings
		switch err := send(context.WithValue(ctx, shrinksKey{}, canShrink), size); {
		case errors.Is(err, errCut) && canShrink:
			continue
		case err != nil:
			return err
		}
		if learned.answers++; learned.answers == growAfter {
			learned = shrunk{halvings: max(0, learned.halvings-1)}
		}
		c.shrunk[kind] = learned
		return nil
	}
}

// shrinks reports whether a request's sender will make it smaller after a cut.
func shrinks(ctx context.Context) bool { return ctx.Value(shrinksKey{}) == true }

// inChunks is sized for a list of keys, which it asks for a few at a time.
func inChunks[K any](
	ctx context.Context, c *Client, kind string, keys []K, full int, send func(context.Context, []K) error,
) (err error) {
	for len(keys) > 0 && err == nil {
		err = c.sized(ctx, kind, full, func(ctx context.Context, size int) error {
			some := keys[:min(size, len(keys))]
			err := send(ctx, some)
			if err == nil {
				keys = keys[len(some):]
			}
			return err
		})
	}
	return err
}
