package migration

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pear/internal/workspace"
)

type files map[string]string

func (all files) project() Project {
	p := Project{Read: func(name string) string { return all[name] }}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		p.Files = append(p.Files, workspace.File{Path: name, Entry: workspace.Entry{Mode: "100644", Blob: all[name]}})
	}
	return p
}

func TestDetect(t *testing.T) {
	const fixedINI = "script_location = %(here)s/db\r\nsqlalchemy.url = postgresql://localhost/shop\r\n"
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{"api/alembic.ini": "script_location = app/alembic"}, "cd api && alembic upgrade head"},
		{files{"alembic.ini": fixedINI}, "alembic upgrade head; fixed in alembic.ini"},
		{files{"alembic.ini": fixedINI, "db/env.py": `config.set_main_option("sqlalchemy.url", url)`}, "alembic upgrade head"},
		{files{"migrations/alembic.ini": "", "migrations/env.py": "from flask import current_app"}, "flask db upgrade --directory migrations"},
		{files{"manage.py": "django", "shop/settings.py": `"ENGINE": "django.db.backends.sqlite3"`}, "python3 manage.py migrate --noinput; SQLite"},
		{files{"manage.py": "django", "shop/settings/base.py": "postgresql\n'NAME': 'shop',"}, "python3 manage.py migrate --noinput; fixed in shop/settings/base.py"},
		{files{"manage.py": "django", "settings.py": "postgresql\n'NAME': os.getenv('DB', 'shop'),"}, "python3 manage.py migrate --noinput"},
		{files{"manage.py": "import click"}, ""},
		{files{"prisma/schema.prisma": "", "prisma/migrations/1/migration.sql": ""}, "prisma migrate deploy"},
		{files{"db/package.json": "", "db/src/schema.prisma": ""}, "cd db && prisma db push --schema src/schema.prisma"},
		{files{"drizzle.config.ts": "", "out/meta/_journal.json": ""}, "drizzle-kit migrate"},
		{files{"drizzle.config.ts": `url: process.env.URL ?? "postgres://localhost/shop"`}, "drizzle-kit push --force"},
		{files{"knexfile.js": "  test: {}"}, "knex migrate:latest --env test"},
		{files{"knexfile.js": " development: {\n  client: 'pg',\n },\n staging: {\n  database: 'my_db',\n },\n"}, "knex migrate:latest --env development"},
		{files{"knexfile.js": " staging: {\n },\n test: {\n  client: 'pg',\n  database: 'shop',\n },\n"}, "knex migrate:latest --env test; fixed in knexfile.js"},
		{files{"knexfile.js": "client: 'pg',\ndatabase: 'shop'"}, "knex migrate:latest; fixed in knexfile.js"},
		{files{"config/database.yml": "", "bin/rails": ""}, "RAILS_ENV=test SCHEMA=/dev/null bin/rails db:migrate"},
		{files{"tests/app/knexfile.js": "", "examples/a/knexfile.js": ""}, ""},
	} {
		var got []string
		for _, step := range Detect(c.files.project()) {
			got = append(got, step.String())
			if step.Fixed != "" {
				got = append(got, "fixed in "+step.Fixed)
			}
			if step.SQLite {
				got = append(got, "SQLite")
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%v: got %q, want %q", c.files, got, c.want)
		}
	}
}

func TestKeyFollowsWhatBuildsTheDatabase(t *testing.T) {
	for _, c := range []struct {
		prepare string
		files   files
		counts  string // each other file does not
	}{
		{"", files{"alembic.ini": "script_location = changes", "changes/env.py": "import app.models", "changes/versions/1.py": "", "app/models.py": "", "uv.lock": ""},
			"alembic.ini changes/env.py changes/versions/1.py uv.lock"},
		{"", files{"drizzle.config.ts": `schema: "./src/tables/*.ts"`, "src/tables/a.ts": "", "src/page.ts": ""}, "drizzle.config.ts src/tables/a.ts"},
		{"", files{"knexfile.js": "directory: './steps'", "steps/1.js": "", "app.js": ""}, "knexfile.js steps/1.js"},
		{"npm run db", files{
			"package.json": `{"scripts": {"db": "node tools/up.js", "start": "node app.js"}}`, "tools/up.js": `require("../models")`,
			"models/user.js": "", "migrations/1.sql": "", "app.js": "", "README.md": "",
		}, "migrations/1.sql models/user.js package.json tools/up.js"},
		{"cd api && python init.py", files{"api/init.py": "from shop.tables import all", "api/shop/tables.py": "", "api/shop/views.py": "", "a.sql": ""},
			"a.sql api/init.py api/shop/tables.py"},
		{"go run . create", files{"main.go": "", "main_test.go": "", "PLAN.md": ""}, "main.go"},
	} {
		key := func(all files) string {
			steps := []Step{{Dir: ".", Command: c.prepare}}
			if c.prepare == "" {
				steps = Detect(all.project())
			}
			return Key(all.project(), steps)
		}
		var counts []string
		for _, name := range slices.Sorted(maps.Keys(c.files)) {
			changed := maps.Clone(c.files)
			changed[name] += "\n"
			if key(changed) != key(c.files) {
				counts = append(counts, name)
			}
		}
		if got := strings.Join(counts, " "); got != c.counts {
			t.Errorf("%s: got %q, want %q", fmt.Sprint(c.prepare, c.files), got, c.counts)
		}
	}
}
