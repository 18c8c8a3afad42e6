package text

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"pear/internal/fault"
)

// MaxFile is the size limit of a plan, brief, configuration or assertion file.
const MaxFile = 16 << 20

// MaxCode is the size of the largest file that is parsed, or shown in a diff.
const MaxCode = 1 << 20

// ReadFile returns the text of a file that a person supplied, up to MaxFile.
func ReadFile(path string) (string, error) {
	data, err := ReadBytes(path)
	return Decode(data), err
}

// ReadIn returns the text of a file in a folder.
func ReadIn(folder fs.FS, name string) (string, error) {
	data, err := fs.ReadFile(folder, name)
	return Decode(data), err
}

// Read returns the text of a stream, up to a limit of bytes.
func Read(r io.Reader, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit))
	return Decode(data), err
}

// ReadBytes is ReadFile for a file that will be copied, compared or edited in place.
func ReadBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Input, "%w", err).Hint("Check the path.")
	} else if err != nil {
		return nil, fault.New(fault.Input, "%w", err).Hint("Check the file's permissions.")
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxFile {
		return nil, tooLarge(path)
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxFile+1)) // A pipe has no size.
	if err != nil {
		return nil, fault.New(fault.Input, "%w", err).Hint("Name a readable file.")
	}
	if len(data) > MaxFile {
		return nil, tooLarge(path)
	}
	return data, nil
}

func tooLarge(path string) error {
	return fault.New(fault.Input, "%s is larger than the limit of %d MiB", path, MaxFile>>20).Hint("Split it into smaller files.")
}
