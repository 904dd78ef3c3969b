package engine

import (
	"context"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func (c *cycle) keepDashboard(context.Context, queue.View) error { return nil }
