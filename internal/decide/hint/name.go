package hint

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// name is a path that a failure mentions.
type name struct {
	path   string
	rooted bool // it is known to start at the repository's root
}

var (
	word = regexp.MustCompile(`[a-z]+://\S+|(\b[A-Za-z]:)?[\pL\pN_.@+~/\\-]+`)
	// foreign matches where toolchains and dependencies are kept.
	foreign = regexp.MustCompile(`^https?:|(^|/)(node_modules|(site|dist)-packages|hostedtoolcache|pkg/mod|` +
		`\.cargo|\.rustup|rustc|_temp|_actions)/|^/usr/(local/)?(go|lib|include|bin)/`)
	extension    = regexp.MustCompile(`\.[A-Za-z]\w*$`)
	drive        = regexp.MustCompile(`^([A-Za-z]:|file://)`)
	majorVersion = regexp.MustCompile(`^v\d+$`)
)

// namesIn finds the words of a line that look like paths.
func namesIn(line, repository string) (names []name) {
	for _, w := range word.FindAllString(line, -1) {
		w = strings.TrimRight(strings.ReplaceAll(w, `\`, "/"), ".")
		if !strings.Contains(w, "/") && !extension.MatchString(w) || foreign.MatchString(w) {
			continue
		}
		w = path.Clean(drive.ReplaceAllString(w, ""))
		for strings.HasPrefix(w, "../") {
			w = w[len("../"):]
		}
		if w != "." && w != ".." && w != "/" {
			names = append(names, fromRoot(w, repository))
		}
	}
	return names
}

// fromRoot cuts off what leads to the repository, which is owner/name, in an absolute path or in Go's import path.
func fromRoot(p, repository string) name {
	owner, repo, _ := strings.Cut(repository, "/")
	parts := strings.Split(p, "/")
	absolute, imported := parts[0] == "", len(parts) > 1 && strings.Index(parts[0], ".") > 0
	i := slices.IndexFunc(parts, func(part string) bool { return strings.EqualFold(part, repo) })
	if i < 0 || !absolute && !imported {
		return name{path: p}
	}
	rest := parts[i+1:]
	// A runner's workspace has the name twice.
	if len(rest) > 0 && strings.EqualFold(rest[0], repo) && (absolute || strings.EqualFold(owner, repo)) {
		rest = rest[1:]
	}
	if imported && len(rest) > 0 && majorVersion.MatchString(rest[0]) {
		rest = rest[1:]
	}
	if imported && len(rest) == 0 {
		rest = []string{"*.go"} // the package at the root
	}
	return name{path: path.Join(rest...), rooted: true}
}

// is reports whether the name may stand for a path in the repository. Tools name files from where they run, and a
// checkout can be anywhere, so either may be the end of the other.
func (n name) is(p string) bool {
	return n.path == p || strings.HasSuffix(n.path, "/"+p) && (strings.Contains(p, "/") || !n.rooted) ||
		!n.rooted && strings.HasSuffix(p, "/"+n.path)
}

// folder is that of a file, or else the name itself.
func (n name) folder() name {
	if extension.MatchString(n.path) && (n.rooted || strings.Contains(n.path, "/")) {
		n.path = folderOf(n.path)
	}
	return n
}

// folderOf is a file's folder. The root holds too many things, so each kind of file in it is a folder of its own.
func folderOf(file string) string {
	if dir := path.Dir(file); dir != "." {
		return dir
	}
	return "*" + path.Ext(file)
}
