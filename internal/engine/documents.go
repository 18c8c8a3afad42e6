package engine

import (
	"context"
	"maps"
	"path/filepath"

	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// ReadText is Read, for a document that is not edited in place.
func (w *Work) ReadText(ctx context.Context, path string) (string, error) {
	data, err := w.Read(ctx, path)
	return text.Decode(data), err
}

// Read returns the run's version of a file, given by its absolute path in the user's tree.
func (w *Work) Read(ctx context.Context, path string) ([]byte, error) {
	name, held := w.locateFile(ctx, path)
	if !held {
		contents, err := text.ReadBytes(name)
		if w.readOutside != nil {
			w.readOutside[name] = contents
		}
		return contents, err
	}
	file, err := w.ws.File(ctx, w.Tree(), name)
	if contents, known := w.read[file]; known || err != nil {
		return contents, err
	}
	contents, err := w.ws.ReadFile(ctx, w.Tree(), name)
	if err == nil {
		w.remember(file, contents)
	}
	return contents, err
}

func (w *Work) remember(file workspace.File, contents []byte) {
	maps.DeleteFunc(w.read, func(earlier workspace.File, _ []byte) bool { return earlier.Path == file.Path })
	w.read[file] = contents
}

// Documents are files that Pear writes itself, by their absolute paths in the user's tree.
type Documents map[string][]byte

// Write makes documents part of the run's work. No rollback touches them.
func (w *Work) Write(ctx context.Context, documents Documents) error {
	tree, outside, err := w.withDocuments(ctx, documents)
	if err != nil {
		return err
	}
	w.state.Tree = tree
	return w.writeOutside(outside)
}

// WithdrawDocuments takes the documents that have not landed out of the run's work, and out of the user's tree.
func (w *Work) WithdrawDocuments(ctx context.Context) error {
	tree, err := w.ws.WithOnly(ctx, w.Tree(), w.state.Base, w.IsDocument)
	if err != nil {
		return err
	}
	w.state.Tree = tree
	return w.show(ctx, w.IsDocument)
}

// withDocuments returns the run's tree with documents in it, and those of them that no tree can hold.
func (w *Work) withDocuments(ctx context.Context, documents Documents) (tree workspace.Tree, outside Documents, err error) {
	inside, outside := Documents{}, Documents{}
	for path, contents := range documents {
		name, held := w.locateFile(ctx, path)
		if !held {
			outside[name] = contents
		} else if inside[name] = contents; !w.IsDocument(name) {
			w.state.Written = append(w.state.Written, name)
		}
	}
	tree, err = w.ws.WithFiles(ctx, w.Tree(), inside)
	for name, contents := range inside {
		if file, _ := w.ws.File(ctx, tree, name); file.Exists() {
			w.remember(file, contents)
		}
	}
	return tree, outside, err
}

// locateFile returns a file's path from the root if trees hold it. It returns
// the absolute path of one that is ignored or outside, and so only on disk.
func (w *Work) locateFile(ctx context.Context, path string) (name string, held bool) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	rel, inside := w.ws.Rel(path)
	if _, known := w.held[rel]; inside && !known {
		w.held[rel] = w.IsDocument(rel) || w.ws.Holds(ctx, rel)
	}
	if w.held[rel] {
		return rel, true
	}
	return path, false
}

func (w *Work) writeOutside(documents Documents) error {
	for path, contents := range documents {
		err := w.ws.MakeDirs(filepath.Dir(path), 0o755)
		if err == nil {
			err = w.ws.ReplaceFile(path, contents)
		}
		if err != nil {
			return fault.New(fault.Environment, "cannot write %s: %w", path, err).Hint("Check that the disk has room and the folder is writable, then `pear resume`.")
		}
	}
	return nil
}
