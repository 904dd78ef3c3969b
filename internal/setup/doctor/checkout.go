package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Checkout is the files of a set-up on this machine.
type Checkout struct {
	Root          string
	DefaultBranch queue.Branch      // as far as git knows
	Workflows     map[string][]byte // by name
	Config        []byte            // nil without the file

	links []string // the workflows that are symbolic links, and so have no text
}

// ReadCheckout reads the work tree that holds dir, or else dir itself if it has workflows. Otherwise it is nil.
func ReadCheckout(ctx context.Context, dir string) (*Checkout, error) {
	git := func(args ...string) string {
		out, _ := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output() // empty on failure
		return strings.TrimSpace(string(out))
	}
	root := git("rev-parse", "--show-toplevel")
	branch := strings.TrimPrefix(git("symbolic-ref", "--short", "refs/remotes/origin/HEAD"), "origin/")
	if branch == "" {
		branch = git("for-each-ref", "--count=1", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master")
	}
	c := &Checkout{Root: cmp.Or(root, dir), DefaultBranch: queue.Branch(cmp.Or(branch, "main")),
		Workflows: map[string][]byte{}}
	entries, err := os.ReadDir(c.path(actions.Folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err != nil && root == "" {
		return nil, nil
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !actions.IsFile(name), entry.IsDir():
		case entry.Type()&fs.ModeSymlink != 0:
			c.Workflows[name], c.links = nil, append(c.links, name)
		default:
			if c.Workflows[name], err = os.ReadFile(c.path(actions.Folder + "/" + name)); err != nil {
				return nil, err
			}
		}
	}
	if c.Config, err = os.ReadFile(c.path(config.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return c, nil
}

// Files reads the workflows, with the local actions that they use.
func (c *Checkout) Files() (actions.Set, error) {
	files, err := actions.Read(c.Workflows, func(paths []string) (map[string][]byte, error) {
		texts := map[string][]byte{}
		for _, path := range paths {
			if text, err := os.ReadFile(c.path(path)); err == nil { // the queue too takes any other for unknown CI
				texts[path] = text
			}
		}
		return texts, nil
	})
	for _, f := range files {
		if slices.Contains(c.links, f.Name) {
			f.Broken = "it is a symbolic link, which GitHub does not follow"
		}
	}
	return files, err
}

func (c *Checkout) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Root, filepath.FromSlash(name))
}
