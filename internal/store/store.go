// Package store remembers runs, their steps and their gates in SQLite.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"pear/internal/fault"
	"pear/internal/text"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is the database of one repository. Several processes may have it open.
type Store struct {
	// Recovered says what Open did about a damaged database, if there was one.
	Recovered string

	dir     string
	db      *sql.DB
	keys    text.Redactor
	changed atomic.Bool // since the last backup
}

// Open opens the store in dir, making, upgrading or restoring it as needed.
// It neither keeps nor gives out the secrets that keys knows.
func Open(ctx context.Context, dir string, keys text.Redactor) (*Store, error) {
	s := &Store{dir: dir, keys: keys}
	if err := s.open(ctx); err != nil {
		if s.db != nil {
			s.db.Close()
		}
		if fault.HintOf(err) != "" || ctx.Err() != nil {
			return nil, err
		}
		return nil, fault.New(fault.Environment, "cannot open Pear's store in %s: %w", dir, err).Hint("Check that the disk has room and that the folder is writable.")
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	opening := flock.New(filepath.Join(s.dir, "open.lock"))
	if err := opening.Lock(); err != nil {
		return err
	}
	defer opening.Close()
	if err := s.connect(); err != nil {
		return err
	}
	if err := s.examine(ctx); errors.Is(err, errDamaged) {
		if err := s.restore(ctx); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	return s.relocate(ctx)
}

func (s *Store) path() string { return filepath.Join(s.dir, "pear.db") }

func (s *Store) connect() (err error) {
	source := url.URL{Scheme: "file", Path: s.path(), RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)" +
		"&_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=foreign_keys(on)"}
	if s.db, err = sql.Open("sqlite", source.String()); err == nil {
		s.db.SetMaxOpenConns(1)
	}
	return err
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil || current == known {
		return err
	}
	if current > known {
		return fault.New(fault.Environment, "%s was written by a newer Pear (format %d; this one reads up to %d)", s.path(), current, known).Hint("Upgrade Pear. The store was not changed.")
	}
	s.changed.Store(true)
	_, err = provider.Up(ctx)
	return err
}

// Close renews the backup, if anything changed, and closes the store.
func (s *Store) Close() error { return errors.Join(s.Backup(), s.db.Close()) }

// write runs one transaction. It ignores cancellation, since what an
// interrupted run saves is what lets it go on.
func (s *Store) write(ctx context.Context, change func(exec execFunc)) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return s.failure(err)
	}
	change(func(query string, args ...any) (rows, id int64) {
		if err != nil {
			return 0, 0
		}
		for i, arg := range args {
			if words, ok := arg.(string); ok {
				args[i] = s.keys.Redact(words)
			}
		}
		var result sql.Result
		if result, err = tx.ExecContext(ctx, query, args...); err == nil {
			rows, _ = result.RowsAffected() // SQLite always knows both.
			id, _ = result.LastInsertId()
		}
		return rows, id
	})
	if err != nil {
		return s.failure(errors.Join(err, tx.Rollback()))
	}
	s.changed.Store(true)
	return s.failure(tx.Commit())
}

// execFunc runs a statement of a transaction, with keys blanked out of its
// text arguments. After a failure it does nothing, and write reports the error.
type execFunc func(query string, args ...any) (rows, id int64)

// query scans each row of a query into the fields that columns points to.
func query[T any](ctx context.Context, s *Store, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := s.db.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return nil, s.failure(err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var one T
		if err := rows.Scan(s.redacting(columns(&one))...); err != nil {
			return nil, s.failure(err)
		}
		all = append(all, one)
	}
	return all, s.failure(rows.Err())
}

// redacting blanks secrets out of the text that is read into some fields. They may have been stored before Pear knew them.
func (s *Store) redacting(fields []any) []any {
	for i, field := range fields {
		switch field.(type) {
		case *string, document:
			fields[i] = redacted{field, s.keys}
		}
	}
	return fields
}

// redacted scans a column of text into a string or a document.
type redacted struct {
	to   any
	keys text.Redactor
}

func (r redacted) Scan(value any) error {
	var column sql.NullString
	if err := column.Scan(value); err != nil {
		return err
	}
	words := r.keys.Redact(column.String)
	if plain, ok := r.to.(*string); ok {
		*plain = words
		return nil
	}
	return r.to.(document).Scan(words)
}

// Purge leaves nothing of deleted records in the database's files.
func (s *Store) Purge(ctx context.Context) error {
	s.changed.Store(true) // The backup holds them too.
	_, err := s.db.ExecContext(ctx, "VACUUM; PRAGMA wal_checkpoint(truncate)")
	return s.failure(err)
}

func (s *Store) failure(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Environment, "Pear's store %s: %w", s.path(), err).Hint("Check that the disk has room and is writable, then try again; the last checkpoint is safe.")
}

// instant scans a column of Unix milliseconds, where 0 is no time.
type instant struct{ to *time.Time }

func (i instant) Scan(value any) error {
	milliseconds, ok := value.(int64)
	if !ok {
		return fmt.Errorf("%v is not a time", value)
	}
	if milliseconds != 0 {
		*i.to = time.UnixMilli(milliseconds)
	}
	return nil
}

func now() int64 { return time.Now().UnixMilli() }
