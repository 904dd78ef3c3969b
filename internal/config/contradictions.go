package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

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
		var paths []string
		for _, l := range required {
			paths = append(paths, labelAsPath.Replace(strings.ToLower(string(l))))
		}
		for _, pattern := range s.BlockLabels {
			glob := labelAsGlob.Replace(strings.ToLower(string(pattern)))
			if i := slices.IndexFunc(paths, func(path string) bool { return doublestar.MatchUnvalidated(glob, path) }); i >= 0 {
				cause := fmt.Sprintf("%s requires %s, but %s blocks it with %s", name, quote(required[i]), keyBlockLabels, quote(pattern))
				problems = append(problems, Problem{at, cause})
			}
		}
	}
	return problems
}

// In a label, * stands for any text, slashes included, and nothing else is special.
var (
	labelAsPath = strings.NewReplacer("/", "\x00")
	labelAsGlob = strings.NewReplacer("/", "\x00", `\`, `\\`, "?", `\?`, "[", `\[`, "{", `\{`)
)

// last returns where the last of the named keys is set.
func (s section) last(names ...string) (Position, bool) {
	for _, a := range slices.Backward(s) {
		if slices.Contains(names, a.key) {
			return a.at, true
		}
	}
	return Position{}, false
}
