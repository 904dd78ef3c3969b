package git

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/submitqueue/submit-queue/internal/queue"
)

type objectID = queue.SHA

// usable reports whether an id is safe to hand to git. GitHub's repositories, and so the clone, use SHA-1.
func usable(id objectID) bool { return id.Valid() && len(id) == 2*sha1.Size }

// MaxText is how many bytes are read of a file or a commit.
const MaxText = 4 << 20

var errAbsent = errors.New("not in the clone")

// reader is one git cat-file that serves the whole run, so that reading an object starts no process.
type reader struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

type object struct {
	kind string // empty if the clone lacks it
	size int64
	data []byte
}

func (r *Repo) startReader() error {
	cmd := r.command(context.Background(), nil, "cat-file", "--batch-command")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("running git: %w", err)
	}
	r.reader = &reader{cmd, in, bufio.NewReader(out)}
	return nil
}

func (r *Repo) stopReader() {
	if r.reader != nil {
		_ = r.reader.in.Close()
		_, _ = io.Copy(io.Discard, r.reader.out)
		_ = r.reader.cmd.Wait() // it only read, so how it ended does not matter
		r.reader = nil
	}
}

// ask puts one question, "info" or "contents", to the reader.
func (r *Repo) ask(ctx context.Context, verb string, id objectID) (object, error) {
	if err := ctx.Err(); err != nil || !usable(id) {
		return object{}, err
	}
	if r.reader == nil {
		if err := r.startReader(); err != nil {
			return object{}, err
		}
	}
	o, err := r.reader.ask(verb, id)
	if err != nil {
		r.stopReader()
		return object{}, fmt.Errorf("git cat-file %s: %w", id, err)
	}
	return o, nil
}

func (rd *reader) ask(verb string, id objectID) (o object, err error) {
	if _, err := fmt.Fprintf(rd.in, "%s %s\n", verb, id); err != nil {
		return o, err
	}
	header, err := rd.out.ReadString('\n')
	if err != nil || header == string(id)+" missing\n" {
		return o, err
	}
	if _, err := fmt.Sscanf(header, string(id)+" %s %d", &o.kind, &o.size); err != nil || verb == "info" {
		return o, err
	}
	keep := o.size
	if o.kind != "tree" {
		keep = min(keep, MaxText)
	}
	o.data = make([]byte, keep)
	if _, err := io.ReadFull(rd.out, o.data); err != nil {
		return o, err
	}
	_, err = io.CopyN(io.Discard, rd.out, o.size-keep+1)
	return o, err
}

func (r *Repo) read(ctx context.Context, kind string, id objectID) (object, error) {
	o, err := r.ask(ctx, "contents", id)
	if err == nil && o.kind != kind {
		err = fmt.Errorf("%s %q is %w", kind, id, errAbsent)
	}
	return o, err
}

// readOrFetch reads a tree or a file, and downloads it first if it was not fetched in advance.
func (r *Repo) readOrFetch(ctx context.Context, kind string, id objectID) (object, error) {
	o, err := r.read(ctx, kind, id)
	if !errors.Is(err, errAbsent) {
		return o, err
	}
	if err := r.FetchObjects(ctx, []objectID{id}); err != nil {
		return o, err
	}
	return r.read(ctx, kind, id)
}

// ReadFile gives up to MaxText bytes of a file, and whether that is all of it.
func (r *Repo) ReadFile(ctx context.Context, blob queue.SHA) (data []byte, whole bool, err error) {
	o, err := r.readOrFetch(ctx, "blob", blob)
	return o.data, o.size <= MaxText, err
}

// write stores a loose object. Doing that here saves a process for each commit.
func (r *Repo) write(kind string, data []byte) (objectID, error) {
	raw := append(fmt.Appendf(nil, "%s %d\x00", kind, len(data)), data...)
	id := fmt.Sprintf("%x", sha1.Sum(raw))
	var packed bytes.Buffer
	r.compressor.Reset(&packed)
	_, err := r.compressor.Write(raw)
	if err := errors.Join(err, r.compressor.Close()); err != nil {
		return "", err
	}
	return objectID(id), r.store(filepath.Join(r.dir, "objects", id[:2], id[2:]), packed.Bytes())
}

// store writes a file that is named after its content, whole or not at all.
func (r *Repo) store(path string, data []byte) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	temporary := filepath.Join(r.dir, "incoming")
	if err := os.WriteFile(temporary, data, 0o600); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
