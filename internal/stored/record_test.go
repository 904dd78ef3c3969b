package stored_test

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

func sha(digit string) queue.SHA { return queue.SHA(strings.Repeat(digit, 40)) }

// version1 is in users' histories: every later release must read it.
const version1 = `Subject

Signed-off-by: Alice <alice@example.com>
Submit-Queue-Pull: 15 3333333333333333333333333333333333333333
Submit-Queue-Trial: v1 id=7 base=release/1.x purpose=batch method=squash started=2026-03-01T12:00:00Z root=aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
Submit-Queue-Member: 12 1111111111111111111111111111111111111111 commit=2222222222222222222222222222222222222222
Submit-Queue-Member: 15 3333333333333333333333333333333333333333 tree=4444444444444444444444444444444444444444
Submit-Queue-Reason: half of trial 5
Submit-Queue-Memo: failed=2 passed=40
Submit-Queue-Nonce: 0100000000000000
`

// version2 is that record as it is written now.
const version2 = `Subject

Signed-off-by: Alice <alice@example.com>
Submit-Queue-Pull: 15 3333333333333333333333333333333333333333
Submit-Queue-Trial: v2 id=7 base=release/1.x purpose=batch method=squash \
Submit-Queue-More: started=2026-03-01T12:00:00Z root=aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
Submit-Queue-Member: 12 1111111111111111111111111111111111111111 \
Submit-Queue-More: commit=2222222222222222222222222222222222222222
Submit-Queue-Member: 15 3333333333333333333333333333333333333333 \
Submit-Queue-More: tree=4444444444444444444444444444444444444444
Submit-Queue-Reason: half of trial 5
Submit-Queue-Memo: failed=2 passed=40
Submit-Queue-Nonce: 0100000000000000
`

var record = queue.Record{
	ID: 7, Base: "release/1.x", Root: sha("a"), Purpose: queue.Batch, Method: queue.Squash,
	Started: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Reason: "half of trial 5", Memo: queue.Memo{"passed": 40, "failed": 2},
	Members: []queue.Member{{Pull: 12, Head: sha("1"), Commit: sha("2")}, {Pull: 15, Head: sha("3"), Tree: sha("4")}},
}

func TestTheStoredFormat(t *testing.T) {
	wrapped := record
	wrapped.Reason = "half of\n\ntrial 5"
	written := stored.AppendTrailers("Subject\n\nSigned-off-by: Alice <alice@example.com>\n",
		stored.PullTrailer(15, sha("3")), stored.RecordTrailers(wrapped), stored.NonceTrailer([8]byte{1}))
	if diff := cmp.Diff(version2, written); diff != "" {
		t.Error(diff)
	}
	withNewKeys := strings.ReplaceAll(version1, " tree=", " shade=red tree=") + "Submit-Queue-Later: x\n"
	belowScissors := strings.Replace(version1, "\n\n", "\n\n"+stored.Scissors+"\n\n", 1)
	inALooseBlock := strings.Replace(version1, "\n\n", "\n\nFixes: a\n  b\n[bob: reworded]\n", 1)
	for _, message := range []string{version1, version2, strings.TrimSpace(version1), withNewKeys, belowScissors, inALooseBlock} {
		got, err := stored.ParseRecord(message)
		if diff := cmp.Diff(record, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
		if pull, head, ok := stored.LandedPull(message); pull != 15 || head != sha("3") || !ok {
			t.Error(pull, head, ok)
		}
	}
}

func TestAnyRecordFitsACommitLinterAndReadsBack(t *testing.T) {
	name := rapid.StringN(1, 150, -1)
	rapid.Check(t, func(t *rapid.T) {
		r := record
		r.Base = queue.Branch(rapid.StringMatching(`[a-zé日/=-]{1,200}`).Draw(t, "base"))
		r.Reason = strings.Join(rapid.SliceOfN(rapid.StringMatching(`[a-z\\#]{1,120}`), 0, 9).Draw(t, "reason"), " ")
		r.Exact, r.Selective, r.Purpose = sha("5"), true, queue.Control
		r.LeftOut = []queue.Requirement{{Name: name.Draw(t, "workflow"), Workflow: true}, {Name: "[skip ci] " + name.Draw(t, "check")}}
		r.Undone = queue.Undone{Tip: sha("6"), Blind: true, Members: []queue.Member{{Pull: 3, Head: sha("7")}}, Failed: []queue.Part{{Check: "ci"},
			{Workflow: "ci.yml", Check: name.Draw(t, "job"), Step: name.Draw(t, "step")}}}
		message := stored.AppendTrailers("Subject", stored.RecordTrailers(r))
		for line := range strings.SplitSeq(message, "\n") {
			if len(line) > 100 || !utf8.ValidString(line) || strings.Contains(line, "[skip") || line != strings.TrimSpace(line) {
				t.Fatalf("the line %q", line)
			}
		}
		got, err := stored.ParseRecord(message)
		if diff := cmp.Diff(r, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestWhatIsNoTrial(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(version1, old, replacement, 1) }
	for name, message := range map[string]string{
		"no trailers":          "Subject\n\nBody",
		"only a subject":       with("Subject\n\n", ""),
		"an earlier block":     version1 + "\nSigned-off-by: Bob <bob@example.com>\n",
		"amid prose":           version1 + "and so on\n",
		"two records":          version1 + stored.RecordTrailers(queue.Record{}),
		"no version":           with("v1 ", ""),
		"id zero":              with("id=7", "id=0"),
		"a short root":         with("root=aaaa", "root="),
		"an option":            with("12 1111", "12 --11"),
		"a bad mark":           with("commit=2", "commit=G"),
		"a member twice":       with("Member: 12", "Member: 15"),
		"no members":           strings.ReplaceAll(version1, "Member", "Other"),
		"another purpose":      with("batch", "other"),
		"a short exact commit": version1 + "Submit-Queue-Exact: abc\n",
		"two exact commits":    version1 + strings.Repeat("Submit-Queue-Exact: "+string(sha("5"))+"\n", 2),
		"a batch that undoes":  version1 + "Submit-Queue-Undoes: " + string(sha("5")) + "\n",
		"no time":              with("2026", "soon"),
	} {
		if _, err := stored.ParseRecord(message); !errors.Is(err, stored.ErrNotATrial) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := stored.ParseRecord(with("v1 id=7", "v3")); !errors.Is(err, stored.ErrNewerFormat) || errors.Is(err, stored.ErrNotATrial) {
		t.Errorf("version 3: got %v", err)
	}
	for _, message := range []string{version1 + "\nMore.", version1 + stored.PullTrailer(1, sha("1")), with("Pull: 15 3", "Pull: 15 ")} {
		if _, _, ok := stored.LandedPull(message); ok {
			t.Errorf("a pull trailer in:\n%s", message)
		}
	}
}

func TestNames(t *testing.T) {
	for _, want := range []queue.Branch{"main", "release/1/2"} {
		if base, id, ok := stored.ParseBranchName(stored.BranchName(want, 31)); base != want || id != 31 || !ok {
			t.Errorf("%s: got %q, %d, %v", want, base, id, ok)
		}
	}
	for _, name := range []queue.Branch{"main/1", "submit-queue/1", "submit-queue//1", "submit-queue/main/01", "submit-queue/main/+1",
		"submit-queue/main/0", "submit-queue/main/x", "submit-queue/main/9223372036854775807"} {
		if _, _, ok := stored.ParseBranchName(name); ok {
			t.Errorf("%s is taken for a trial", name)
		}
	}
}

func FuzzWhatParsesIsWrittenBackTheSame(f *testing.F) {
	f.Add(version1)
	f.Add(version2 + "Submit-Queue-Left-Out: check=a+b\nSubmit-Queue-Failed: workflow=c step=%0A\n")
	f.Add("Subject\n\nSubmit-Queue-Trial: v1\nSubmit-Queue-Memo: =1 a==2")
	f.Fuzz(func(t *testing.T, message string) {
		if _, head, ok := stored.LandedPull(message); ok && !head.Valid() {
			t.Errorf("head %q", head)
		}
		first, err := stored.ParseRecord(message)
		if err != nil {
			return
		}
		second, err := stored.ParseRecord(stored.AppendTrailers("Subject", stored.RecordTrailers(first)))
		if diff := cmp.Diff(first, second); err != nil || diff != "" {
			t.Error(err, diff)
		}
	})
}
