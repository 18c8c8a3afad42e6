package engine

import (
	"context"
	"fmt"

	"pear/internal/project"
	"pear/internal/text"
)

// warnOfMigrations comes before any change: a database cannot be rolled back past a migration whose file is gone.
func (u *undoing) warnOfMigrations(ctx context.Context) error {
	for _, change := range u.files.changes {
		if project.IsMigration(change.Path) && change.Old.Exists() && !change.New.Exists() {
			u.done.Migrations = append(u.done.Migrations, change.Path)
		}
	}
	if len(u.done.Migrations) == 0 || u.Confirm == nil {
		return nil
	}
	const warning = "This undo removes %s: %s. If you have migrated a database since the run, roll that back first, as your tool needs the file to do so."
	return u.Confirm(ctx, fmt.Sprintf(warning, text.Count(len(u.done.Migrations), "migration"), text.Some(u.done.Migrations)))
}
