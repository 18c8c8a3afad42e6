package database

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// MySQL has no templates, and a user whose server is in a container has no mysqldump. So Pear
// has the server do what mysqldump would: it makes each object again, and copies each table's rows.

// mysqlObject is a table, a view, a routine or a trigger.
type mysqlObject struct {
	kind, name string
	definition string
}

// mysqlObjects lists a database's objects, each after those that it needs, but for views.
// Triggers come last, so that they do not fire for the copied rows.
const mysqlObjects = `
	SELECT IF(table_type = 'VIEW', 'VIEW', 'TABLE'), table_name, CASE table_type WHEN 'SEQUENCE' THEN 0 WHEN 'VIEW' THEN 3 ELSE 1 END AS turn
		FROM information_schema.tables WHERE table_schema = ? AND table_name <> ?
	UNION ALL SELECT routine_type, routine_name, 2 FROM information_schema.routines WHERE routine_schema = ?
	UNION ALL SELECT 'TRIGGER', trigger_name, 3 + action_order FROM information_schema.triggers WHERE trigger_schema = ?
	ORDER BY turn`

var definer = regexp.MustCompile("DEFINER=`[^`]*`@`[^`]*` ")

// copy fills an empty database from another.
func (m *mysqlServer) copy(ctx context.Context, from, to string) error {
	// At this level of isolation, reading locks no row of the user's.
	err := m.exec(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", "SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
	if err != nil {
		return err
	}
	objects, err := m.readObjects(ctx, from, to)
	if err != nil {
		return err
	}
	if err := m.exec(ctx, "USE "+quote(to)); err != nil {
		return err
	}
	// Whoever drops the database ends the connections that use it.
	defer func() { _ = m.exec(ctx, "USE information_schema") }()
	for len(objects) > 0 {
		var waiting []mysqlObject // views of views that are yet to come
		for _, o := range objects {
			if err = m.makeObject(ctx, o, from); err != nil && o.kind != "VIEW" {
				return err
			} else if err != nil {
				waiting = append(waiting, o)
			}
		}
		if len(waiting) == len(objects) {
			return err
		}
		objects = waiting
	}
	return nil
}

// readObjects returns a database's objects, with definitions that name the copy wherever they named it.
func (m *mysqlServer) readObjects(ctx context.Context, from, to string) (objects []mysqlObject, err error) {
	listed, err := m.rows(ctx, mysqlObjects, from, stampTable, from, from)
	if err != nil {
		return nil, err
	}
	if _, err := m.rows(ctx, "SHOW CREATE DATABASE "+quote(from)); err != nil {
		return nil, err
	}
	qualifier := regexp.MustCompile(fmt.Sprintf("(?:%s|\\b%s)\\.(`[^`]*`|\\w+)", regexp.QuoteMeta(quote(from)), regexp.QuoteMeta(from)))
	names := map[string]bool{}
	for _, row := range listed {
		names[row[1]] = true
	}
	// A table may have its database's name, so only what comes before the name of an object is the database.
	requalify := func(match string) string {
		if object := qualifier.FindStringSubmatch(match)[1]; names[strings.Trim(object, "`")] {
			return quote(to) + "." + object
		}
		return match
	}
	for _, row := range listed {
		o := mysqlObject{kind: row[0], name: row[1]}
		if o.definition, err = m.define(ctx, o, from); err != nil {
			return nil, err
		}
		o.definition = qualifier.ReplaceAllStringFunc(definer.ReplaceAllString(o.definition, ""), requalify)
		objects = append(objects, o)
	}
	return objects, nil
}

// define returns the statement that makes an object.
func (m *mysqlServer) define(ctx context.Context, o mysqlObject, database string) (string, error) {
	shown, err := m.rows(ctx, fmt.Sprintf("SHOW CREATE %s %s.%s", o.kind, quote(database), quote(o.name)))
	if err != nil {
		return "", err
	}
	for _, row := range shown {
		for _, column := range row[1:] {
			if strings.HasPrefix(strings.ToUpper(column), "CREATE ") {
				return column, nil
			}
		}
	}
	return "", fmt.Errorf("its user may not read the definition of %s", o.name)
}

func (m *mysqlServer) makeObject(ctx context.Context, o mysqlObject, from string) error {
	if err := m.exec(ctx, o.definition); err != nil || o.kind != "TABLE" {
		return err
	}
	const stored = `SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND COALESCE(generation_expression, '') = ''`
	columns, err := m.rows(ctx, stored, from, o.name)
	if err != nil {
		return err
	}
	var names []string
	for _, column := range columns {
		names = append(names, quote(column[0]))
	}
	list := strings.Join(names, ", ")
	return m.exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s.%s", quote(o.name), list, list, quote(from), quote(o.name)))
}
