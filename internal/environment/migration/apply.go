package migration

import (
	"path"
	"regexp"
	"strings"
)

// forTests matches the parts of a step's command that are only for a database of the tests'.
var forTests = regexp.MustCompile(`RAILS_ENV=test SCHEMA=/dev/null | --env \w+| --force| --noinput`)

// ByHand returns the step's command as a person runs it on their own database. Runner
// gives what goes before a program among the project's packages, which are Python's or Node's.
func (s Step) ByHand(runner func(dir string, python bool) string) string {
	command := forTests.ReplaceAllString(s.Command, "")
	switch s.Tool {
	case "Rails":
		return command
	case "Alembic", "Django":
		return runner(s.Dir, true) + command
	case "Prisma": // Its client is made from the schema.
		_, schema, _ := strings.Cut(command, " --schema ")
		generate := strings.TrimSuffix("prisma generate --schema "+schema, " --schema ")
		return runner(s.Dir, false) + command + " && " + runner(s.Dir, false) + generate
	}
	return runner(s.Dir, false) + command
}

// AppliesSchema reports whether a file is a schema that the step applies with no migration.
func (s Step) AppliesSchema(name string) bool {
	switch {
	case strings.HasPrefix(s.Command, "prisma db push"):
		return path.Ext(name) == ".prisma"
	case strings.HasPrefix(s.Command, "drizzle-kit push"):
		return strings.HasPrefix(path.Base(name), "schema.") || path.Base(path.Dir(name)) == "schema"
	}
	return false
}

// otherTools are those with which Pear builds no database. Each is known by a word in a file, at or above the migrations.
var otherTools = []struct{ file, word, command string }{
	{"bin/rails", "", "bin/rails db:migrate"}, // Its database.yml is often not in git.
	{"artisan", "", "php artisan migrate"},
	{"composer.json", "doctrine-migrations-bundle", "php bin/console doctrine:migrations:migrate"},
	{"mix.exs", "ecto", "mix ecto.migrate"},
	{"diesel.toml", "", "diesel migration run"},
	{"Cargo.toml", "sqlx", "sqlx migrate run"},
	{"pom.xml", "flyway-maven-plugin", "mvn flyway:migrate"},
	{"pom.xml", "liquibase-maven-plugin", "mvn liquibase:update"},
	{"package.json", "sequelize-cli", "npx sequelize-cli db:migrate"},
	{"package.json", "node-pg-migrate", "npx node-pg-migrate up"},
}

// OtherTool returns the command that applies a migration, for a tool that Detect does not know.
func OtherTool(p Project, migration string) (dir, command string) {
	for dir = path.Dir(migration); ; dir = path.Dir(dir) {
		for _, t := range otherTools {
			if file := path.Join(dir, t.file); p.has(file) && strings.Contains(p.Read(file), t.word) {
				return dir, t.command
			}
		}
		if dir == "." {
			return "", ""
		}
	}
}
