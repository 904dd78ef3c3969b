package gate

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/gate/gatetest"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// tale is a pull request under some rules. The queue's label is go.
type tale struct {
	gatetest.Tale
	Options
	Facts
	TrustedBots []queue.Login
}

var taleMinute, taleHead, taleStart = gatetest.Minute, gatetest.Head, gatetest.Minute(0)

// setUp changes a tale before its first step.
type setUp func(*tale)

func tell(t *testing.T, steps string, setUps ...setUp) Input {
	t.Helper()
	s := &tale{Tale: gatetest.New(), Options: Options{Served: true, Label: "go", BlockLabels: []queue.Label{"hold*"}}}
	for _, change := range setUps {
		if change != nil {
			change(s)
		}
	}
	s.Play(t, steps)
	rights := command.Rights{Self: s.Self, Author: s.Pull.Author, Writers: s.Writers, TrustedBots: s.TrustedBots}
	conversation := command.Read(s.Pull, s.Now, rights, command.Dialect{})
	if s.PushTime.Hidden = s.Hidden; !s.Hidden && s.Pushes != nil {
		s.PushTime = Open(s.Options, s.Facts, conversation).PushTimeFrom(s.Pushes)
	}
	return Open(s.Options, s.Facts, conversation)
}

func needApprovals(n int) setUp      { return func(s *tale) { s.Approvals = n } }
func underRules(r queue.Rules) setUp { return func(s *tale) { s.Rules = r } }
func keepingApprovals(s *tale)       { s.Approvals, s.KeepApprovals = 1, true }
func trustingBot(s *tale)            { s.TrustedBots = []queue.Login{"good[bot]"} }
func byTrustedBot(s *tale)           { s.TrustedBots, s.Pull.Author = []queue.Login{"good[bot]"}, "good[bot]" }
func byOutsider(s *tale)             { s.Pull.Author = "mallory" }
func asCarol(s *tale)                { s.Self = "carol" }
func needCLA(s *tale)                { s.HeadChecks.Required = []queue.Requirement{{Name: "cla"}} }

func together(setUps ...setUp) setUp {
	return func(s *tale) {
		for _, change := range setUps {
			change(s)
		}
	}
}
