package actions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// pattern is one line of a filter for branches or paths.
type pattern struct {
	excludes bool
	literal  string         // every match holds it, which is far cheaper to look for
	whole    *regexp.Regexp // nil if the pattern cannot be understood
}

// filter is a list of patterns, of which the last that matches decides.
type filter []pattern

var (
	filterToken = regexp.MustCompile(`(?s)\\.|\*\*/?|\[[^]]*]|.`)
	filterClass = regexp.MustCompile(`^\[[\w.-]+]$`)
	// Other tools give a meaning to these, and GitHub documents none.
	foreignGlob = regexp.MustCompile(`^\.?/|\{.*,.*}|^$`)
)

func compile(patterns []string) filter {
	if len(patterns) > maxEntries {
		return filter{{}}
	}
	return queue.Map(patterns, compilePattern)
}

// compilePattern follows GitHub, where ? and + repeat the character before them.
func compilePattern(source string) (p pattern) {
	source, p.excludes = strings.CutPrefix(source, "!")
	if len(source) > maxPatternBytes || foreignGlob.MatchString(source) {
		return p
	}
	tokens := filterToken.FindAllString(source, -1)
	var parts []string
	var run string
	for i, token := range tokens {
		literal := ""
		switch {
		case token == "**/" && (i == 0 || strings.HasSuffix(tokens[i-1], "/")):
			token = "(?:.*/)?"
		case strings.HasPrefix(token, "**"):
			token = ".*" + token[2:]
		case token == "*":
			token = "[^/]*"
		case filterClass.MatchString(token):
		case repeats(token) && i > 0 && !repeats(tokens[i-1]) && tokens[i-1][0] != '*':
		case repeats(token), token[0] == '[', token == `\`:
			return p
		default:
			literal = strings.TrimPrefix(token, `\`)
			token = regexp.QuoteMeta(literal)
		}
		parts = append(parts, token)
		if literal == "" || i+1 < len(tokens) && repeats(tokens[i+1]) {
			run = ""
		} else if run += literal; len(run) > len(p.literal) {
			p.literal = run
		}
	}
	p.whole, _ = regexp.Compile("(?s)^" + strings.Join(parts, "") + "$")
	return p
}

var special = regexp.MustCompile(`^!|[\\*?+\[\]]`)

// Pattern is how `workflow_run` must name the workflow. GitHub reads those names as filters, and refuses "C++".
func (f *File) Pattern() string { return special.ReplaceAllString(f.Title, `\$0`) }

func repeats(token string) bool { return token == "?" || token == "+" }

// takes says whether the filter matches a name. It is Maybe where that rests on a pattern that is not understood.
func (f filter) takes(name string) Answer {
	var mayTake, mayExclude bool
	for _, p := range slices.Backward(f) {
		switch {
		case p.whole == nil:
			mayTake, mayExclude = mayTake || !p.excludes, mayExclude || p.excludes
		case !strings.Contains(name, p.literal) || !p.whole.MatchString(name):
		case p.excludes:
			return min(answer(mayTake), Maybe)
		default:
			return max(answer(!mayExclude), Maybe)
		}
	}
	return min(answer(mayTake), Maybe)
}

// Matches reports whether a `paths` list takes any of the paths. A pattern that cannot be understood takes them all,
// and excludes none.
func Matches(patterns, paths []string) bool {
	wanted := compile(patterns)
	return slices.ContainsFunc(paths, func(path string) bool { return wanted.takes(path) != No })
}

func filtersPaths(hook *actionlint.WebhookEvent) bool {
	return !hook.Paths.IsEmpty() || !hook.PathsIgnore.IsEmpty()
}

// passes reports whether a change to the paths gets through a trigger's path filter.
func passes(hook *actionlint.WebhookEvent, paths []string) bool {
	switch {
	case hook.Paths.IsEmpty() == hook.PathsIgnore.IsEmpty(): // GitHub allows only one of them
		return true
	case hook.PathsIgnore.IsEmpty():
		return Matches(texts(hook.Paths.Values), paths)
	}
	ignored := compile(texts(hook.PathsIgnore.Values))
	return slices.ContainsFunc(paths, func(path string) bool { return ignored.takes(path) != Yes })
}

// branchPush is the push trigger, unless there is none or it is for tags alone.
func (f *File) branchPush() (*actionlint.WebhookEvent, bool) {
	hook, ok := trigger[*actionlint.WebhookEvent](f, Push)
	return hook, ok && !onlyTags(hook)
}

// Applies reports whether a trial that changes the paths needs the workflow. The filter is that of pull_request, or
// else of push. A merge queue has no filter, and a change to the workflow or to one that it calls always needs it.
func (f *File) Applies(paths []string) bool {
	hook, ok := trigger[*actionlint.WebhookEvent](f, PullRequest)
	if !ok {
		hook, ok = f.branchPush()
	}
	if !ok || f.Broken != "" || f.On(MergeGroup) || passes(hook, paths) {
		return true
	}
	own := map[string]bool{f.Path(): true}
	for _, p := range f.places() {
		if called := p.callee(); called != nil {
			own[called.Path()] = true
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool { return own[path] })
}

// StartsOnPush reports whether a push that changes the paths on the branch starts the workflow.
func (f *File) StartsOnPush(branch queue.Branch, paths []string) bool {
	hook, ok := f.branchPush()
	return ok && f.Starts(Occasion{Event: Push, Branch: branch}) != No && passes(hook, paths)
}

// FollowsLanding reports whether an after-merge workflow is due when a change to the paths lands on the base. It
// obeys its push trigger, if it has one for branches.
func (f *File) FollowsLanding(base queue.Branch, paths []string) bool {
	_, ok := f.branchPush()
	return !ok || f.Broken != "" || f.StartsOnPush(base, paths)
}
