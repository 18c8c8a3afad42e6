package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// stampTable is the table by which a template is known to be complete. Its comment is the stamp.
const stampTable = "pear_stamp"

// mysqlForbidden is MySQL's code for a database that the user may not touch.
const mysqlForbidden = 1044

type mysqlServer struct {
	db   *sql.DB
	conn *sql.Conn // one for all statements, as locks belong to it
	user string    // as GRANT names it
}

// MySQL connects to MySQL or MariaDB.
func MySQL(ctx context.Context, login Login) (Connection, error) {
	config := mysql.NewConfig()
	config.User, config.Passwd = cmp.Or(login.User, "root"), login.Password
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(login.Host, "localhost"), login.Port)
	if strings.HasPrefix(login.Host, "/") {
		config.Net, config.Addr = "unix", login.Host
	}
	config.TLSConfig, config.InterpolateParams, config.Logger = "preferred", true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	m := &mysqlServer{db: sql.OpenDB(connector)}
	if m.conn, err = m.db.Conn(ctx); err == nil {
		err = m.conn.QueryRowContext(ctx, "SELECT CURRENT_USER()").Scan(&m.user)
	}
	if err != nil {
		m.close()
		return nil, mysqlError(err)
	}
	return m, nil
}

// mysqlError cuts an error down to its cause.
func mysqlError(err error) error {
	if said, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return fmt.Errorf("its server says: %s", said.Message)
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return ErrDown
	}
	return err
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (m *mysqlServer) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := m.conn.ExecContext(ctx, statement); err != nil {
			return mysqlError(err)
		}
	}
	return nil
}

// rows returns the rows of a query as text.
func (m *mysqlServer) rows(ctx context.Context, query string, args ...any) (all [][]string, err error) {
	rows, err := m.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, mysqlError(err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		values := make([]sql.NullString, len(columns))
		var places []any
		for i := range values {
			places = append(places, &values[i])
		}
		err = rows.Scan(places...)
		var row []string
		for _, value := range values {
			row = append(row, value.String)
		}
		all = append(all, row)
	}
	return all, cmp.Or(err, rows.Err())
}

func (m *mysqlServer) list(ctx context.Context) (map[string]time.Time, error) {
	names, err := m.rows(ctx, `SELECT schema_name FROM information_schema.schemata WHERE INSTR(schema_name, 'pear_') > 0`)
	if err != nil {
		return nil, err
	}
	stamps := map[string]time.Time{}
	for _, name := range names {
		stamps[name[0]] = time.Time{}
	}
	comments, err := m.rows(ctx, `SELECT table_schema, table_comment FROM information_schema.tables WHERE table_name = ?`, stampTable)
	for _, row := range comments {
		stamps[row[0]], _ = time.Parse(time.RFC3339Nano, row[1]) // Any other comment is no stamp.
	}
	return stamps, err
}

func (m *mysqlServer) create(ctx context.Context, name, like string) error {
	statement := "CREATE DATABASE " + quote(name)
	collation, err := m.rows(ctx, `SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?`, like)
	if err != nil {
		return err
	}
	if len(collation) > 0 {
		statement += " COLLATE " + quote(collation[0][0])
	}
	_, err = m.conn.ExecContext(ctx, statement)
	if errors.Is(err, &mysql.MySQLError{Number: mysqlForbidden}) {
		return ErrRefused
	}
	return mysqlError(err)
}

func (m *mysqlServer) clone(ctx context.Context, from, to string) error {
	if err := m.create(ctx, to, from); err != nil {
		return err
	}
	return m.copy(ctx, from, to)
}

func (m *mysqlServer) copyUsers(_ context.Context, from, to, _ string) error {
	ctx, cancel := uninterrupted()
	defer cancel()
	return m.copy(ctx, from, to)
}

// drop first ends the connections to the database, whose transactions it would wait for,
// and takes its stamp away, since it goes one table at a time.
func (m *mysqlServer) drop(ctx context.Context, name string) error {
	users, err := m.rows(ctx, `SELECT id FROM information_schema.processlist WHERE db = ? AND id <> CONNECTION_ID() AND NOT ?`, name, templateName.MatchString(name))
	if err != nil {
		return err
	}
	for _, id := range users {
		_ = m.exec(ctx, "KILL "+id[0]) // It may have ended by itself.
	}
	_ = m.exec(ctx, "DROP TABLE IF EXISTS "+quote(name)+"."+stampTable) // There may be no such database.
	return m.exec(ctx, "DROP DATABASE IF EXISTS "+quote(name))
}

func (m *mysqlServer) hasTables(ctx context.Context, name string) (bool, error) {
	tables, err := m.rows(ctx, `SELECT 1 FROM information_schema.tables WHERE table_schema = ? LIMIT 1`, name)
	return len(tables) > 0, err
}

func (m *mysqlServer) stamp(ctx context.Context, name string) error {
	table, comment := quote(name)+"."+stampTable, " COMMENT = '"+time.Now().UTC().Format(time.RFC3339Nano)+"'"
	return m.exec(ctx, "CREATE TABLE IF NOT EXISTS "+table+" (id int PRIMARY KEY)", "ALTER TABLE "+table+comment)
}

func (m *mysqlServer) lock(ctx context.Context, name string) (taken bool, err error) {
	err = m.conn.QueryRowContext(ctx, "SELECT IF(IS_FREE_LOCK(?), GET_LOCK(?, 0), 0) = 1", name, name).Scan(&taken)
	return taken, mysqlError(err)
}

func (m *mysqlServer) unlock(ctx context.Context, name string) error {
	_, err := m.conn.ExecContext(ctx, "DO RELEASE_LOCK(?)", name)
	return err
}

// permission also covers the databases that Django derives from Pear's.
func (m *mysqlServer) permission() string {
	at := strings.LastIndex(m.user, "@")
	return fmt.Sprintf("GRANT ALL ON `%%pear\\_%%`.* TO '%s'@'%s'", m.user[:max(at, 0)], m.user[at+1:])
}

func (m *mysqlServer) ping(ctx context.Context) error { return m.conn.PingContext(ctx) }

func (m *mysqlServer) close() {
	if m.conn != nil {
		_ = m.conn.Close() // The server ends it in any case.
	}
	_ = m.db.Close()
}
