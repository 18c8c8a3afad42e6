package database

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pear/internal/environment/servertest"
	"pear/internal/toolchain"
)

// fixture is a real server, with a table in the user's database.
type fixture struct {
	*testing.T
	server *servertest.Server
	driver Driver
}

func (f fixture) query(database, statement string) string {
	f.Helper()
	rows, err := f.server.Query(database, statement)
	f.must(err)
	return rows
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) want(got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("got %q, want %q", got, want)
	}
}

// connect makes a new owner.
func (f fixture) connect(user string) *Server {
	f.Helper()
	pool := &Pool{}
	f.Cleanup(pool.Close)
	s, err := pool.Connect(f.Context(), f.driver, Login{Host: "127.0.0.1", Port: f.server.Port, User: user, Password: servertest.Password, Database: servertest.Database})
	f.must(err)
	return s
}

func (f fixture) empty(s *Server) *Database {
	f.Helper()
	d := s.Reserve(servertest.Database)
	f.must(d.Empty())
	return d
}

func names(s *Server) string { return strings.Join(slices.Sorted(maps.Keys(s.stamps())), " ") }

// TestEveryServerSlow is the conformance suite for drivers.
func TestEveryServerSlow(t *testing.T) {
	toolchain.Slow(t)
	for _, kind := range []struct {
		name     string
		start    func() (*servertest.Server, error)
		driver   Driver
		schema   []string // gives users a trigger that writes to log, and a view of a view
		weakUser []string
	}{
		{"PostgreSQL", servertest.Postgres, Postgres, []string{
			"CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO log VALUES (NEW.id); RETURN NEW; END'",
			"CREATE TRIGGER noted AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION note()",
		}, []string{"CREATE USER weak PASSWORD '" + servertest.Password + "'"}},
		{"MariaDB", servertest.MariaDB, MySQL, []string{
			"CREATE PROCEDURE note(n int) INSERT INTO shop.log VALUES (n)",
			"CREATE TRIGGER noted AFTER INSERT ON users FOR EACH ROW CALL note(NEW.id)",
			"CREATE SEQUENCE numbers",
			"CREATE TABLE orders (id int DEFAULT NEXTVAL(numbers))",
		}, []string{"GRANT ALL ON shop.* TO weak@'127.0.0.1' IDENTIFIED BY '" + servertest.Password + "'"}},
	} {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			f := fixture{t, servertest.For(t, kind.start), kind.driver}
			common := []string{
				"CREATE TABLE users (id int PRIMARY KEY, name text, twice int GENERATED ALWAYS AS (id * 2) STORED)",
				"CREATE TABLE log (id int, FOREIGN KEY (id) REFERENCES users (id))",
				"CREATE VIEW z_names AS SELECT name FROM users",
				"CREATE VIEW a_names AS SELECT name FROM z_names",
			}
			for _, statement := range slices.Concat(common, kind.schema, kind.weakUser, []string{"INSERT INTO users (id, name) VALUES (1, 'ann')"}) {
				f.query(servertest.Database, statement)
			}
			for _, rule := range []struct {
				name  string
				holds func(fixture)
			}{
				{"a copy leaves the original and its connections alone", copyIsApart},
				{"only a few templates outlive their owner", templatesLast},
				{"what a kill leaves is dropped, and what is in use is not", abandonedAreDropped},
				{"a user who may not create databases is told how to", refusalSaysWhatToDo},
			} {
				t.Run(rule.name, func(t *testing.T) { rule.holds(fixture{t, f.server, f.driver}) })
			}
		})
	}
}

func copyIsApart(f fixture) {
	devServer, err := f.server.Open(servertest.Database)
	f.must(err)
	defer devServer.Close()
	transaction, err := devServer.Begin()
	f.must(err)
	_, err = transaction.Exec("UPDATE users SET name = 'uncommitted'")
	f.must(err)

	d, reads := f.connect(servertest.User).Reserve(servertest.Database), 0
	for range 2 {
		f.must(d.CopyOriginal(f.Context(), f.TempDir(), func() { reads++ }))
		f.query(d.Name, "INSERT INTO users (id, name) VALUES (2, 'bob')")
		f.want(f.query(d.Name, "SELECT name FROM a_names ORDER BY name"), "ann bob")
		f.want(f.query(d.Name, "SELECT id FROM log ORDER BY id"), "1 2")
	}
	f.want(fmt.Sprint(reads), "1")
	f.must(transaction.Rollback())
	f.want(f.query(servertest.Database, "SELECT name FROM users"), "ann")
	f.want(f.query(servertest.Database, "SELECT id FROM log"), "1")
}

func templatesLast(f fixture) {
	first := f.connect(servertest.User)
	d := f.empty(first)
	f.query(d.Name, "CREATE TABLE versions (n int)")
	for n := range KeptTemplates + 1 {
		f.query(d.Name, fmt.Sprintf("INSERT INTO versions VALUES (%d)", n))
		d.Save(fmt.Sprint(n))
	}
	first.pool.Close()

	second := f.connect(servertest.User)
	f.want(fmt.Sprint(len(second.stamps())), fmt.Sprint(KeptTemplates))
	d = second.Reserve(servertest.Database)
	f.want(fmt.Sprint(d.Restore("0"), d.Restore("1")), "false true")
	f.want(f.query(d.Name, "SELECT n FROM versions ORDER BY n"), "0 1")
	f.want(fmt.Sprint(len(second.DropTemplates())), fmt.Sprint(KeptTemplates))
	f.want(names(second), d.Name)
}

func abandonedAreDropped(f fixture) {
	killed, living := f.connect(servertest.User), f.connect(servertest.User)
	abandoned, inUse := f.empty(killed), f.empty(living)
	f.query(servertest.Database, "CREATE DATABASE test_"+abandoned.Name) // as Django would
	f.query(servertest.Database, "CREATE DATABASE pear_orchard")
	defer f.query(servertest.Database, "DROP DATABASE pear_orchard")
	f.must(killed.connection.unlock(f.Context(), killed.pool.owner)) // as the end of its connection would

	f.want(names(f.connect(servertest.User)), inUse.Name+" pear_orchard")
}

func refusalSaysWhatToDo(f fixture) {
	weak := f.connect("weak")
	if err := weak.Reserve(servertest.Database).Empty(); !errors.Is(err, ErrRefused) {
		f.Fatalf("got %v, want a refusal", err)
	}
	f.query(servertest.Database, weak.Permission())
	f.empty(f.connect("weak"))
}
