package scaffold

import (
	"embed"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
	"github.com/submitqueue/submit-queue/internal/setup/edit"
)

var (
	//go:embed *.tmpl
	sources embed.FS
	// Actions has the usual delimiters.
	templates = template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{
		"list": list, "labels": labels, "scalar": edit.Scalar, "join": strings.Join,
		"permissions": doctor.Permissions, "dispatch": dispatch,
	}).ParseFS(sources, "*.tmpl"))

	fileName = regexp.MustCompile(`^\w[\w.-]*\.ya?ml$`)
)

// list writes a YAML list. Go's quoting is a subset of YAML's.
func list(items []string) string {
	var quoted []string
	for _, item := range items {
		if !fileName.MatchString(item) {
			item = strconv.Quote(item)
		}
		quoted = append(quoted, item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// labels writes those of a runner.
func labels(all []string) string {
	if len(all) == 1 {
		return edit.Scalar(all[0])
	}
	return "[" + strings.Join(queue.Map(all, edit.Scalar), ", ") + "]"
}

// dispatch writes a command that starts a workflow, and ends within a minute. Not every runner has gh.
func dispatch(workflow, indent string) string {
	file := strings.ReplaceAll(url.QueryEscape(workflow), "+", "%20") // which leaves nothing for the shell to expand
	return strings.Join([]string{
		`api="$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions"`,
		`curl -fsS -m 10 --retry 3 -H "Authorization: Bearer $TOKEN" \`,
		`  -d "{\"ref\": \"refs/heads/$BRANCH\"}" \`,
		`  "$api/workflows/` + file + `/dispatches"`,
	}, "\n"+indent)
}

func fill(name string, data any) ([]byte, error) {
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name, data)
	return []byte(text.String()), err
}
