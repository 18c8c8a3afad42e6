package database

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Pool holds the connections of one owner, such as a run. Each holds a lock in the owner's name, by
// which any Pear can tell the databases in use from those that a kill left. The zero value is ready.
// Whoever uses a pool, or its servers and databases, holds its Mutex.
type Pool struct {
	sync.Mutex
	owner   string
	servers map[Login]*Server
	made    int
}

// Server is one of the user's, as one of its users sees it.
type Server struct {
	connection Connection
	pool       *Pool
	login      Login
}

// ownedName matches the name of an owner's database, and of those that test runners derive from it, such as test_NAME.
var ownedName = regexp.MustCompile(`^(?:test_)?(pear_[0-9a-f]{12})_\d+_`)

// Connect returns a server. On first reaching it, it drops what owners who are gone have left there.
func (p *Pool) Connect(ctx context.Context, driver Driver, login Login) (*Server, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectLimit)
	defer cancel()
	key := login
	key.Database = ""
	s := p.servers[key]
	if s != nil && s.connection.ping(ctx) == nil {
		return s, nil
	}
	connection, err := driver(ctx, login)
	if err != nil {
		return nil, err
	}
	if p.owner == "" {
		token := make([]byte, 6)
		rand.Read(token)
		p.owner, p.servers = fmt.Sprintf("pear_%x", token), map[Login]*Server{}
	}
	if s == nil {
		s = &Server{pool: p, login: key}
		p.servers[key] = s
	} else {
		s.connection.close()
	}
	s.connection = connection
	if _, err := connection.lock(ctx, p.owner); err != nil { // If it is taken, that is by the owner's connection as another user.
		return nil, err
	}
	s.sweep()
	return s, nil
}

// Owns reports whether a database is one of the pool's.
func (p *Pool) Owns(name string) bool { return p.owner != "" && strings.Contains(name, p.owner) }

// Close drops all of the owner's databases. What it cannot drop, the next start does.
func (p *Pool) Close() {
	p.Lock()
	defer p.Unlock()
	for _, s := range p.servers {
		s.dropAll(p.Owns)
		s.connection.close()
	}
	p.owner, p.servers = "", nil
}

// uninterrupted returns the context for a statement. One that is cut short would
// end the connection, and could leave its work to finish after the clean-up.
func uninterrupted() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), statementLimit)
}

// dropAll drops the databases of Pear's that match, and returns those that are gone.
func (s *Server) dropAll(matches func(name string) bool) (dropped []string) {
	ctx, cancel := uninterrupted()
	defer cancel()
	listed, _ := s.connection.list(ctx) // A server that is gone has nothing to drop.
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		if matches(name) && s.connection.drop(ctx, name) == nil {
			dropped = append(dropped, name)
		}
	}
	return dropped
}

// sweep drops the databases whose owners hold no lock.
func (s *Server) sweep() {
	s.dropAll(func(name string) bool {
		owner := ownedName.FindStringSubmatch(name)
		return owner != nil && owner[1] != s.pool.owner && s.isFree(owner[1])
	})
}

// isFree reports whether nobody holds a lock.
func (s *Server) isFree(lock string) bool {
	ctx, cancel := uninterrupted()
	defer cancel()
	taken, _ := s.connection.lock(ctx, lock) // In doubt, it is held.
	return taken && s.connection.unlock(ctx, lock) == nil
}

// Permission returns the statement by which an administrator lets the server's user create databases.
func (s *Server) Permission() string { return s.connection.permission() }
