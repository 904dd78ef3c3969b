package demo

import (
	"context"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// ending prints each pull request's fate, as the queue reads it afresh, and what the base's history says.
func (s *story) ending(ctx context.Context) error {
	var numbers []queue.Number
	for i := range changes {
		numbers = append(numbers, queue.Number(i+1))
	}
	view, err := engine.Look(ctx, engine.Options{GitHub: s.client, Clock: s}, numbers...)
	if err != nil {
		return err
	}
	s.printf("\n")
	for _, v := range slices.SortedFunc(slices.Values(view.Bases[0].Verdicts), func(a, b queue.Verdict) int { return int(a.Pull.Number - b.Pull.Number) }) {
		s.printf("%s %-17s %s\n", v.Pull.Number, v.Pull.Title, wording.Headline(v))
	}
	s.printf("\n$ git log --merges %s\n", actors.Base)
	for c := s.stage.Git.Commit(s.stage.Tip(actors.Base)); len(c.Parents) > 1; c = s.stage.Git.Commit(c.Parents[0]) {
		paragraphs := strings.SplitN(c.Message, "\n\n", 3)
		s.printf("%.7s %s\n", c.SHA, strings.Join(paragraphs[:min(len(paragraphs), 2)], "\n        "))
	}
	return nil
}

func pulls(numbers []queue.Number) string {
	var all []string
	for _, n := range numbers {
		all = append(all, n.String())
	}
	return strings.Join(all, " ")
}
