package database

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Database stands for one of the user's, in one checkout.
type Database struct {
	Name     string
	Original string // the user's; "" if no variable names one

	server *Server
	prefix string // of Name, which the databases that tests derive from it have too
}

var oddInName = regexp.MustCompile(`[^a-z0-9_]`)

// Reserve names a database that stands for one of the user's. The name ends as theirs does,
// since some tests refuse any but one such as shop_test. It leaves room for what runners add.
func (s *Server) Reserve(original string) *Database {
	const longest = 24
	s.pool.made++
	prefix := fmt.Sprintf("%s_%d_", s.pool.owner, s.pool.made)
	ending := oddInName.ReplaceAllString(strings.ToLower(original), "_")
	if ending == "" {
		ending = "test"
	}
	return &Database{Name: prefix + ending[max(0, len(ending)-longest):], Original: original, server: s, prefix: prefix}
}

// Server returns the server that holds the database.
func (d *Database) Server() *Server { return d.server }

// Drop drops the database, and those that tests have derived from it.
func (d *Database) Drop() {
	d.server.dropAll(func(name string) bool { return strings.Contains(name, d.prefix) })
}

// Empty makes the database anew, with nothing in it.
func (d *Database) Empty() error {
	ctx, cancel := uninterrupted()
	defer cancel()
	d.Drop()
	return d.server.connection.create(ctx, d.Name, d.Original)
}

// CloneOf makes the database anew, from another on the same server.
func (d *Database) CloneOf(other *Database) error { return d.cloneOf(other.Name) }

func (d *Database) cloneOf(name string) error {
	ctx, cancel := uninterrupted()
	defer cancel()
	d.Drop()
	return d.server.connection.clone(ctx, name, d.Name)
}

// HasTables reports whether anything has been built in the database.
func (d *Database) HasTables() (bool, error) {
	ctx, cancel := uninterrupted()
	defer cancel()
	return d.server.connection.hasTables(ctx, d.Name)
}

// CopyOriginal makes the database anew, as a copy of the user's. That is read once for each
// owner. Announce is called before it is, and dir is for temporary files.
func (d *Database) CopyOriginal(ctx context.Context, dir string, announce func()) error {
	s := d.server
	copied := fmt.Sprintf("%s_0_%s", s.pool.owner, digest(12, s.login.User, d.Original))
	if s.stamps()[copied].IsZero() {
		announce()
		if err := d.readOriginal(ctx, copied, dir); err != nil {
			return err
		}
	}
	return d.cloneOf(copied)
}

func (d *Database) readOriginal(ctx context.Context, to, dir string) error {
	whole, cancel := uninterrupted()
	defer cancel()
	c := d.server.connection
	if err := c.drop(whole, to); err != nil {
		return err
	}
	if err := c.create(whole, to, d.Original); err != nil {
		return err
	}
	if err := c.copyUsers(ctx, d.Original, to, dir); err != nil {
		return err
	}
	return c.stamp(whole, to)
}

// digest returns some hex digits that stand for some words.
func digest(digits int, words ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(words, "\x00"))))[:digits]
}
