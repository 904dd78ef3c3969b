package stored

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// HintNote is a hint as a trial's marker keeps it. It is zero until the failure has been looked into.
type HintNote struct {
	Of time.Time // when the trial failed. One that is run again can fail in another way
	// Members is a number in hexadecimal, with a bit for each member that is pointed at and the lowest for the first.
	// It is empty if there was nothing to read.
	Members      string
	Path, Filter string
}

// maxHinted is how many of a trial's members a note can point at.
const maxHinted = 256

// NoteHint makes the note of a failed trial's hint, which may be nil.
func NoteHint(h *queue.Hint, members []queue.Member, failed time.Time) HintNote {
	if h == nil {
		return HintNote{Of: failed}
	}
	var bits big.Int
	for i, m := range members[:min(len(members), maxHinted)] {
		for _, n := range h.Pulls {
			if n == m.Pull {
				bits.SetBit(&bits, i, 1)
			}
		}
	}
	h = h.Harmless()
	return HintNote{Of: failed, Members: bits.Text(16), Path: h.Path, Filter: h.Filter}
}

// Concerns reports whether the note is of the failure at that time.
func (n HintNote) Concerns(failed time.Time) bool {
	return !n.Of.IsZero() && n.Of.Unix() == failed.Unix()
}

// Hint reads the note, which anyone who can post a status may have written. It is nil if it does not fit the members.
func (n HintNote) Hint(members []queue.Member) *queue.Hint {
	bits, ok := new(big.Int).SetString(n.Members, 16)
	if !ok || bits.Sign() < 0 || bits.BitLen() > len(members) {
		return nil
	}
	var h queue.Hint
	for i, m := range members {
		if bits.Bit(i) == 1 {
			h.Pulls, h.Path, h.Filter = append(h.Pulls, m.Pull), n.Path, n.Filter
		}
	}
	return h.Harmless()
}

func (f fields) hint(n HintNote) fields {
	return f.time("failed", n.Of).text("hint", n.Members).text("path", n.Path).text("filter", n.Filter)
}

func (f fields) getHint() HintNote {
	return HintNote{Of: f.getTime("failed"), Members: f.get("hint"), Path: f.get("path"), Filter: f.get("filter")}
}

func (f fields) ids(key string, ids []int64) fields {
	return f.text(key, strings.Join(queue.Map(ids, func(id int64) string { return strconv.FormatInt(id, 10) }), "."))
}

func (f fields) getIDs(key string) (ids []int64) {
	for word := range strings.SplitSeq(f.get(key), ".") {
		if id, err := strconv.ParseInt(word, 10, 64); err == nil && id > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}
