package smarthttp

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// IsProbe reports whether a request is the empty one that git sends ahead of a large push.
func IsProbe(request []byte) bool { return string(request) == flush }

// Push receives a push and reports on each of its refs.
func (s Session) Push(request []byte) ([]byte, error) {
	in := bufio.NewReader(bytes.NewReader(request))
	lines, err := readPackets(in)
	if err != nil {
		return nil, err
	}
	var updates []forge.Update
	var capabilities []string
	for _, line := range lines {
		command, more, _ := strings.Cut(line, "\x00")
		capabilities = append(capabilities, strings.Fields(more)...)
		switch fields := strings.Fields(command); {
		case len(fields) == 3 && gitstore.IsSHA(fields[0]) && gitstore.IsSHA(fields[1]):
			updates = append(updates, forge.Update{Old: fields[0], New: fields[1], Ref: fields[2]})
		case !strings.HasPrefix(command, "shallow "):
			return nil, fmt.Errorf("%q is not a push command", command)
		}
	}
	if err := s.unpack(in); err != nil {
		return nil, err
	}
	var refusals []*forge.PushRejected
	s.World.Do(func() { refusals = s.World.Push(s.Token, s.Repo, updates, slices.Contains(capabilities, "atomic")) })
	report, remote := packet("unpack ok\n"), ""
	for i, refusal := range refusals {
		if refusal == nil {
			report += packet("ok %s\n", updates[i].Ref)
			continue
		}
		report += packet("ng %s %s\n", updates[i].Ref, refusal.Reason)
		for _, line := range refusal.Remote {
			remote += packet("\x02%s\n", line)
		}
	}
	if !slices.Contains(capabilities, "side-band-64k") {
		return []byte(report + flush), nil
	}
	for chunk := range slices.Chunk([]byte(report+flush), 65000) {
		remote += packet("\x01%s", chunk)
	}
	return []byte(remote + flush), nil
}

// unpack stores a push's objects, and refuses any that name a missing one.
func (s Session) unpack(in *bufio.Reader) (err error) {
	header, _ := in.Peek(12)
	if len(header) < 12 {
		return nil // deletions come without a pack
	}
	switch objects := binary.BigEndian.Uint32(header[8:]); {
	case objects > 500:
		_, err = s.World.Git.Run(in, "index-pack", "--stdin", "--fix-thin", "--strict")
	case objects > 0:
		_, err = s.World.Git.Run(in, "unpack-objects", "-q", "--strict")
	}
	return err
}
