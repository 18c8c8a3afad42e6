package workspace

import (
	"context"
	"strconv"
	"strings"

	"pear/internal/text"
)

// Blob is a file's contents, as text.
type Blob struct {
	Size int
	Text string // empty if it was too large to read
}

// Binary reports whether the contents are no text.
func (b Blob) Binary() bool { return strings.ContainsRune(b.Text, 0) }

// Limits on what Blobs holds in memory.
const (
	largestBlob = 4 << 20
	allBlobs    = 128 << 20
)

// Blobs reads many files at once, by the name of each one's blob. It passes over links and submodules.
func (w *Workspace) Blobs(ctx context.Context, entries []Entry) (map[string]Blob, error) {
	blobs := map[string]Blob{}
	var names strings.Builder
	for _, entry := range entries {
		if entry.Regular() {
			names.WriteString(entry.Blob + "\n")
		}
	}
	if names.Len() == 0 {
		return blobs, nil
	}
	git := w.git()
	git.input = names.String()
	sizes, err := git.run(ctx, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	names.Reset()
	total := 0
	for line := range strings.Lines(sizes) {
		name, size, found := blobHeader(line)
		if _, seen := blobs[name]; seen || !found {
			continue
		}
		blobs[name] = Blob{Size: size}
		if size <= largestBlob && total+size <= allBlobs {
			names.WriteString(name + "\n")
			total += size
		}
	}
	git.input = names.String()
	rest, err := git.run(ctx, "cat-file", "--batch=%(objectname) %(objectsize)")
	for rest != "" && err == nil {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		if name, size, found := blobHeader(header); found && size < len(rest) {
			blobs[name] = Blob{Size: size, Text: text.Decode([]byte(rest[:size]))}
			rest = rest[size+1:]
		}
	}
	return blobs, err
}

func blobHeader(line string) (name string, size int, found bool) {
	name, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
	size, err := strconv.Atoi(digits)
	return name, size, err == nil
}

// Edit is a change with both versions of its file.
type Edit struct {
	Change
	Before, After Blob
}

// Edits reads both versions of some changed files.
func (w *Workspace) Edits(ctx context.Context, changes []Change) ([]Edit, error) {
	var entries []Entry
	for _, change := range changes {
		entries = append(entries, change.Old, change.New)
	}
	blobs, err := w.Blobs(ctx, entries)
	edits := make([]Edit, len(changes))
	for i, change := range changes {
		edits[i] = Edit{change, blobs[change.Old.Blob], blobs[change.New.Blob]}
	}
	return edits, err
}
