// Package smarthttp speaks git's smart HTTP protocol for the sandbox. It lists refs and judges pushes itself, and
// leaves only packs to git.
package smarthttp

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// The two services.
const (
	Upload  = "git-upload-pack"
	Receive = "git-receive-pack"
)

const flush = "0000"

func packet(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	return fmt.Sprintf("%04x%s", len(text)+4, text)
}

// readPackets reads lines up to a flush packet.
func readPackets(in *bufio.Reader) (lines []string, err error) {
	for {
		var head [4]byte
		if _, err := io.ReadFull(in, head[:]); err != nil {
			return nil, err
		}
		size, err := strconv.ParseUint(string(head[:]), 16, 16)
		if err != nil || size == 0 {
			return lines, err
		}
		line := make([]byte, max(size, 4)-4)
		if _, err := io.ReadFull(in, line); err != nil {
			return nil, err
		}
		lines = append(lines, strings.TrimSuffix(string(line), "\n"))
	}
}

// Session is one request by someone who may make it. Its methods take the world's lock themselves.
type Session struct {
	World *forge.World
	Repo  *forge.Repo
	Token *forge.Token
	V2    bool // the client asked for protocol version 2
}

// refs starts with HEAD, and also returns the name of its branch.
func (s Session) refs() (refs []forge.Ref, head string) {
	s.World.Peek(func() {
		head = forge.Heads + s.World.Git.Head()
		if sha := s.World.Target(s.Repo, head); sha != "" {
			refs = []forge.Ref{{Name: "HEAD", SHA: sha}}
		}
		refs = append(refs, s.World.Refs(s.Repo, "refs/")...)
	})
	return refs, head
}

// Advertise answers info/refs.
func (s Session) Advertise(service string) []byte {
	out := bytes.NewBufferString(packet("# service=%s\n", service) + flush)
	if s.V2 && service == Upload {
		for _, line := range []string{"version 2", "ls-refs", "fetch=shallow filter", "object-format=sha1"} {
			out.WriteString(packet("%s\n", line))
		}
		return append(out.Bytes(), flush...)
	}
	refs, head := s.refs()
	capabilities := "\x00multi_ack_detailed no-done thin-pack side-band-64k ofs-delta shallow no-progress " +
		"include-tag filter allow-tip-sha1-in-want allow-reachable-sha1-in-want symref=HEAD:" + head
	if service == Receive {
		capabilities = "\x00report-status delete-refs side-band-64k quiet atomic ofs-delta object-format=sha1"
		writable := func(r forge.Ref) bool { return r.Name != "HEAD" && !strings.HasPrefix(r.Name, "refs/pull/") }
		refs = forge.Filter(refs, writable)
	}
	if len(refs) == 0 {
		refs = []forge.Ref{{Name: "capabilities^{}", SHA: gitstore.Zero}}
	}
	for _, ref := range refs {
		out.WriteString(packet("%s %s%s\n", ref.SHA, ref.Name, capabilities))
		capabilities = ""
	}
	return append(out.Bytes(), flush...)
}

// ListsRefs reports whether a request to the upload service only lists refs.
func ListsRefs(request []byte) bool {
	return bytes.HasPrefix(request[min(4, len(request)):], []byte("command=ls-refs"))
}

// ListRefs answers the ls-refs command.
func (s Session) ListRefs(request []byte) ([]byte, error) {
	lines, err := readPackets(bufio.NewReader(bytes.NewReader(request)))
	var prefixes []string
	for _, line := range lines {
		if prefix, ok := strings.CutPrefix(line, "ref-prefix "); ok {
			prefixes = append(prefixes, prefix)
		}
	}
	var out bytes.Buffer
	refs, head := s.refs()
	for _, ref := range refs {
		covers := func(prefix string) bool { return strings.HasPrefix(ref.Name, prefix) }
		if prefixes != nil && !slices.ContainsFunc(prefixes, covers) {
			continue
		}
		if ref.Name == "HEAD" && slices.Contains(lines, "symrefs") {
			ref.Name += " symref-target:" + head
		}
		out.WriteString(packet("%s %s\n", ref.SHA, ref.Name))
	}
	return append(out.Bytes(), flush...), err
}

// Fetch answers one round of a fetch, and reports whether it ended with a pack.
func (s Session) Fetch(request []byte) (answer []byte, pack bool, err error) {
	cmd := s.World.Git.Command("-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true",
		"-c", "pack.threads=1", "upload-pack", "--stateless-rpc", ".")
	if s.V2 {
		cmd.Env = append(cmd.Env, "GIT_PROTOCOL=version=2")
	}
	cmd.Stdin = bytes.NewReader(request)
	if answer, err = cmd.Output(); len(answer) > 0 {
		err = nil // git has told the client what is wrong
	}
	return answer, bytes.Contains(answer, []byte("\x01PACK")) || bytes.Contains(answer, []byte("packfile\n")), err
}
