package scaffold

import (
	"embed"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

var (
	//go:embed *.tmpl
	sources embed.FS
	// Actions has the usual delimiters.
	templates = template.Must(template.New("").Delims("<<", ">>").
			Funcs(template.FuncMap{"list": list, "permissions": doctor.Permissions}).ParseFS(sources, "*.tmpl"))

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

func (s Setup) fill(name string) ([]byte, error) {
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name, s)
	return []byte(text.String()), err
}
