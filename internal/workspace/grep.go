package workspace

import (
	"context"
	"slices"
	"strings"
)

// Grep lists the text files of a tree in which a line matches an extended
// regular expression. It looks only where the pathspecs say, which is nowhere
// if there are none.
func (w *Workspace) Grep(ctx context.Context, tree Tree, pattern string, pathspecs ...string) ([]string, error) {
	tree, err := w.Local(ctx, tree)
	if err != nil {
		return nil, err
	}
	var paths []string
	for some := range slices.Chunk(pathspecs, 1000) {
		args := []string{"-c", "grep.fullName=true", "grep", "--no-color", "--no-recurse-submodules", "-lzIE", "-e", pattern, string(tree), "--"}
		found, err := w.git().list(ctx, append(args, some...)...)
		if err != nil && exitCode(err) != 1 {
			return nil, err
		}
		for _, path := range found {
			paths = append(paths, strings.TrimPrefix(path, string(tree)+":"))
		}
	}
	return paths, nil
}
