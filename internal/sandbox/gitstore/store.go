// Package gitstore reads and writes the sandbox's bare repository: refs, objects, ancestry and differences. It starts a
// process only where git's own logic is needed, since tests make requests by the million.
package gitstore

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Zero is git's name for "no object".
const Zero = "0000000000000000000000000000000000000000"

// Store is one bare repository. Only Command and Run may be called concurrently.
type Store struct {
	dir     string
	batch   *catFile
	closed  bool
	commits map[string]*Commit
	trees   map[string][]Entry
	nodes   map[string]*node
	changes map[[2]string][]Change
	merges  map[[2]string]string
	refs    refCache
}

// Open returns the store in dir.
func Open(dir string) (*Store, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"HEAD", "objects", "refs"} {
		if _, err := os.Stat(filepath.Join(abs, name)); err != nil {
			return nil, fmt.Errorf("%q is not a bare git repository: it has no %s", dir, name)
		}
	}
	return &Store{
		dir: abs, commits: map[string]*Commit{}, trees: map[string][]Entry{}, nodes: map[string]*node{},
		changes: map[[2]string][]Change{}, merges: map[[2]string]string{},
		refs: refCache{dirs: map[string]*refDir{}},
	}, nil
}

// Close ends the store's git process, if it has one.
func (s *Store) Close() {
	s.closed = true
	s.stopBatch()
}

// Command prepares git for this repository, without the caller's git settings.
func (s *Store) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"--git-dir", s.dir}, args...)...)
	cmd.Dir = s.dir
	for _, pair := range os.Environ() {
		if !strings.HasPrefix(pair, "GIT_") || strings.HasPrefix(pair, "GIT_EXEC_PATH=") {
			cmd.Env = append(cmd.Env, pair)
		}
	}
	cmd.Env = append(cmd.Env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
	return cmd
}

// Run runs git and returns what it printed.
func (s *Store) Run(stdin io.Reader, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), err
}

// IsSHA reports whether s is a full object name.
func IsSHA(s string) bool { return len(s) == len(Zero) && isHex(s) }

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

// Object returns an object's type and content. The type is empty if there is no such object.
func (s *Store) Object(sha string) (kind string, data []byte) {
	if !IsSHA(sha) || sha == Zero {
		return "", nil
	}
	if kind, data, err := s.loose(sha); err == nil {
		return kind, data
	}
	_, kind, data = s.packed(sha)
	return kind, data
}

// Expand turns a full or abbreviated object name into a full one, or "" if no one object has it.
func (s *Store) Expand(prefix string) string {
	prefix = strings.ToLower(prefix)
	if len(prefix) < 7 || len(prefix) > len(Zero) || !isHex(prefix) {
		return ""
	}
	if s.Commit(prefix) != nil {
		return prefix
	}
	sha, _, _ := s.packed(prefix)
	return sha
}

// Write stores an object and returns its name.
func (s *Store) Write(kind string, data []byte) (string, error) {
	raw := append(fmt.Appendf(nil, "%s %d\x00", kind, len(data)), data...)
	sha := fmt.Sprintf("%x", sha1.Sum(raw))
	path := s.loosePath(sha)
	if _, err := os.Stat(path); err == nil {
		return sha, nil
	}
	var packed bytes.Buffer
	z, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression)
	_, err := z.Write(raw)
	temp := filepath.Join(filepath.Dir(path), "tmp_obj_"+sha)
	err = errors.Join(err, z.Close(), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(temp, packed.Bytes(), 0o644))
	if err != nil {
		return "", err
	}
	return sha, os.Rename(temp, path)
}

func (s *Store) loosePath(sha string) string {
	return filepath.Join(s.dir, "objects", sha[:2], sha[2:])
}

func (s *Store) loose(sha string) (string, []byte, error) {
	packed, err := os.ReadFile(s.loosePath(sha))
	if err != nil {
		return "", nil, err
	}
	z, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return "", nil, err
	}
	raw, err := io.ReadAll(z)
	header, data, _ := bytes.Cut(raw, []byte{0})
	kind, _, _ := strings.Cut(string(header), " ")
	return kind, data, err
}

type catFile struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (s *Store) packed(name string) (sha, kind string, data []byte) {
	if s.batch == nil && !s.startBatch() {
		return "", "", nil
	}
	_, _ = io.WriteString(s.batch.in, name+"\n") // a dead process shows in the read below
	line, err := s.batch.out.ReadString('\n')
	if fields := strings.Fields(line); len(fields) == 3 {
		size, _ := strconv.Atoi(fields[2])
		data = make([]byte, size+1)
		if _, err = io.ReadFull(s.batch.out, data); err == nil {
			return fields[0], fields[1], data[:size]
		}
	}
	if err != nil {
		s.stopBatch()
	}
	return "", "", nil
}

func (s *Store) startBatch() bool {
	cmd := s.Command("cat-file", "--batch")
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if s.closed || errIn != nil || errOut != nil || cmd.Start() != nil {
		return false
	}
	s.batch = &catFile{cmd, in, bufio.NewReader(out)}
	return true
}

func (s *Store) stopBatch() {
	if s.batch != nil {
		_ = s.batch.in.Close()
		_ = s.batch.cmd.Wait()
		s.batch = nil
	}
}
