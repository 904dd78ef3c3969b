package stored_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/git/gittest"
	"github.com/submitqueue/submit-queue/internal/stored"
)

func TestSplitFindsWhatGitFinds(t *testing.T) {
	lines := []string{
		"", "", "", " ", "Prose.", "Two words: no", "Key: value", "9-key :tight", "Key:", ": none", " folded",
		"\tfolded: too",
		"Signed-off-by: A", "signed-off-by: a", "(cherry picked from commit 1)", "# comment", "Conflicts:", "---",
		stored.Scissors,
	}
	random := rand.New(rand.NewPCG(1, 2))
	var messages []string
	var script strings.Builder
	for i := range 5000 {
		message := "Subject: first\n"
		for range random.IntN(9) {
			message += lines[random.IntN(len(lines))] + "\n"
		}
		messages = append(messages, message)
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter a <a> %d +0000\ndata %d\n%s\n", i, len(message),
			message)
	}
	remote := gittest.New(t)
	remote.Pipe(script.String(), "fast-import", "--quiet")
	blocks := strings.Split(remote.Git("log", "--reverse", "--format=%(trailers)%x00"), "\x00")
	found := 0
	for i, message := range messages {
		got, want := strings.Join(stored.SplitMessage(message).Block, "\n"), strings.TrimSpace(blocks[i])
		if strings.TrimSpace(got) != want {
			t.Errorf("in %q: got %q, and git finds %q", message, got, want)
		}
		if want != "" {
			found++
		}
		if pull, _, _ := stored.LandedPull(stored.AppendTrailers(message, stored.PullTrailer(7, sha("1")))); pull != 7 {
			t.Errorf("a trailer appended to %q does not read back", message)
		}
	}
	if found < 100 {
		t.Errorf("only %d messages had trailers", found)
	}
}

func TestCarriedAndMissing(t *testing.T) {
	carried := stored.CarriedTrailers("Subject\n\nFixes: a\n b\n[remark]\nSigned-off-by: A\nKey: 1\nKEY:  1\nKey: 2\n" +
		stored.PullTrailer(1, sha("1")))
	got := stored.MissingTrailers("Other\n\nsigned-off-by: A", carried)
	if want := "Fixes: a\n b|Key: 1|Key: 2"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
