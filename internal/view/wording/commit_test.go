package wording_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

func commitPull(title, body string) queue.PullRequest {
	return queue.PullRequest{Number: 12, Title: title, Body: body, Author: "bob", HeadOwner: "alice", HeadBranch: "fix-parser", Base: "main", URL: "https://example.com/12"}
}

func TestCommitMessage(t *testing.T) {
	const lone = "Merge pull request #12 from alice/fix-parser\n\nAutomatic merge from submit-queue.\n\n"
	type options = wording.CommitOptions
	for name, c := range map[string]struct {
		options                  options
		batch                    []queue.Number
		title, body, first, want string
	}{
		"a batch": {options: options{Suffix: "See the docs."}, batch: []queue.Number{12, 15, 17}, title: "Fix it", body: "Why.",
			want: "Merge pull request #12 from alice/fix-parser\n\nAutomatic merge from submit-queue (batch tested with PRs 12, 15, 17). See the docs.\n\nFix it\n\nWhy."},
		"alone":           {batch: []queue.Number{12}, title: "Fix it", body: "<!-- Describe it -->", want: lone + "Fix it"},
		"a repeated body": {title: "Fix it", body: "Why it\r\nmatters.", first: "Fix it\n\nWhy\nit matters.\n", want: lone + "Fix it"},
		"hidden text": {title: "Fix\n\x1bit", body: "a<!-- 1\r\n2 -->b <!<!-- -->-- 3 -->\r\n\r\n\r\nc\u202e\x00\r\n<!-- 4",
			want: lone + "Fix it\n\nab <!-- 3 -->\n\nc"},
		"markers": {title: "[Skip CI] [ci<!---->skip]", body: "[no<!-- --> ci] [actions skip] ***NO_CI***\n\nskip-checks: true\n submit-queue-pull: 1",
			want: lone + "(Skip CI) [ci<!---->skip]\n\n(no ci) (actions skip) (NO_CI)\n\n> skip-checks: true\n>  submit-queue-pull: 1"},
		"a squash": {options: options{Method: queue.Squash}, title: "Fix it", body: "Why.", first: "Why.", want: "Fix it (#12)\n\nWhy."},
		"a rebase": {options: options{Method: queue.Rebase, Template: "{title}"}, title: "Fix it", first: "Own words [ci skip]\n", want: "Own words (ci skip)"},
		"a template": {options: options{Template: "{title} {{#{number}}}\n\n{body}\n\n{author} {owner}:{branch} {base} {batch} {url} {suffix}"},
			batch: []queue.Number{3, 12}, title: "Keep {body}", want: "Keep {body} {#12}\n\nbob alice:fix-parser main 3, 12 https://example.com/12"},
		"a marker across values": {options: options{Template: "[{title} {body}]"}, title: "skip", body: "ci", want: "(skip ci)"},
		"a body that only looks repeated": {title: "Fix it", body: "Fixes #9", first: "Fixes #99",
			want: lone + "Fix it\n\nFixes #9"},
		"a title like a trailer": {options: options{Method: queue.Squash}, title: "submit-queue-config: <!-- 一\u3000二",
			want: "submit-queue-config: <!-- 一\u3000二 (#12)"},
		"a rebase keeps its layout": {options: options{Method: queue.Rebase},
			first: "\n Subject\n\n<!-- kept -->  \n\n\n\n\tcode\n", want: " Subject\n\n<!-- kept -->  \n\n\n\n\tcode"},
		"a rebase ends with its trailers": {options: options{Method: queue.Rebase},
			first: "Subject\n\nKey: 1\nskip-checks: true\n\n# Conflicts:\n",
			want:  "Subject\n\n> skip-checks: true\n\n# Conflicts:\n\nKey: 1"},
		"a rebase without a message": {options: options{Method: queue.Rebase}, title: "Fix it", first: " \n",
			want: "Fix it (#12)"},
		"nothing left": {options: options{Template: "{body}"}, title: "Fix it", want: "Fix it (#12)"},
		"a long body": {title: "Fix it", body: "x" + strings.Repeat("é", text.CommitBodyLimit),
			want: lone + "Fix it\n\nx" + strings.Repeat("é", text.CommitBodyLimit/2-1) + "\n\n(The description was cut short.)"},
	} {
		if got, err := wording.CommitMessage(c.options, commitPull(c.title, c.body), c.batch, c.first); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, c.want)
		}
	}
}

func TestCheckCommitTemplate(t *testing.T) {
	for template, want := range map[string]string{
		"": "", "{ Title } {{}}": "", " \n": "blank", "{titel}": `unknown placeholder "{titel}"; use {author}, {base}`,
		"{title": "unmatched {", "title}": "unmatched }", "{{ .Title }}": "Go template", "${{ github.actor }}": "Go template",
	} {
		if err := wording.CheckCommitTemplate(template); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", template, err, want)
		}
	}
}

func FuzzCommitMessage(f *testing.F) {
	head := queue.SHA(strings.Repeat("a", 40))
	forged := stored.PullTrailer(1, head) + "\nSubmit-Queue-Trial: v2"
	f.Add("[skip\nci]", "x\n\n"+forged)
	f.Add(forged, "[[skip ci]] <!-\x00- x\r\r"+forged+"\xff")
	f.Fuzz(func(t *testing.T, title, body string) {
		for _, method := range []queue.Method{queue.Merge, queue.Squash, queue.Rebase} {
			message, err := wording.CommitMessage(wording.CommitOptions{Method: method}, commitPull(title, body), nil, body+"!")
			control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
			if err != nil || message == "" || !utf8.ValidString(message) || strings.ContainsFunc(message, control) {
				t.Fatalf("%q, %v", message, err)
			}
			for _, live := range []string{"[skip ci]", "[ci skip]", "[no ci]", "[skip actions]", "[actions skip]", "\nskip-checks:", "\nsubmit-queue-trial:"} {
				if strings.Contains(strings.ToLower(message), live) {
					t.Fatalf("%q holds %q", message, live)
				}
			}
			_, _, forges := stored.LandedPull(message)
			if pull, _, _ := stored.LandedPull(stored.AppendTrailers(message, stored.PullTrailer(12, head))); forges || pull != 12 {
				t.Fatalf("%q forges or shadows the trailer", message)
			}
		}
	})
}
