package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pear/internal/process"
	"pear/internal/text"
)

// PostgreSQL's codes for the errors that Pear acts on.
const (
	postgresSyntax    = "42601"
	postgresForbidden = "42501"
	postgresInUse     = "55006"
)

// lockSpace is the first half of the key of each of Pear's advisory locks: "pear" in ASCII.
const lockSpace = 0x70656172

type postgres struct {
	conn   *pgx.Conn
	config *pgx.ConnConfig
}

// Postgres connects to PostgreSQL. It stays out of the user's database if it can, as a
// connection there would keep them from dropping it.
func Postgres(ctx context.Context, login Login) (Connection, error) {
	config, err := postgresConfig(login)
	if err != nil {
		return nil, err
	}
	p := &postgres{config: config}
	p.conn, err = p.connectTo(ctx, "postgres")
	if _, answered := errors.AsType[*pgconn.PgError](err); answered && login.Database != "" {
		p.conn, err = p.connectTo(ctx, login.Database)
	}
	if err != nil {
		return nil, postgresError(err)
	}
	return p, nil
}

// postgresConfig leaves what a login lacks to the defaults that psql has, such as ~/.pgpass.
func postgresConfig(login Login) (*pgx.ConnConfig, error) {
	if login.Host == "" {
		login.Host = postgresSocket(login.Port)
	}
	settings := "sslmode=prefer application_name=pear"
	for name, value := range map[string]string{"host": login.Host, "port": login.Port, "user": login.User, "password": login.Password, "dbname": login.Database} {
		if value != "" {
			settings += fmt.Sprintf(" %s='%s'", name, strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value))
		}
	}
	config, err := pgx.ParseConfig(settings)
	if err != nil {
		return nil, errors.New("Pear cannot read it") //nolint:staticcheck // It starts with a name. The driver's words might quote the password.
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol // A pooler may keep no prepared statement.
	return config, nil
}

// postgresSocket returns the folder of the server's socket, or else the host.
func postgresSocket(port string) string {
	for _, dir := range []string{"/var/run/postgresql", "/tmp"} {
		if _, err := os.Stat(filepath.Join(dir, ".s.PGSQL."+port)); err == nil {
			return dir
		}
	}
	return "localhost"
}

// postgresError cuts an error down to its cause.
func postgresError(err error) error {
	if said, ok := errors.AsType[*pgconn.PgError](err); ok {
		if said.Code == postgresForbidden {
			return fmt.Errorf("%w (%s)", ErrRefused, said.Message)
		}
		return fmt.Errorf("its server says: %s", said.Message)
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return ErrDown
	}
	return err
}

func hasCode(err error, code string) bool {
	said, ok := errors.AsType[*pgconn.PgError](err)
	return ok && said.Code == code
}

func (p *postgres) connectTo(ctx context.Context, name string) (*pgx.Conn, error) {
	config := p.config.Copy()
	config.Database = name
	return pgx.ConnectConfig(ctx, config)
}

// exec runs a statement, in which each %s is the name of a database.
func (p *postgres) exec(ctx context.Context, statement string, names ...string) error {
	var quoted []any
	for _, name := range names {
		quoted = append(quoted, pgx.Identifier{name}.Sanitize())
	}
	_, err := p.conn.Exec(ctx, fmt.Sprintf(statement, quoted...))
	return err
}

func (p *postgres) list(ctx context.Context) (map[string]time.Time, error) {
	rows, err := p.conn.Query(ctx, `SELECT datname::text, coalesce(shobj_description(oid, 'pg_database'), '') FROM pg_database WHERE strpos(datname, 'pear_') > 0`)
	if err != nil {
		return nil, err
	}
	stamps := map[string]time.Time{}
	var name, comment string
	_, err = pgx.ForEachRow(rows, []any{&name, &comment}, func() error {
		stamps[name], _ = time.Parse(time.RFC3339Nano, comment) // Any other comment is no stamp.
		return nil
	})
	return stamps, err
}

func (p *postgres) create(ctx context.Context, name, _ string) error {
	err := p.exec(ctx, "CREATE DATABASE %s", name)
	if hasCode(err, postgresInUse) { // Somebody is connected to template1.
		err = p.exec(ctx, "CREATE DATABASE %s TEMPLATE template0", name)
	}
	return postgresError(err)
}

func (p *postgres) clone(ctx context.Context, from, to string) error {
	return postgresError(p.exec(ctx, "CREATE DATABASE %s TEMPLATE %s", to, from))
}

func (p *postgres) drop(ctx context.Context, name string) error {
	err := p.exec(ctx, "DROP DATABASE IF EXISTS %s WITH (FORCE)", name)
	if hasCode(err, postgresSyntax) { // It is older than version 13.
		err = p.exec(ctx, "DROP DATABASE IF EXISTS %s", name)
	}
	return postgresError(err)
}

func (p *postgres) hasTables(ctx context.Context, name string) (has bool, err error) {
	conn, err := p.connectTo(ctx, name)
	if err != nil {
		return false, postgresError(err)
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema'))`).Scan(&has)
	return has, postgresError(err)
}

// stamp also shuts the template, which could not be cloned while a program looked at it.
func (p *postgres) stamp(ctx context.Context, name string) error {
	now := time.Now().UTC().Format(time.RFC3339Nano)
	_ = p.exec(ctx, "ALTER DATABASE %s ALLOW_CONNECTIONS false", name) // It fails only while another Pear does the same.
	err := p.exec(ctx, "COMMENT ON DATABASE %s IS '"+now+"'", name)
	if err == nil {
		return nil
	}
	if stamps, _ := p.list(ctx); !stamps[name].IsZero() { // So does this.
		return nil
	}
	return postgresError(err)
}

func lockKey(name string) int { return int(crc32.ChecksumIEEE([]byte(name)) >> 1) }

// lock looks at the locks of all databases, as an advisory lock holds only within one.
func (p *postgres) lock(ctx context.Context, name string) (taken bool, err error) {
	const query = `SELECT CASE WHEN EXISTS (SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND classid = %[1]d AND objid = %[2]d)
		THEN false ELSE pg_try_advisory_lock(%[1]d, %[2]d) END`
	err = p.conn.QueryRow(ctx, fmt.Sprintf(query, lockSpace, lockKey(name))).Scan(&taken)
	return taken, postgresError(err)
}

func (p *postgres) unlock(ctx context.Context, name string) error {
	return p.exec(ctx, fmt.Sprintf("SELECT pg_advisory_unlock(%d, %d)", lockSpace, lockKey(name)))
}

// copyUsers uses pg_dump, since a database that is in use cannot be a template.
func (p *postgres) copyUsers(ctx context.Context, from, to, dir string) error {
	dump := filepath.Join(dir, "database.dump")
	defer os.Remove(dump)
	output, result, err := p.runTool(ctx, from, "pg_dump", "--format=custom", "--compress=0", "--no-subscriptions", "--lock-wait-timeout=30s", "--file", dump)
	if err != nil {
		return err
	}
	if !result.OK() {
		return errors.New(text.Line(output, 200))
	}
	output, result, err = p.runTool(ctx, to, "pg_restore", "--no-owner", "--no-privileges", "--dbname", to, dump)
	// It goes on past what the user may not do, such as to comment on an extension.
	if err == nil && !result.OK() && !strings.Contains(output, "errors ignored on restore") {
		return errors.New(text.Line(output, 200))
	}
	return err
}

func (p *postgres) runTool(ctx context.Context, database, program string, args ...string) (string, process.Result, error) {
	if _, err := exec.LookPath(program); err != nil {
		return "", process.Result{}, fmt.Errorf("%s is not installed", program)
	}
	c := p.config
	env := append(process.Environ(), "LC_ALL=C", "PGSSLMODE=prefer", "PGHOSTADDR=", "PGHOST="+c.Host, "PGPORT="+strconv.Itoa(int(c.Port)))
	env = append(env, "PGUSER="+c.User, "PGPASSWORD="+c.Password, "PGDATABASE="+database)
	return process.Capture(ctx, process.Command{Args: append([]string{program, "--no-password"}, args...), Env: env, Timeout: statementLimit})
}

func (p *postgres) permission() string {
	return "ALTER ROLE " + pgx.Identifier{cmp.Or(p.config.User, "postgres")}.Sanitize() + " CREATEDB"
}

func (p *postgres) ping(ctx context.Context) error { return p.conn.Ping(ctx) }

func (p *postgres) close() {
	ctx, cancel := context.WithTimeout(context.Background(), connectLimit)
	defer cancel()
	_ = p.conn.Close(ctx) // The server ends it in any case.
}
