package project

import (
	"path"
	"slices"
	"strings"
)

// IsMigration reports whether a file lies where a database's migrations are kept.
func IsMigration(name string) bool {
	if path.Ext(name) == ".md" || NamedAsTest(name) || path.Base(name) == "__init__.py" {
		return false
	}
	dirs := strings.Split(strings.ToLower(path.Dir(name)), "/")
	in := func(dir string) bool { return slices.Contains(dirs, dir) }
	switch {
	case in("migrations"), in("alembic"), in("drizzle"):
		return true
	case in("migrate"), in("migration"), in("changelog"):
		return in("db") || in("database") || path.Ext(name) == ".sql"
	}
	return false
}
