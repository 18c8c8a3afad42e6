package store

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// relocate rewrites the paths in runs after the repository was moved or copied.
// Otherwise resuming in a copy would work on the original.
func (s *Store) relocate(ctx context.Context) error {
	root := filepath.Dir(filepath.Dir(s.dir)) // The store is in ROOT/.git/pear.
	homes, err := query(ctx, s, func(home *string) []any { return []any{home} }, "SELECT root FROM home")
	if err != nil || len(homes) > 0 && homes[0] == root {
		return err
	}
	for _, old := range homes {
		s.moveLock(old, root)
	}
	inJSON := func(path string) string { return strings.TrimSuffix(encode(path+"/"), `"`) }
	return s.write(ctx, func(exec execFunc) {
		for _, old := range homes {
			exec("UPDATE runs SET root = ?2, subject = replace(subject, ?1 || '/', ?2 || '/') WHERE root = ?1", old, root)
			exec("UPDATE checkpoints SET state = replace(state, ?1, ?2), marks = replace(marks, ?1, ?2)", inJSON(old), inJSON(root))
			exec("UPDATE gates SET gate = replace(gate, ?1, ?2)", inJSON(old), inJSON(root))
		}
		exec("DELETE FROM home")
		exec("INSERT INTO home VALUES (?)", root)
	})
}

// moveLock lets a run that was under way when its folder was moved keep the tree
// until it stops. A copy of the folder has a copy of the lock, which nobody holds.
func (s *Store) moveLock(from, to string) {
	if readHolder(s.lockPath(from)).Run == "" {
		return
	}
	file := flock.New(s.lockPath(from))
	defer file.Close()
	if free, err := file.TryRLock(); err == nil && !free {
		_ = os.Rename(s.lockPath(from), s.lockPath(to)) // At worst the tree counts as free.
	}
}
