package gitstore

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// history imports commits 1 to n as the tags of those names. Their dates run backwards, to mislead any walk that trusts them.
func history(t testing.TB, n int, parents func(i int) []int, content func(i int) string) (*Store, func(i int) string) {
	dir := t.TempDir()
	if out, err := exec.Command("git", "init", "-q", "--bare", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	var script strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&script, "commit refs/tags/%d\nmark :%[1]d\ncommitter A <a@example.com> %d +0000\ndata 0\n", i, 2_000_000_000-i)
		for k, parent := range parents(i) {
			fmt.Fprintf(&script, "%s :%d\n", []string{"from", "merge"}[k], parent)
		}
		text := content(i)
		fmt.Fprintf(&script, "M 100644 inline d/%d\ndata %d\n%s\n", i%3, len(text), text)
	}
	if _, err := s.Run(strings.NewReader(script.String()), "fast-import", "--quiet"); err != nil {
		t.Fatal(err)
	}
	refs, _ := s.Refs()
	return s, func(i int) string { return refs[fmt.Sprint("refs/tags/", i)] }
}

func TestAnswersAgreeWithGit(t *testing.T) {
	const n = 2 * bulkAfter
	random := rand.New(rand.NewPCG(1, 2))
	parents := func(i int) []int {
		if i == 1 {
			return nil
		}
		return slices.Compact([]int{max(1, i-1-random.IntN(8)), max(1, i-1-random.IntN(8))}[:1+random.IntN(2)])
	}
	lines := func(int) (text string) {
		for range random.IntN(12) {
			text += fmt.Sprintln(random.IntN(4))
		}
		return text
	}
	s, sha := history(t, n, parents, lines)
	git := func(args ...string) []string {
		out, _ := s.Run(nil, args...)
		return strings.Fields(out)
	}
	for range 25 {
		i := 20 + random.IntN(n-40)
		a, b := sha(i), sha(i-12+random.IntN(25))
		fromA := git("rev-list", a)
		want := slices.DeleteFunc(git("rev-list", b), func(sha string) bool { return slices.Contains(fromA, sha) })
		if got := s.Range(b, a); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("Range(%s, %s) = %v, want %v", b, a, got, want)
		}
		if got, want := s.MergeBase(a, b), git("merge-base", "--all", a, b); !slices.Contains(want, got) {
			t.Errorf("MergeBase(%s, %s) = %s, want one of %v", a, b, got, want)
		}
		if got := s.Contains(a, b); got != slices.Contains(fromA, b) {
			t.Errorf("Contains(%s, %s) = %v", a, b, got)
		}
		var stats []string
		for _, c := range s.Diff(a, b) {
			stats = append(stats, fmt.Sprint(c.Additions), fmt.Sprint(c.Deletions), c.Path)
		}
		if want := git("diff", "--numstat", "--minimal", a, b); !slices.Equal(stats, want) {
			t.Errorf("Diff(%s, %s) = %v, want %v", a, b, stats, want)
		}
	}
}
