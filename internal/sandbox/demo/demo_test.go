package demo

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestStory(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	var midway []queue.BaseQueue
	err := Run(t.Context(), Options{Out: &out, Midway: func(ctx context.Context, client *github.Client) error {
		view, err := engine.Look(ctx, engine.Options{GitHub: client})
		midway = append(midway, view.Bases...)
		return err
	}})
	if t.Log("\n", out.String()); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		`0:00  set #6 aside. It conflicts with main in README.md.`,
		`\d:\d\d  trial \d+ .*#3.* failed: risotto.md has a dead link to stok.md`,
		`\d:\d\d  ejected #3`,
		`#1 Add pancakes +merged`,
		`#2 Add tomato soup +merged`,
		`#3 Add risotto +ejected.*`,
		`#4 Add flatbread +merged`,
		`#5 Add fennel salad +merged`,
		`#6 Rename the book +set aside: it conflicts.*`,
		`#7 Add lemon tart +blocked: needs approval`,
		`#8 Add dal +merged`,
		`\w{7} Merge pull request #2 from carol/soup`,
		`.*batch tested with PRs \d+, \d+.*`,
	} {
		if !regexp.MustCompile("(?m)^" + line + "$").MatchString(out.String()) {
			t.Errorf("no line matches %s", line)
		}
	}
	readme, err := os.ReadFile("../../../README.md")
	_, shown, _ := strings.Cut(string(readme), "$ go run . demo\n")
	shown, _, _ = strings.Cut(shown, "...\n")
	commits := regexp.MustCompile(`\b[0-9a-f]{7}\b`) // every trial's is new
	if shown == "" || !strings.Contains(commits.ReplaceAllString(out.String(), ""), commits.ReplaceAllString(shown, "")) {
		t.Errorf("the README shows what the demo does not print (%v):\n%s", err, shown)
	}
	if lines := strings.Count(out.String(), "\n"); lines > 50 {
		t.Errorf("%d lines do not fit on a screen", lines)
	}
	running := func(trial queue.Trial) bool { return trial.State == queue.Running }
	if len(midway) != 1 || midway[0].LastLanded == nil || !slices.ContainsFunc(midway[0].Trials, running) {
		t.Errorf("Midway must be called once, with a landing behind and a trial running; it saw %+v", midway)
	}
}

func TestMidwayErrorIsReturned(t *testing.T) {
	t.Parallel()
	want := errors.New("the disk is full")
	err := Run(t.Context(), Options{Out: io.Discard, Midway: func(context.Context, *github.Client) error { return want }})
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}
