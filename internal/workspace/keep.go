package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Keep pins trees or commits under refs/pear/, by name, so that git's clean-up spares them.
func (w *Workspace) Keep(ctx context.Context, trees map[string]Tree) error {
	git := w.git()
	for name, tree := range trees {
		if ref := filepath.Join(w.commonDir, "refs", "pear", name); isEmpty(ref) {
			_ = os.Remove(ref) // A power cut left it so, and git would refuse to replace it.
		}
		git.input += fmt.Sprintf("update refs/pear/%s %s\n", name, tree)
	}
	_, err := git.run(ctx, "update-ref", "--stdin")
	return err
}

func isEmpty(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() == 0
}

// Forget drops all that is kept under refs/pear/name/.
func (w *Workspace) Forget(ctx context.Context, name string) (err error) {
	git := w.git()
	if git.input, err = git.run(ctx, "for-each-ref", "--format=delete %(refname)", "refs/pear/"+name+"/"); err == nil {
		_, err = git.run(ctx, "update-ref", "--stdin")
	}
	return err
}

// KeepSnapshots is Keep for trees that nobody has screened. A mirror push sends every ref, so a file that
// has gained a secret since the commit's tree is pinned as that has it. Git spares the rest for weeks without a ref.
func (w *Workspace) KeepSnapshots(ctx context.Context, committed Tree, trees map[string]Tree) error {
	screened := make(map[string]Tree, len(trees))
	for name, tree := range trees {
		if known, ok := w.screened.Load(tree); ok {
			screened[name] = known.(Tree)
			continue
		}
		clean, err := w.withoutSecrets(ctx, committed, tree)
		if err != nil {
			return err
		}
		screened[name] = clean
		w.screened.Store(tree, clean)
	}
	return w.Keep(ctx, screened)
}

func (w *Workspace) withoutSecrets(ctx context.Context, committed, tree Tree) (Tree, error) {
	changes, err := w.Changes(ctx, committed, tree)
	if err != nil {
		return "", err
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		_, harmless := w.harmless.Load(c.New.Blob)
		return harmless || !c.New.Regular()
	})
	var reversals []Change
	err = w.readSmall(ctx, changes, func(c Change, contents string) {
		if HoldsSecrets(c.Path) && !c.Old.Exists() || len(w.addedSecrets(ctx, c, contents)) > 0 {
			reversals = append(reversals, Change{Path: c.Path, Old: c.New, New: c.Old})
		} else {
			w.harmless.Store(c.New.Blob, true)
		}
	})
	if err != nil {
		return "", err
	}
	return w.With(ctx, tree, reversals)
}

// readSmall gives read the new contents of each change, but for the files that are too large to be written by hand.
func (w *Workspace) readSmall(ctx context.Context, changes []Change, read func(Change, string)) error {
	const largest, together = 1 << 20, 50
	if len(changes) == 0 {
		return nil
	}
	sizes, err := w.catFiles(ctx, changes, "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	var small []Change
	for i, line := range strings.Split(strings.TrimSpace(sizes), "\n") {
		if size, err := strconv.Atoi(line); err == nil && size <= largest {
			small = append(small, changes[i])
		}
	}
	for some := range slices.Chunk(small, together) {
		rest, err := w.catFiles(ctx, some, "--batch=%(objectsize)")
		if err != nil {
			return err
		}
		for _, change := range some {
			header, body, _ := strings.Cut(rest, "\n")
			size, err := strconv.Atoi(header)
			if err != nil {
				return fmt.Errorf("cannot read %s: %s", change.Path, header)
			}
			read(change, body[:size])
			rest = body[size+1:]
		}
	}
	return nil
}

func (w *Workspace) catFiles(ctx context.Context, changes []Change, format string) (string, error) {
	var blobs strings.Builder
	for _, change := range changes {
		blobs.WriteString(change.New.Blob + "\n")
	}
	return call{dir: w.Root, input: blobs.String()}.run(ctx, "cat-file", format)
}
