package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pear/internal/environment/servertest"
)

// migration makes 20 tables, each with an index.
func migration() string {
	var b strings.Builder
	for n := range 20 {
		fmt.Fprintf(&b, "CREATE TABLE t%d (id int PRIMARY KEY, name varchar(100) UNIQUE);\n", n)
	}
	return b.String()
}

// warmDatabase times the same tasks with a database and without. The first step pays for the migrations, and is not counted.
func (l *lab) warmDatabase(ctx context.Context) (rows []row, _ error) {
	for _, name := range []string{"psql", "mariadb"} {
		if err := l.link(name); err != nil {
			return nil, err
		}
	}
	without, err := l.paceWith(ctx, nil)
	if err != nil {
		return nil, err
	}
	for _, kind := range []struct {
		name    string
		start   func() (*servertest.Server, error)
		prepare string
	}{
		{"PostgreSQL", servertest.Postgres, `psql "$DATABASE_URL" -qf migrations/1.sql`},
		{"MariaDB", servertest.MariaDB, `mariadb --no-defaults -h127.0.0.1 -P"$SERVER_PORT" -u` + servertest.User + ` -p` + servertest.Password + ` "${DATABASE_URL##*/}" < migrations/1.sql`},
	} {
		server, err := kind.start()
		if err != nil {
			return rows, err
		}
		with, err := l.paceWith(ctx, []string{"DATABASE_URL=" + server.URL, "SERVER_PORT=" + server.Port, "PEAR_ENVIRONMENT_PREPARE=" + kind.prepare})
		server.Stop()
		if err != nil {
			return rows, err
		}
		rows = append(rows, row{measure: "What a warm database adds to a step, " + kind.name, result: (with - without).Seconds() * 1000 / 2, target: 500, unit: milliseconds})
	}
	return rows, nil
}

// link adds a program to the lab's PATH.
func (l *lab) link(name string) error {
	path, err := program(name)
	if err != nil {
		return err
	}
	return os.Symlink(path, filepath.Join(l.dir, "bin", name))
}

// paceWith returns the time for a task of two steps, given some variables.
func (l *lab) paceWith(ctx context.Context, env []string) (time.Duration, error) {
	const tasks = 10
	pear, err := l.build(ctx, job{language: plainText(), tasks: tasks, extra: files{"migrations/1.sql": migration()}, env: env})
	if err != nil {
		return 0, err
	}
	return pear.pace(tasks)
}
