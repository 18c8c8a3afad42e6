// Package servertest starts real database servers on loopback, for tests and benchmarks.
package servertest

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // for Query
	_ "github.com/jackc/pgx/v5/stdlib"

	"pear/internal/toolchain"
)

// Every server has a database, and a user who may create more.
const (
	User     = "app"
	Password = "MadeUpPassword42"
	Database = "shop"
)

// ErrMissing says that a server's programs are not installed.
var ErrMissing = errors.New("is not installed")

// Server is one that runs until Stop.
type Server struct {
	Port string
	URL  string // of Database

	dir     string
	process *exec.Cmd
	ending  os.Signal
	open    func(database string) (*sql.DB, error)
}

// For starts a server that stops with a test.
func For(t testing.TB, start func() (*Server, error)) *Server {
	t.Helper()
	s, err := start()
	if errors.Is(err, ErrMissing) {
		toolchain.Missing(t, strings.Fields(err.Error())[0])
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

// Postgres starts PostgreSQL, with its usual settings.
func Postgres() (*Server, error) {
	initdb, err := find("initdb", "/usr/lib/postgresql/*/bin")
	if err != nil {
		return nil, err
	}
	s, err := newServer("postgres")
	if err != nil {
		return nil, err
	}
	s.ending = syscall.SIGQUIT
	s.open = func(database string) (*sql.DB, error) {
		return sql.Open("pgx", strings.TrimSuffix(s.URL, Database)+database)
	}
	data, passwordFile := filepath.Join(s.dir, "data"), filepath.Join(s.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(Password), 0o644); err != nil {
		return nil, err
	}
	create := []string{initdb, "-D", data, "-U", User, "-A", "password", "--pwfile", passwordFile, "-E", "UTF8", "--no-locale", "--no-sync"}
	serve := []string{filepath.Join(filepath.Dir(initdb), "postgres"), "-D", data, "-p", s.Port, "-k", s.dir, "-h", "127.0.0.1"}
	return s, s.start(create, serve, "postgres")
}

// MariaDB starts MariaDB.
func MariaDB() (*Server, error) {
	program, err := find("mariadbd", "/usr/sbin")
	if err != nil {
		return nil, err
	}
	s, err := newServer("mysql")
	if err != nil {
		return nil, err
	}
	s.ending = syscall.SIGKILL
	s.open = func(database string) (*sql.DB, error) {
		return sql.Open("mysql", fmt.Sprintf("%s:%s@tcp(127.0.0.1:%s)/%s", User, Password, s.Port, database))
	}
	first := filepath.Join(s.dir, "first.sql")
	if err := os.WriteFile(first, fmt.Appendf(nil, "GRANT ALL ON *.* TO %s@'127.0.0.1' IDENTIFIED BY '%s' WITH GRANT OPTION;\n", User, Password), 0o644); err != nil {
		return nil, err
	}
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--innodb-log-file-size=8M", "--skip-name-resolve", "--tmpdir=" + s.dir}
	create := append(append([]string{"mariadb-install-db"}, options...), "--skip-test-db")
	serve := append(append([]string{program}, options...), "--port="+s.Port, "--bind-address=127.0.0.1", "--socket="+filepath.Join(s.dir, "socket"), "--init-file="+first)
	return s, s.start(create, serve, "mysql")
}

// find looks for a program where Debian keeps it, and then on PATH.
func find(program, pattern string) (string, error) {
	if found, _ := filepath.Glob(filepath.Join(pattern, program)); len(found) > 0 {
		return found[len(found)-1], nil
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s %w", program, ErrMissing)
	}
	return found, nil
}

func newServer(scheme string) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	s := &Server{Port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	s.URL = fmt.Sprintf("%s://%s:%s@127.0.0.1:%s/%s", scheme, User, Password, s.Port, Database)
	if s.dir, err = os.MkdirTemp("/tmp", "pear-server-"); err != nil { // The path of a socket must be short.
		return nil, err
	}
	return s, os.Chmod(s.dir, 0o777)
}

// command runs a program as nobody in place of root, as which the servers refuse to run.
func (s *Server) command(args []string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = s.dir
	if nobody, err := user.Lookup("nobody"); err == nil && os.Getuid() == 0 {
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	}
	return cmd
}

// start makes the server's files, starts it, and creates Database by way of one that it has.
func (s *Server) start(create, serve []string, existing string) error {
	if output, err := s.command(create).CombinedOutput(); err != nil {
		return errors.Join(fmt.Errorf("%s: %w\n%s", create[0], err, output), os.RemoveAll(s.dir))
	}
	s.process = s.command(serve)
	if err := s.process.Start(); err != nil {
		return errors.Join(err, os.RemoveAll(s.dir))
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		_, err := s.Query(existing, "CREATE DATABASE "+Database)
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			s.Stop()
			return fmt.Errorf("%s does not answer: %w", serve[0], err)
		}
	}
}

// Open connects to a database.
func (s *Server) Open(database string) (*sql.DB, error) { return s.open(database) }

// Query runs a statement that gives at most one column, and returns its rows with spaces between them.
func (s *Server) Query(database, statement string) (string, error) {
	db, err := s.open(database)
	if err != nil {
		return "", err
	}
	defer db.Close()
	rows, err := db.Query(statement)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return "", err
		}
		values = append(values, value)
	}
	return strings.Join(values, " "), rows.Err()
}

// Stop ends the server, and removes its files.
func (s *Server) Stop() {
	_ = s.process.Process.Signal(s.ending) // It may have been stopped before.
	_ = s.process.Wait()
	_ = os.RemoveAll(s.dir)
}
