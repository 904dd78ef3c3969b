// Package page owns the static report: a page that loads nothing from elsewhere, a badge, and the same as JSON.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"os"
	"path/filepath"

	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/stats"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Report is a board with each lane's rules and past.
type Report struct {
	report.Board
	Lanes []Lane `json:"lanes"`
}

// Lane is one base of a report.
type Lane struct {
	report.Lane
	Rules   Rules         `json:"rules"`
	History stats.History `json:"history"`
}

// Write puts index.html, badge.svg and queue.json into a folder, and leaves its other files alone.
func (r Report) Write(dir string) error {
	page, err := r.HTML()
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("could not write the report: %w", err)
	}
	for name, content := range map[string][]byte{"index.html": page, "badge.svg": r.Badge(), "queue.json": append(data, '\n')} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			return fmt.Errorf("could not write the report: %w", err)
		}
	}
	return nil
}

// HTML is the page. Its policy lets no script run but its own, and lets nothing be fetched.
func (r Report) HTML() ([]byte, error) {
	t, err := template.New("page").Funcs(r.helpers()).Parse(markup)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(script))
	var out bytes.Buffer
	err = t.Execute(&out, map[string]any{
		"Report": r, "Style": template.CSS(style), "Script": template.JS(script),
		"Policy": "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" +
			base64.StdEncoding.EncodeToString(sum[:]) + "'",
	})
	return out.Bytes(), err
}
