package gitstore

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Person is a commit's author or committer.
type Person struct {
	Name, Email string
	When        time.Time
}

// Commit is a parsed commit.
type Commit struct {
	SHA, Tree         string
	Parents           []string
	Author, Committer Person
	Signature         string
	Message           string
}

// Subject is the first line of the message.
func (c *Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Entry is one name in a tree. The zero Entry stands for a missing one.
type Entry struct{ Name, Mode, SHA string }

const treeMode = "40000"

// Kind is the type of object that the entry names.
func (e Entry) Kind() string {
	switch e.Mode {
	case "":
		return ""
	case treeMode:
		return "tree"
	case "160000":
		return "commit"
	}
	return "blob"
}

// Commit returns a commit, or nil.
func (s *Store) Commit(sha string) *Commit {
	if c, ok := s.commits[sha]; ok {
		return c
	}
	kind, data := s.Object(sha)
	if kind != "commit" {
		return nil
	}
	headers, message, _ := strings.Cut(string(data), "\n\n")
	c := &Commit{SHA: sha, Message: strings.TrimRight(message, "\n")}
	for header := range strings.SplitSeq(strings.ReplaceAll(headers, "\n ", "\x00"), "\n") {
		switch key, value, _ := strings.Cut(header, " "); key {
		case "tree":
			c.Tree = value
		case "parent":
			c.Parents = append(c.Parents, value)
		case "author":
			c.Author = parsePerson(value)
		case "committer":
			c.Committer = parsePerson(value)
		case "gpgsig":
			c.Signature = strings.ReplaceAll(value, "\x00", "\n")
		}
	}
	s.commits[sha] = c
	return c
}

// Peel follows annotated tags to what they name.
func (s *Store) Peel(sha string) string {
	for s.Commit(sha) == nil {
		kind, data := s.Object(sha)
		if kind != "tag" {
			break
		}
		sha, _, _ = strings.Cut(strings.TrimPrefix(string(data), "object "), "\n")
	}
	return sha
}

func parsePerson(text string) Person {
	name, rest, _ := strings.Cut(text, "<")
	email, rest, _ := strings.Cut(rest, "> ")
	stamp, _, _ := strings.Cut(rest, " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	return Person{strings.TrimSpace(name), email, time.Unix(seconds, 0).UTC()}
}

// WriteCommit stores a commit and returns its name.
func (s *Store) WriteCommit(c Commit) (string, error) {
	text := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		text = fmt.Appendf(text, "parent %s\n", parent)
	}
	person := func(p Person) string { return fmt.Sprintf("%s <%s> %d +0000", p.Name, p.Email, p.When.Unix()) }
	text = fmt.Appendf(text, "author %s\ncommitter %s\n", person(c.Author), person(c.Committer))
	if c.Signature != "" {
		text = fmt.Appendf(text, "gpgsig %s\n", strings.ReplaceAll(c.Signature, "\n", "\n "))
	}
	return s.Write("commit", fmt.Appendf(text, "\n%s\n", strings.TrimRight(c.Message, "\n")))
}

// Tree returns a tree's entries in git's order. The caller must not change them.
func (s *Store) Tree(sha string) []Entry {
	if entries, ok := s.trees[sha]; ok {
		return entries
	}
	kind, data := s.Object(sha)
	if kind != "tree" {
		return nil
	}
	var entries []Entry
	for {
		header, rest, _ := bytes.Cut(data, []byte{0})
		if len(rest) < 20 {
			break
		}
		mode, name, _ := strings.Cut(string(header), " ")
		entries, data = append(entries, Entry{name, mode, hex.EncodeToString(rest[:20])}), rest[20:]
	}
	s.trees[sha] = entries
	return entries
}

// Lookup finds a path in a commit. The empty path is its root tree.
func (s *Store) Lookup(commit, path string) Entry {
	c := s.Commit(commit)
	if c == nil {
		return Entry{}
	}
	entry := Entry{Mode: treeMode, SHA: c.Tree}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		entries := s.Tree(subtree(entry))
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name })
		if i < 0 {
			return Entry{}
		}
		entry = entries[i]
	}
	return entry
}

func subtree(e Entry) string {
	if e.Mode == treeMode {
		return e.SHA
	}
	return ""
}

// Edit returns a tree with one file replaced, or removed if content is nil. A tree left empty is "".
func (s *Store) Edit(tree, path string, content *string) (sha string, err error) {
	name, rest, nested := strings.Cut(path, "/")
	if name == "" || name == "." || name == ".." || strings.ContainsRune(name, 0) {
		return "", fmt.Errorf("%q is not a valid path", path)
	}
	byName := s.byName(tree)
	entry := Entry{Name: name, Mode: "100644"}
	if nested {
		entry.Mode = treeMode
		entry.SHA, err = s.Edit(subtree(byName[name]), rest, content)
	} else if content != nil {
		entry.SHA, err = s.Write("blob", []byte(*content))
	}
	if err != nil {
		return "", err
	}
	byName[name] = entry
	return s.writeTree(byName)
}

func (s *Store) byName(tree string) map[string]Entry {
	entries := s.Tree(tree)
	byName := make(map[string]Entry, len(entries))
	for _, e := range entries {
		byName[e.Name] = e
	}
	return byName
}

func (s *Store) writeTree(byName map[string]Entry) (string, error) {
	entries := slices.DeleteFunc(slices.Collect(maps.Values(byName)), func(e Entry) bool { return e.SHA == "" })
	if len(entries) == 0 {
		return "", nil
	}
	key := func(e Entry) string {
		if e.Mode == treeMode {
			return e.Name + "/"
		}
		return e.Name
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(key(a), key(b)) })
	var data []byte
	for _, e := range entries {
		data, _ = hex.AppendDecode(append(data, e.Mode+" "+e.Name+"\x00"...), []byte(e.SHA))
	}
	return s.Write("tree", data)
}
