// Package hint finds the members of a failed trial that change what the failure names. What it reads is written by the
// code under test, so a hint may be wrong, or a lie.
package hint

import (
	"path"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Failure is what CI said of one.
type Failure struct {
	Repository  string // owner/name
	Annotations []queue.Annotation
	Logs        []string
}

// Member is a pull request with the paths that it changes.
type Member struct {
	Pull  queue.Number
	Paths []string
}

const (
	maxNames = 2000
	maxPaths = 1000 // of one member
	// noFile is the path of the annotation that the runner makes of an exit code.
	noFile = ".github"
)

// Find points at the members that change a file which the failure names. If none does, it points at those that change
// a file beside it or in a folder that it names, and failing that at those that change one further down.
func Find(f Failure, members []Member) queue.Hint {
	files := f.names()
	folders := queue.Unique(queue.Map(files, name.folder))
	h := point(files, members, func(file string) []string { return []string{file} })
	if len(h.Pulls) == 0 {
		h = point(folders, members, func(file string) []string { return []string{folderOf(file)} })
	}
	if len(h.Pulls) == 0 {
		h = point(folders, members, foldersAbove)
	}
	return *h.Harmless()
}

func (f Failure) names() (names []name) {
	read := func(lines []string) {
		for _, line := range complaints(lines) {
			names = append(names, namesIn(line, f.Repository)...)
		}
	}
	for _, a := range f.Annotations {
		if a.Path != noFile && a.Path != "" {
			names = append(names, name{path: path.Clean(a.Path), rooted: true})
		}
		read(plainLines(a.Message[:min(len(a.Message), maxLineBytes)]))
	}
	for _, log := range f.Logs {
		read(failedStep(plainLines(log)))
	}
	names = queue.Unique(names)
	return names[:min(len(names), maxNames)]
}

func foldersAbove(file string) (folders []string) {
	for i := strings.LastIndexByte(file, '/'); i > 0; i = strings.LastIndexByte(file[:i], '/') {
		folders = append(folders, file[:i])
	}
	return folders
}

// point finds the members that change a place which is named. The hint's path is the first that all of them change.
func point(names []name, members []Member, placesOf func(file string) []string) (h queue.Hint) {
	changers, byEnd := map[string][]queue.Number{}, map[string][]string{}
	for _, m := range members {
		for _, file := range m.Paths[:min(len(m.Paths), maxPaths)] {
			for _, place := range placesOf(file) {
				if changers[place] == nil {
					byEnd[path.Base(place)] = append(byEnd[path.Base(place)], place)
				}
				if !slices.Contains(changers[place], m.Pull) {
					changers[place] = append(changers[place], m.Pull)
				}
			}
		}
	}
	var named []string
	for _, n := range names {
		places := byEnd[path.Base(n.path)]
		if changers[n.path] != nil {
			places = []string{n.path}
		}
		named = append(named, queue.Filter(places, n.is)...)
	}
	named = queue.Unique(named)
	for _, m := range members {
		if slices.ContainsFunc(named, func(place string) bool { return slices.Contains(changers[place], m.Pull) }) {
			h.Pulls = append(h.Pulls, m.Pull)
		}
	}
	if i := slices.IndexFunc(named, func(place string) bool { return slices.Equal(changers[place], h.Pulls) }); i >= 0 {
		h.Path = named[i]
	}
	return h
}
