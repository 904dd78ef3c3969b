package gitstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ErrStale means that a ref was not where the caller expected it.
var ErrStale = errors.New("the ref has moved")

// stamp lets a file or folder go unread while its modification time stays the same.
type stamp struct {
	modified time.Time
	settled  bool // read so long after the change that a later change must get a later time
}

func stampOf(info fs.FileInfo) stamp {
	tick := 25 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 { // a file system that counts in seconds
		tick = 2 * time.Second
	}
	return stamp{info.ModTime(), time.Since(info.ModTime()) > tick}
}

func (s stamp) holds(info fs.FileInfo) bool { return s.settled && s.modified.Equal(info.ModTime()) }

type looseRef struct {
	stamp
	sha string
}

type refDir struct {
	stamp
	files   map[string]looseRef
	folders []string
}

type refCache struct {
	dirs     map[string]*refDir
	packed   map[string]string
	packedAt stamp
	all      map[string]string
}

// Head returns the branch that HEAD names.
func (s *Store) Head() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "HEAD"))
	return strings.TrimPrefix(strings.TrimSpace(string(text)), "ref: refs/heads/")
}

// SetHead makes a branch the default.
func (s *Store) SetHead(branch string) error {
	return os.WriteFile(filepath.Join(s.dir, "HEAD"), []byte("ref: refs/heads/"+branch+"\n"), 0o644)
}

// Refs returns the refs on disk outside refs/pull, and whether they may differ from the last call's. The caller must
// not change the map.
func (s *Store) Refs() (map[string]string, bool) {
	// Loose refs come first: git packs a ref before it removes the file.
	changed := s.scan("refs")
	if changed = s.readPacked() || changed; changed {
		s.refs.all = map[string]string{}
		maps.Copy(s.refs.all, s.refs.packed)
		s.collect("refs")
	}
	return s.refs.all, changed
}

func (s *Store) collect(name string) {
	dir := s.refs.dirs[name]
	if dir == nil {
		return
	}
	for ref, file := range dir.files {
		s.refs.all[ref] = file.sha
	}
	for _, folder := range dir.folders {
		s.collect(folder)
	}
}

// scan relies on git moving a ref by renaming a lock file, which touches the folder.
func (s *Store) scan(name string) (changed bool) {
	path := filepath.Join(s.dir, name)
	info, err := os.Stat(path)
	if err != nil {
		delete(s.refs.dirs, name)
		return true
	}
	dir := s.refs.dirs[name]
	if dir == nil || !dir.holds(info) {
		fresh := &refDir{stamp: stampOf(info), files: map[string]looseRef{}}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			ref := name + "/" + entry.Name()
			if entry.IsDir() && ref != "refs/pull" {
				fresh.folders = append(fresh.folders, ref)
			} else if file := s.readLoose(dir, ref, entry); IsSHA(file.sha) {
				fresh.files[ref] = file
			}
		}
		dir, changed = fresh, true
		s.refs.dirs[name] = dir
	}
	for _, folder := range dir.folders {
		changed = s.scan(folder) || changed
	}
	return changed
}

func (s *Store) readLoose(known *refDir, ref string, entry fs.DirEntry) looseRef {
	info, err := entry.Info()
	if err != nil || entry.IsDir() || strings.HasSuffix(ref, ".lock") {
		return looseRef{}
	}
	if known != nil && known.files[ref].holds(info) {
		return known.files[ref]
	}
	at := stampOf(info)
	text, _ := os.ReadFile(filepath.Join(s.dir, ref))
	return looseRef{at, strings.TrimSpace(string(text))}
}

func (s *Store) readPacked() (changed bool) {
	path := filepath.Join(s.dir, "packed-refs")
	info, err := os.Stat(path)
	if err != nil {
		changed = len(s.refs.packed) > 0
		s.refs.packed = nil
		return changed
	}
	if s.refs.packedAt.holds(info) {
		return false
	}
	s.refs.packedAt, s.refs.packed = stampOf(info), map[string]string{}
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		sha, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		if IsSHA(sha) && !strings.HasPrefix(ref, "refs/pull/") {
			s.refs.packed[ref] = sha
		}
	}
	return true
}

// ValidRef reports whether git would accept the ref name.
func ValidRef(name string) bool {
	parts := strings.Split(name, "/")
	for _, part := range parts {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	forbidden := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", r) }
	return len(parts) > 2 && parts[0] == "refs" && !strings.ContainsFunc(name, forbidden) &&
		!strings.Contains(name, "..") && !strings.Contains(name, "@{") && !strings.HasSuffix(name, ".")
}

// SetRef moves a ref from old to sha under git's own lock. Zero stands for a missing ref, an empty old for any value.
func (s *Store) SetRef(name, old, sha string) error {
	if !ValidRef(name) {
		return fmt.Errorf("%q is not a valid ref name", name)
	}
	s.readPacked()
	if _, packed := s.refs.packed[name]; packed && sha == Zero {
		_, err := s.Run(nil, "update-ref", "-d", name, old)
		return err
	}
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	lock, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = lock.WriteString(sha + "\n")
	switch err = errors.Join(err, lock.Close()); {
	case err != nil:
	case old != "" && s.current(name) != old:
		err = ErrStale
	case sha == Zero:
		err = os.Remove(path)
	default:
		removeEmpty(path)
		if err = os.Rename(lock.Name(), path); err == nil {
			return nil
		}
	}
	return errors.Join(err, os.Remove(lock.Name()))
}

func (s *Store) current(name string) string {
	if text, err := os.ReadFile(filepath.Join(s.dir, name)); err == nil {
		return strings.TrimSpace(string(text))
	}
	return cmp.Or(s.refs.packed[name], Zero)
}

// removeEmpty clears the folders that deleted refs left where a ref is to go.
func removeEmpty(path string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return
	}
	for _, entry := range entries {
		removeEmpty(filepath.Join(path, entry.Name()))
	}
	_ = os.Remove(path) // a folder that holds refs stays, and the rename fails
}
