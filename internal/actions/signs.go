package actions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var (
	// detectsChanges goes by an action's name, since there are many of them and many forks of each.
	detectsChanges = regexp.MustCompile(`(?i)/(.*[^a-z])?(changed|changes|affected|paths?-filter|diffs?|diffset|` +
		`modified|change-detect\w*|skip-duplicate\w*|nx-set-shas|last-successful-commit|target-determinator|` +
		`trunk-action|lint-staged)($|[^a-z])`)
	// changeInputs make an action look only at what has changed.
	changeInputs = []string{"only-new-issues", "only-changed", "only_changed", "changed-only", "affected", "since"}
)

// sign is something in a script that shows how CI chooses what to test.
type sign struct {
	kind    queue.CIKind
	word    string // in lower case. Every match holds it, which is far cheaper to look for
	pattern *regexp.Regexp
	what    string
}

func selective(word, pattern, what string) sign {
	return sign{queue.Selective, word, regexp.MustCompile(pattern), what}
}

func doubtful(word, pattern, what string) sign {
	return sign{queue.Unknown, word, regexp.MustCompile(pattern), what}
}

const (
	gitCommand = `\bgit(?: +(?:-c +\S+|--\S+))* +`
	affected   = "asks for what has changed"
)

// signs are matched against each line, in lower case.
var signs = []sign{
	selective("head", `\bhead[~^]($|[^{])`, "looks at an earlier commit"),
	selective("git", gitCommand+`(merge-base|diff-tree|whatchanged|cherry|range-diff)($|\s)`, "compares commits"),
	selective("git", gitCommand+`(log|rev-list|shortlog|show)\b.*(\w\.\.|[\s}"']\.\.\.?[\w$"]|--name-|--stat)`,
		"compares commits"),
	selective("affected", `--affected\b|\b(nx|dotnet|turbo|moon|rush|cargo)\b.*\baffected\b|\baffected:\w`, affected),
	selective("turbo_scm", `turbo_scm_base`, affected),
	selective("turbo-ignore", `turbo-ignore`, affected),
	selective("[", `(--filter|\b(pnpm|turbo)\b.* -f)[= ]+["']?[^\s"'\[]*\[[^]]+]`, affected),
	selective("--since", `\b(lerna|yarn|npm|pnpm|bun|npx|changeset|turbo|melos|nx|stryker)\b.*--since\b`, affected),
	selective("changed", `--(only-?)?changed|\b(lerna|list-|ct +list-) ?changed\b`, affected),
	selective("related", `--findrelatedtests|\bvitest +related\b`, affected),
	selective("--", `--(from-ref|new-from-\w+|lastcommit|last-commit|testmon|diff-base|base-ref|base-sha|`+
		`baseline-commit|baseline-rev|compare-branch|in-diff|only-modified)\b`, affected),
	selective("bazel-diff", `bazel-diff`, affected),
	selective("determinator", `determinator`, affected),
	selective("diff", `\b(diff[-_]cover|diff-quality|clang-(tidy|format)-diff)\b|\b(melos|lint-staged)\b.*--diff`,
		affected),
	selective("clang-format", `\bgit[ -]clang-format\b`, affected),
	selective("moon", `\bmoon(repo/cli)? +ci\b`, affected),
	selective("ct ", `(^|\s)ct +(lint|install)`, affected),
	selective("git:", `\brush\b.* git:`, affected),
	selective("compare", `repos/.*/compare/|\bcomparecommits`, "asks GitHub what has changed"),
	selective("files", `\bpulls/.*/files\b|\bpulls\.listfiles\b|\bgh +pr +view\b.*\bfiles\b`,
		"asks GitHub what has changed"),
	selective("diff", `\bgh +pr +diff\b`, "asks GitHub what has changed"),
	selective("before", `\b(event|payload)\.before\b`, "reads github.event.before"),
	selective("commit", `\b(event|payload)\.(commits\b|head_commit\.(added|modified|removed))`,
		"reads the pushed commits"),
	selective("base", `\binputs(\.|\[')base-sha\b`, "reads the input "+InputBaseSHA),
	selective("base", `\b(pull_request\.base\.sha|merge_group\.base_sha)\b`, "reads the commit to compare with"),
	doubtful("head_commit", `\bhead_commit\.message\b`, "reads the last commit's message"),
	doubtful("%", gitCommand+`(log|show)\b.*%[sb]`, "reads the last commit's message"),
	doubtful("pulls", `\binputs\.pulls\b`, "reads the input "+InputPulls),
	doubtful("git", gitCommand+`(fetch|pull)($|\s)`, "fetches more commits"),
	doubtful("git", gitCommand+`clone\b.*(github\.repository|github_repository)\b`, "clones the repository"),
	doubtful("github_event_path", `github_event_path`, "reads its event"),
}

// textSign gives the strongest sign in a script or a value.
func textSign(source string) (kind queue.CIKind, what string) {
	source = strings.ToLower(strings.ReplaceAll(source, "\\\n", " "))
	possible := queue.Filter(signs, func(s sign) bool { return strings.Contains(source, s.word) })
	for command := range strings.Lines(source) {
		if command = strings.TrimSpace(command); strings.HasPrefix(command, "#") {
			continue
		}
		if diffsCommits(command) {
			return queue.Selective, "compares commits"
		}
		for _, s := range possible {
			if s.kind > kind && strings.Contains(command, s.word) && s.pattern.MatchString(command) {
				kind, what = s.kind, s.what
			}
		}
	}
	return kind, what
}

var (
	gitDiff = regexp.MustCompile(gitCommand + "diff(?:-index)?(?: ([^|;&)>`#]*)|$)")
	// Any other word is taken for a file. Were it a branch, fetching that would be a sign of its own.
	revision = regexp.MustCompile(`\$|@|\.\.($|[^/])|^(origin|upstream|refs|remotes)/|` +
		`^(main|master|trunk|develop|(fetch|orig)_head|[0-9a-f]{7,40})$`)
)

// diffsCommits tells a diff against another commit from one of the work tree, as after generating code.
func diffsCommits(command string) bool {
	if !strings.Contains(command, "diff") {
		return false
	}
	return slices.ContainsFunc(gitDiff.FindAllStringSubmatch(command, -1), func(match []string) bool {
		for argument := range strings.FieldsSeq(match[1]) {
			switch argument = strings.Trim(argument, `"'`); {
			case argument == "--", argument == "--no-index":
				return false
			case !strings.HasPrefix(argument, "-") && revision.MatchString(argument):
				return true
			}
		}
		return false
	})
}
