package engine

import (
	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func (l *lane) open(pr *queue.PullRequest) decide.Input {
	change, asked := l.owned[head{pr.Number, pr.Head}]
	return decide.Open(*pr, l.gh.Now(), l.self(), l.served, l.settings, l.rules, l.headChecks(), l.writers, l.admins,
		l.arrivals[keyOf(pr)], change, asked)
}
