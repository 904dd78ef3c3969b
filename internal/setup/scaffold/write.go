package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

// Write puts the files that are not kept into the checkout.
func Write(checkout *doctor.Checkout, files []File) error {
	for _, f := range files {
		if f.Kept {
			continue
		}
		if err := f.write(checkout); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
	}
	return nil
}

func (f File) write(checkout *doctor.Checkout) error {
	path := filepath.Join(checkout.Root, filepath.FromSlash(f.Path))
	switch old, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return os.WriteFile(path, f.Text, 0o666)
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return errors.New("it is a symbolic link or a folder")
	case old.Mode()&0o200 == 0:
		return errors.New("it is read-only")
	case f.Gone:
		return os.Remove(path)
	default:
		return replace(path, f.Text, old.Mode())
	}
}

// replace leaves the old text in place unless all of the new one could be written.
func replace(path string, text []byte, mode fs.FileMode) error {
	next, err := os.CreateTemp(filepath.Dir(path), ".submit-queue-*")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	_, err = next.Write(text)
	if err := errors.Join(err, next.Chmod(mode), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}
