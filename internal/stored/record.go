package stored

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// recordVersion rises only when an older reader would misread a record. New keys do not need that.
const recordVersion = 1

var (
	// ErrNotATrial means that a message holds no well-formed record.
	ErrNotATrial = errors.New("not a trial")
	// ErrNewerFormat means that a later release wrote the record.
	ErrNewerFormat = errors.New("the trial was made by a newer version of submit-queue")
)

// RecordTrailers writes a record as lines for the end of the tip's message.
func RecordTrailers(r queue.Record) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: v%d id=%d base=%s purpose=%s method=%s started=%s root=%s\n",
		keyTrial, recordVersion, r.ID, r.Base, r.Purpose, r.Method, r.Started.UTC().Format(time.RFC3339Nano), r.Root)
	for _, m := range r.Members {
		fmt.Fprintf(&out, "%s: %d %s", keyMember, m.Pull, m.Head)
		if m.Commit != "" {
			fmt.Fprintf(&out, " commit=%s", m.Commit)
		}
		if m.Tree != "" {
			fmt.Fprintf(&out, " tree=%s", m.Tree)
		}
		out.WriteByte('\n')
	}
	if reason := oneLine(r.Reason); reason != "" {
		fmt.Fprintf(&out, "%s: %s\n", keyReason, reason)
	}
	if len(r.Memo) > 0 {
		out.WriteString(keyMemo + ":")
		for _, key := range slices.Sorted(maps.Keys(r.Memo)) {
			fmt.Fprintf(&out, " %s=%d", key, r.Memo[key])
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// ParseRecord reads the record from a tip's message. It proves nothing: any writer can push one.
func ParseRecord(message string) (queue.Record, error) {
	trailers := readBlock(message)
	if len(trailers[keyTrial]) == 0 {
		return queue.Record{}, ErrNotATrial
	}
	word, _, _ := strings.Cut(trailers[keyTrial][0], " ")
	digits, prefixed := strings.CutPrefix(word, "v")
	switch n, ok := positive(digits); {
	case !prefixed || !ok:
		return queue.Record{}, fmt.Errorf("%w: %q is no format version", ErrNotATrial, word)
	case n > recordVersion:
		return queue.Record{}, fmt.Errorf("%w (format %d)", ErrNewerFormat, n)
	}
	record, err := parseRecord(trailers)
	if err != nil {
		return queue.Record{}, fmt.Errorf("%w: %w", ErrNotATrial, err)
	}
	return record, nil
}

func parseRecord(trailers block) (queue.Record, error) {
	for _, key := range []string{keyTrial, keyReason, keyMemo} {
		if len(trailers[key]) > 1 {
			return queue.Record{}, fmt.Errorf("%s is repeated", key)
		}
	}
	r, err := parseHeading(pairs(trailers[keyTrial][0]))
	if err != nil {
		return r, err
	}
	seen := map[queue.Number]bool{}
	for _, value := range trailers[keyMember] {
		member, err := parseMember(value)
		if err != nil {
			return r, err
		}
		if seen[member.Pull] {
			return r, fmt.Errorf("%s is a member twice", member.Pull)
		}
		seen[member.Pull] = true
		r.Members = append(r.Members, member)
	}
	if r.Purpose != queue.Control && len(r.Members) == 0 {
		return r, errors.New("it has no members")
	}
	r.Reason = oneLine(strings.Join(trailers[keyReason], ""))
	for key, value := range pairs(strings.Join(trailers[keyMemo], "")) {
		if n, err := strconv.Atoi(value); err == nil {
			if r.Memo == nil {
				r.Memo = queue.Memo{}
			}
			r.Memo[key] = n
		}
	}
	return r, nil
}

func parseHeading(fields map[string]string) (queue.Record, error) {
	id, idOK := positive(fields["id"])
	started, timeErr := time.Parse(time.RFC3339Nano, fields["started"])
	r := queue.Record{
		ID: queue.TrialID(id), Base: queue.Branch(fields["base"]), Root: queue.SHA(fields["root"]),
		Purpose: queue.Purpose(fields["purpose"]), Method: queue.Method(fields["method"]), Started: started.UTC(),
	}
	var bad string
	switch {
	case !idOK:
		bad = "id"
	case r.Base == "":
		bad = "base"
	case !r.Root.Valid():
		bad = "root"
	case !slices.Contains([]queue.Purpose{queue.Batch, queue.Control, queue.Try}, r.Purpose):
		bad = "purpose"
	case !slices.Contains([]queue.Method{queue.Merge, queue.Squash, queue.Rebase}, r.Method):
		bad = "method"
	case timeErr != nil || !strings.HasSuffix(fields["started"], "Z"):
		bad = "started"
	default:
		return r, nil
	}
	return r, fmt.Errorf("bad %s %q", bad, fields[bad])
}

func parseMember(value string) (queue.Member, error) {
	number, rest, _ := strings.Cut(value, " ")
	head, rest, _ := strings.Cut(rest, " ")
	n, ok := positive(number)
	fields := pairs(rest)
	m := queue.Member{Pull: queue.Number(n), Head: queue.SHA(head),
		Commit: queue.SHA(fields["commit"]), Tree: queue.SHA(fields["tree"])}
	if !ok || !m.Head.Valid() || m.Commit != "" && !m.Commit.Valid() || m.Tree != "" && !m.Tree.Valid() {
		return queue.Member{}, fmt.Errorf("bad member %q", value)
	}
	return m, nil
}

// pairs reads key=value words. Only an ASCII space parts them: a branch name may hold any other.
func pairs(text string) map[string]string {
	found := map[string]string{}
	for word := range strings.SplitSeq(text, " ") {
		if key, value, ok := strings.Cut(word, "="); ok {
			found[key] = value
		}
	}
	return found
}

func oneLine(text string) string {
	gap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(text, gap), " ")
}
