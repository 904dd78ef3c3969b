package engine

import (
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func (l *lane) gateOptions() gate.Options {
	s := l.settings
	return gate.Options{Served: l.served, Labels: l.requiredLabels(), BlockLabels: s.BlockLabels, Priority: s.Priority, Approvals: s.Approvals,
		KeepApprovals: s.KeepApprovals, TrustedBots: s.TrustedBots, HeadChecks: l.headChecks(), Rules: l.rules, Workflow: l.workflow()}
}

func (l *lane) open(pr *queue.PullRequest) gate.Input {
	f := gate.Facts{Now: l.gh.Now(), Self: l.self(), Writers: l.writers, Admins: l.admins,
		PushTime: l.arrivals[keyOf(pr)]}
	change, asked := l.owned[head{pr.Number, pr.Head}]
	if change != nil {
		f.Files, f.FilesKnown = change.Files(), true
	}
	if l.settings.Owners {
		f.Change, f.Unlisted = change, asked && change == nil
	}
	return gate.Open(l.gateOptions(), f, *pr)
}
