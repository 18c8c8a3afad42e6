package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// An editor may save a file between any look at it and the write that follows.
// So the functions here take the old file out first, look at what they took,
// and put it back if it is not what they expected.

// errSaved reports a file that is no longer as it was seen.
var errSaved = errors.New("the file has changed")

// fingerprint tells one state of a file from another. It is empty where there is no file, or a folder.
type fingerprint string

func fingerprintOf(name string) fingerprint {
	info, err := os.Lstat(name)
	if err != nil || info.IsDir() {
		return ""
	}
	if !info.Mode().IsRegular() {
		target, _ := os.Readlink(name) // Only a link has one.
		return fingerprint(info.Mode().String() + target)
	}
	sum := sha256.New()
	if file, err := os.Open(name); err == nil {
		defer file.Close()
		_, _ = io.Copy(sum, file) // Git reports a file that cannot be read.
	}
	return fingerprint(fmt.Sprintf("%s %x", info.Mode(), sum.Sum(nil)))
}

// replaceFile moves staged to name, if that is still as it was seen.
func replaceFile(staged, name string, seen fingerprint) error {
	if fingerprintOf(name) != seen {
		return errSaved
	}
	if seen == "" {
		return createFile(staged, name)
	}
	if swap(staged, name) != nil {
		return os.Rename(staged, name)
	}
	if fingerprintOf(staged) == seen {
		return nil
	}
	if err := swap(staged, name); err != nil {
		return err
	}
	return errSaved
}

// createFile moves staged to name, where there must be nothing.
func createFile(staged, name string) error {
	var err error
	if target, notLink := os.Readlink(staged); notLink == nil {
		err = os.Symlink(target, name)
	} else {
		err = os.Link(staged, name)
	}
	switch {
	case err == nil:
		return os.Remove(staged)
	case errors.Is(err, fs.ErrExist):
		return errSaved
	}
	return os.Rename(staged, name) // The file system has no links.
}

// removeFile removes name, if that is still as it was seen. aside is a free name to move it to.
func removeFile(name, aside string, seen fingerprint) error {
	if fingerprintOf(name) != seen {
		return errSaved
	}
	if os.Rename(name, aside) != nil {
		return os.Remove(name)
	}
	if fingerprintOf(aside) == seen {
		return os.Remove(aside)
	}
	if err := createFile(aside, name); err != nil {
		return err
	}
	return errSaved
}
