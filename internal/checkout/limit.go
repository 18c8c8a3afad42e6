package checkout

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/text"
	"pear/internal/workspace"
)

// fileCost is the least that a file counts for, against the limit.
const fileCost = 8 << 10

// pastLimit returns, in order, those of some paths under root that do not fit in
// room bytes. The smallest are taken first, and installed packages take no room.
// A folder of few entries that does not fit is taken entry by entry, so that one
// large file does not cost the tests its neighbours.
func pastLimit(root string, names []string, room int64) (past []string) {
	var entries []string
	for _, name := range fit(root, names, &room, smallFile) {
		inside := children(root, name)
		if len(inside) == 0 || len(inside) > fewFiles {
			past = append(past, name)
		} else {
			entries = append(entries, inside...)
		}
	}
	past = append(past, fit(root, entries, &room, 0)...)
	slices.Sort(past)
	return past
}

// fit takes room for some paths, and returns those that are left over. One of up to free bytes always fits.
func fit(root string, names []string, room *int64, free int64) (left []string) {
	sizes := map[string]int64{}
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		sizes[name] = sizeOf(root, name, max(*room, free))
	}
	bySize := func(a, b string) int { return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(sizes), bySize) {
		if sizes[name] > max(*room, free) {
			left = append(left, name)
		} else {
			*room -= sizes[name]
		}
	}
	return left
}

// sizeOf measures what a copy of a path would hold beside packages. It stops once that is more than enough.
func sizeOf(root, name string, enough int64) (size int64) {
	top := followOutward(root, name)
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error { // What cannot be read is not copied.
		if err != nil {
			return nil
		}
		if entry.IsDir() && (entry.Name() == ".git" || workspace.IsPackages(file) || file != top && disposable("/", file)) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			size += max(info.Size(), fileCost)
		}
		if size > enough {
			return fs.SkipAll
		}
		return nil
	})
	return size
}

// Shortfall tells the user what was too large to copy, or returns "".
func (c *Checkout) Shortfall() string {
	names := slices.Concat(c.tooLarge, c.largeNeighbours)
	if len(names) == 0 {
		return ""
	}
	fate := "left out"
	if c.sandboxed {
		fate = "read-only"
	}
	return fmt.Sprintf("Too large to copy, and so %s for agents and tests: %s. If they need these files, raise worktree.copy_limit_mb (%d).", fate, text.Some(names), c.source.Limit>>20)
}
