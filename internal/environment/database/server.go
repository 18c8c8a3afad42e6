// Package database makes databases of Pear's own on the user's servers, and drops them again.
// It only reads the user's databases, and ends no connection to one.
package database

import (
	"context"
	"errors"
	"time"
)

// Login says how to reach a server on this machine.
type Login struct {
	Host, Port, User, Password string
	Database                   string // the user's, which may be ""
}

// Driver connects to one kind of server.
type Driver func(context.Context, Login) (Connection, error)

// The errors that a person can do something about. Each wraps what the server said.
var (
	ErrDown    = errors.New("its server does not answer")
	ErrRefused = errors.New("its user may not create databases")
)

// Connection is all that Pear does on a server.
type Connection interface {
	// list returns the databases with "pear_" in their names, and when each was stamped, if it was.
	list(ctx context.Context) (map[string]time.Time, error)
	// create makes an empty database, with the character set of one that may not exist.
	create(ctx context.Context, name, like string) error
	// clone makes a database from one of Pear's, which nothing is using.
	clone(ctx context.Context, from, to string) error
	// copyUsers fills an empty database from one of the user's, which may be in use. Dir is for temporary files.
	copyUsers(ctx context.Context, from, to, dir string) error
	drop(ctx context.Context, name string) error
	hasTables(ctx context.Context, name string) (bool, error)
	// stamp says that a template is complete, and was used now.
	stamp(ctx context.Context, name string) error
	// lock takes a lock if it is free. The server releases it when the connection ends, even by a kill.
	lock(ctx context.Context, name string) (bool, error)
	unlock(ctx context.Context, name string) error
	// permission returns the statement by which an administrator lets the user create databases.
	permission() string
	ping(ctx context.Context) error
	close()
}

const (
	connectLimit   = 10 * time.Second
	statementLimit = 10 * time.Minute
)
