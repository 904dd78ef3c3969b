package command

import (
	"crypto/sha256"
	"sync"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// memo holds what parse has found, by the text's digest. A cycle reads each conversation many times, and anyone can
// write a comment that is slow to parse.
var memo = struct {
	sync.Mutex
	found map[[sha256.Size]byte][]candidate
}{found: map[[sha256.Size]byte][]candidate{}}

func parseOnce(body string) []candidate {
	const most = 100_000
	key := sha256.Sum256([]byte(body))
	memo.Lock()
	defer memo.Unlock()
	found, known := memo.found[key]
	if !known {
		if found = parse(body); len(memo.found) >= most {
			clear(memo.found)
		}
		memo.found[key] = found
	}
	return found
}

// Mentioned lists the commands that a comment may hold. A long one is not read as Markdown, so those may be quoted.
func Mentioned(body string) []queue.Command {
	const short = 4 << 10
	found := parseOnce
	if len(body) > short {
		found = func(body string) []candidate { return candidatesIn(withPlainLineEnds(body)) }
	}
	return queue.Map(found(body), func(c candidate) queue.Command { return c.Command })
}
