package config

import (
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// contradictions finds required labels that are also blocked, under which nothing could merge.
func (f *File) contradictions() []Problem {
	problems := f.blockedLabels(nil)
	for i, b := range f.branches {
		if _, touched := b.keys.last(keyLabels, keyAnyLabels, keyBlockLabels); touched {
			problems = append(problems, f.blockedLabels(f.through(i))...)
		}
	}
	return problems
}

func (f *File) blockedLabels(overrides section) []Problem {
	var problems []Problem
	s := f.resolve(true, overrides)
	for name, required := range map[string][]queue.Label{keyLabels: s.Labels, keyAnyLabels: s.AnyLabels} {
		at, _ := slices.Concat(f.top, overrides).last(name, keyBlockLabels)
		for _, l := range required {
			if i := slices.IndexFunc(s.BlockLabels, l.Matches); i >= 0 {
				cause := fmt.Sprintf("%s requires %s, but %s blocks it with %s", name, quote(l), keyBlockLabels, quote(s.BlockLabels[i]))
				problems = append(problems, Problem{at, cause})
			}
		}
	}
	return problems
}

// last returns where the last of the named keys is set.
func (s section) last(names ...string) (Position, bool) {
	for _, a := range slices.Backward(s) {
		if slices.Contains(names, a.key) {
			return a.at, true
		}
	}
	return Position{}, false
}
