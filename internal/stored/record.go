package stored

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// recordVersion rises only when an older reader would misread a record. New keys do not need that.
// Version 1 is version 2 without folded lines, and with none of the keys about what CI is shown.
const recordVersion = 2

var (
	// ErrNotATrial means that a message holds no well-formed record.
	ErrNotATrial = errors.New("not a trial")
	// ErrNewerFormat means that a later release wrote the record.
	ErrNewerFormat = errors.New("the trial was made by a newer version of submit-queue")
)

// RecordTrailers writes a record as lines for the end of the tip's message.
func RecordTrailers(r queue.Record) string {
	var out strings.Builder
	add := func(key string, words ...string) {
		if value := strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " "); value != "" {
			out.WriteString(folded(key, value))
		}
	}
	heading := fmt.Sprintf("v%d id=%d base=%s purpose=%s method=%s started=%s root=%s",
		recordVersion, r.ID, r.Base, r.Purpose, r.Method, r.Started.UTC().Format(time.RFC3339Nano), r.Root)
	add(keyTrial, heading, flag("selective", r.Selective), flag("reused", r.Reused))
	addMembers := func(key string, members []queue.Member) {
		for _, m := range members {
			add(key, fmt.Sprintf("%d %s", m.Pull, m.Head), word("commit", m.Commit), word("tree", m.Tree))
		}
	}
	addMembers(keyMember, r.Members)
	add(keyExact, string(r.Exact))
	for _, required := range r.LeftOut {
		if required.Workflow {
			add(keyLeftOut, word("workflow", required.Name))
		} else {
			add(keyLeftOut, word("check", required.Name))
		}
	}
	add(keyUndoes, string(r.Undone.Tip), flag("blind", r.Undone.Blind))
	addMembers(keyUndone, r.Undone.Members)
	for _, p := range r.Undone.Failed {
		add(keyFailed, word("workflow", p.Workflow), word("check", p.Check), word("step", p.Step))
	}
	add(keyReason, oneLine(r.Reason))
	add(keyMemo, queue.Map(slices.Sorted(maps.Keys(r.Memo)), func(key string) string {
		return fmt.Sprintf("%s=%d", key, r.Memo[key])
	})...)
	return out.String()
}

// word writes key=value, or nothing for an empty value. It is escaped, since anyone can name a check.
func word[T ~string](key string, value T) string {
	if value == "" {
		return ""
	}
	return key + "=" + url.QueryEscape(string(value))
}

func flag(key string, set bool) string {
	if !set {
		return ""
	}
	return key + "=true"
}

// readPart reads the words that name a workflow, a check and a step.
func readPart(value string) queue.Part {
	words, _ := url.ParseQuery(strings.ReplaceAll(value, " ", "&")) // a word that is malformed names nothing
	return fields(words).getPart()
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
	for _, key := range []string{keyTrial, keyReason, keyMemo, keyExact, keyUndoes} {
		if len(trailers[key]) > 1 {
			return queue.Record{}, fmt.Errorf("%s is repeated", key)
		}
	}
	r, err := parseHeading(pairs(trailers[keyTrial][0]))
	if err != nil {
		return r, err
	}
	if r.Members, err = parseMembers(trailers[keyMember]); err != nil {
		return r, err
	}
	if err := parseCoverage(&r, trailers); err != nil {
		return r, err
	}
	if r.Purpose != queue.Control && len(r.Members) == 0 {
		return r, errors.New("it has no members")
	}
	if r.Reused && (r.Purpose != queue.Batch || len(r.Members) != 1) {
		return r, errors.New("only a batch of one can go without CI")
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

// parseCoverage reads what CI was shown.
func parseCoverage(r *queue.Record, trailers block) (err error) {
	r.Exact = queue.SHA(strings.Join(trailers[keyExact], ""))
	tip, rest, _ := strings.Cut(strings.Join(trailers[keyUndoes], ""), " ")
	r.Undone.Tip, r.Undone.Blind = queue.SHA(tip), tip != "" && pairs(rest)["blind"] == "true"
	for _, sha := range []queue.SHA{r.Exact, r.Undone.Tip} {
		if sha != "" && !sha.Valid() {
			return fmt.Errorf("bad commit %q", sha)
		}
	}
	if r.Undone.Tip != "" && r.Purpose != queue.Control {
		return errors.New("only a control undoes a trial")
	}
	for _, value := range trailers[keyLeftOut] {
		if p := readPart(value); p.Check+p.Workflow != "" {
			r.LeftOut = append(r.LeftOut, queue.Requirement{Name: cmp.Or(p.Check, p.Workflow), Workflow: p.Check == ""})
		}
	}
	for _, value := range trailers[keyFailed] {
		if p := readPart(value); p != (queue.Part{}) {
			r.Undone.Failed = append(r.Undone.Failed, p)
		}
	}
	r.Undone.Members, err = parseMembers(trailers[keyUndone])
	return err
}

func parseMembers(values []string) (members []queue.Member, err error) {
	seen := map[queue.Number]bool{}
	for _, value := range values {
		member, err := parseMember(value)
		if err != nil {
			return nil, err
		}
		if seen[member.Pull] {
			return nil, fmt.Errorf("%s is a member twice", member.Pull)
		}
		seen[member.Pull] = true
		members = append(members, member)
	}
	return members, nil
}

func parseHeading(fields map[string]string) (queue.Record, error) {
	id, idOK := positive(fields["id"])
	started, timeErr := time.Parse(time.RFC3339Nano, fields["started"])
	r := queue.Record{
		ID: queue.TrialID(id), Base: queue.Branch(fields["base"]), Root: queue.SHA(fields["root"]),
		Purpose: queue.Purpose(fields["purpose"]), Method: queue.Method(fields["method"]), Started: started.UTC(),
		Selective: fields["selective"] == "true", Reused: fields["reused"] == "true",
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
