package engine

import (
	"bytes"
	"maps"

	"pear/internal/text"
)

// A plan that git ignores, or that lies outside the tree, is only on disk. No
// merge guards it, so a landing looks for itself whether the person has saved it.

// asOnDisk returns what some documents would replace: the version that was read to make them, if one was.
func (w *Work) asOnDisk(documents Documents) Documents {
	replaced := Documents{}
	for path := range documents {
		contents, known := w.readOutside[path]
		if !known {
			contents, _ = text.ReadBytes(path) // One that is missing counts as empty.
		}
		replaced[path] = contents
	}
	return replaced
}

// savedOutside lists the documents that the person has saved since the landing was drafted.
func (l *landing) savedOutside() (paths []string) {
	for path, expected := range l.Replaces {
		now, _ := text.ReadBytes(path) // One that is missing counts as empty.
		if !bytes.Equal(now, expected) && !bytes.Equal(now, l.Outside[path]) {
			paths = append(paths, path)
		}
	}
	return paths
}

// landOutside writes a landing's documents that no tree holds, but for those that the person has saved meanwhile.
func (w *Work) landOutside(l *landing) error {
	documents := maps.Clone(l.Outside)
	for _, path := range l.savedOutside() {
		delete(documents, path)
		w.run.Warn("You saved %s while the work landed, so your version stays. If it is the plan, tick the finished task in it yourself.", w.ws.Display(path))
	}
	return w.writeOutside(documents)
}
