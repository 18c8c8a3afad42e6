package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

var errDamaged = errors.New("the database is damaged")

func (s *Store) backupPath() string { return s.path() + ".backup" }

// Backup copies the database beside itself, if this process changed it.
func (s *Store) Backup() error {
	if !s.changed.Swap(false) {
		return nil
	}
	fresh := s.backupPath() + "-" + rand.Text()
	defer os.Remove(fresh)
	if err := makeDirs(s.dir); err != nil {
		return s.failure(err)
	}
	if _, err := s.db.Exec("PRAGMA wal_checkpoint(passive); VACUUM INTO ?", fresh); err != nil {
		return s.failure(err)
	}
	return s.failure(os.Rename(fresh, s.backupPath()))
}

// examine returns errDamaged if the database is. Making the backup read all of
// it, so one that is older than its backup needs no second look.
func (s *Store) examine(ctx context.Context) error {
	database, missing := os.Stat(s.path())
	if backup, err := os.Stat(s.backupPath()); err == nil {
		if missing != nil || database.Size() < backup.Size()/2 && !s.hasLog() {
			return errDamaged
		} else if database.ModTime().Before(backup.ModTime()) {
			return nil
		}
	}
	return s.check(ctx)
}

func (s *Store) hasLog() bool {
	log, err := os.Stat(s.path() + "-wal")
	return err == nil && log.Size() > 0
}

func (s *Store) check(ctx context.Context) error {
	var report string
	err := s.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&report)
	if e, ok := errors.AsType[*sqlite.Error](err); ok && (e.Code()&0xff == codes.SQLITE_CORRUPT || e.Code()&0xff == codes.SQLITE_NOTADB) {
		return errDamaged
	} else if err == nil && report != "ok" {
		return errDamaged
	}
	return err
}

// restore sets the damaged files aside, and starts from the backup if that is sound.
func (s *Store) restore(ctx context.Context) error {
	aside := s.path() + ".damaged-" + time.Now().Format("20060102-150405")
	backup, err := os.ReadFile(s.backupPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.changed.Store(true)
	if err := s.replace(aside, backup); err != nil {
		return err
	}
	if err = s.check(ctx); len(backup) > 0 && !errors.Is(err, errDamaged) {
		s.Recovered = fmt.Sprintf("Pear's store was damaged, and has been restored from its backup. The damaged file is %s.", aside)
		return err
	}
	s.Recovered = fmt.Sprintf("Pear's store was damaged and had no sound backup, so it starts empty. Your files and commits are untouched; the damaged file is %s.", aside)
	return s.replace(aside+"-backup", nil)
}

func (s *Store) replace(aside string, contents []byte) error {
	s.db.Close()
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Rename(s.path()+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.WriteFile(s.path(), contents, 0o600); err != nil {
		return err
	}
	return s.connect()
}

// makeDirs makes each folder in turn, and none above them: if the project has
// been moved or deleted, its old folder must not come back.
func makeDirs(dirs ...string) error {
	for _, dir := range dirs {
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
