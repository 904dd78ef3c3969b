// Package git fetches, merges and pushes in a private, bare, partial clone that lasts for one run.
//
// The clone holds every commit that was asked for, but only the trees and files that a merge or a push
// needs. It is never shallow: a shallow clone can pick an older merge base and silently undo a revert.
package git

import (
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Options say where the remote is and who the queue is to it.
type Options struct {
	URL        string                 // https, http or file; without credentials
	Token      func() (string, error) // asked at each network call; nil for none
	SigningKey []byte                 // optional SSH private key
	Committer  Identity
}

// Repo is the clone. It serves one call at a time.
type Repo struct {
	options Options
	dir     string
	env     []string
	signer  ssh.AlgorithmSigner

	reader     *reader
	compressor *zlib.Writer        // reused, since a new one allocates about a megabyte
	converted  map[objectID]Commit // the commits that were in another encoding
	trees      map[objectID]tree
	entries    int // in trees
}

// This config names no remote. Only the commands that may download are told of one (see remoteConfig), so no
// other can start a download by naming an object that the clone lacks.
const repoConfig = `[core]
	repositoryFormatVersion = 1
	bare = true
	fsync = none
	longPaths = true
[gc]
	auto = 0
[maintenance]
	auto = false
[http]
	followRedirects = false
	lowSpeedLimit = 1
	lowSpeedTime = 120
[pack]
	useSparse = false
[protocol]
	version = 2
`

// Open makes an empty clone. It does not use the network.
func Open(ctx context.Context, o Options) (*Repo, error) {
	remote, err := url.Parse(o.URL)
	switch {
	case err != nil || remote.Scheme != "https" && remote.Scheme != "http" && remote.Scheme != "file":
		return nil, errors.New("the repository's URL must start with https://, http:// or file://")
	case remote.User != nil:
		return nil, errors.New("the repository's URL must not hold credentials")
	}
	r := &Repo{options: o, converted: map[objectID]Commit{}, trees: map[objectID]tree{},
		compressor: zlib.NewWriter(nil)}
	if len(o.SigningKey) > 0 {
		if r.signer, err = parseSigningKey(o.SigningKey); err != nil {
			return nil, err
		}
	}
	if r.dir, err = os.MkdirTemp("", "submit-queue-git-"); err != nil {
		return nil, fmt.Errorf("making a folder for the clone: %w", err)
	}
	if err := r.init(ctx, remote.Scheme); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// init lays the repository out itself; git init would copy the system's template, hooks and all.
func (r *Repo) init(ctx context.Context, scheme string) error {
	dir, err := filepath.Abs(r.dir)
	if err != nil {
		return err
	}
	r.dir, r.env = dir, environment(dir, scheme)
	err = errors.Join(
		os.Mkdir(filepath.Join(dir, "objects"), 0o700),
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/unborn\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(repoConfig), 0o600))
	if err != nil {
		return fmt.Errorf("making the clone: %w", err)
	}
	out, err := r.git(ctx, "version")
	if err != nil {
		return fmt.Errorf("git 2.38 or later is needed: %w", err)
	}
	return checkVersion(out.stdout)
}

func checkVersion(text string) error {
	var major, minor int
	_, err := fmt.Sscanf(text, "git version %d.%d", &major, &minor)
	if err != nil || major < 2 || major == 2 && minor < 38 {
		return fmt.Errorf("git 2.38 or later is needed, and this is %q", strings.TrimSpace(text))
	}
	return nil
}

// Close removes the clone.
func (r *Repo) Close() error {
	r.stopReader()
	return os.RemoveAll(r.dir)
}
