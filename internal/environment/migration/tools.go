// Package migration says how a tree builds its database, and which of its files that depends on. It does no I/O.
package migration

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Project is one tree.
type Project struct {
	Files []workspace.File // in order
	Read  func(name string) string
}

func (p Project) has(name string) bool {
	_, found := workspace.Find(p.Files, name)
	return found
}

// matching lists the files in a folder whose paths from there match a pattern.
func (p Project) matching(dir string, pattern *regexp.Regexp) (names []string) {
	for _, file := range p.within(dir) {
		if pattern.MatchString(strings.TrimPrefix(file.Path, dir+"/")) {
			names = append(names, file.Path)
		}
	}
	return names
}

// within returns the files in a folder, at any depth.
func (p Project) within(dir string) []workspace.File {
	if dir == "." {
		return p.Files
	}
	first, _ := workspace.Find(p.Files, dir+"/")
	end, _ := workspace.Find(p.Files, dir+"0") // The character after the slash.
	return p.Files[first:end]
}

// Step is a command that builds a database.
type Step struct {
	Tool    string // "" for the project's own command
	Dir     string // from the root
	Command string
	// Settings are the files that say which database the tool uses, and where the migrations are.
	Settings []string
	// Implicit says that the tool obeys DATABASE_URL, though no code names it.
	Implicit bool
	// Fixed is a file of Settings that names a database outright, or "". The tool might then change that one.
	Fixed string
	// TestsMigrate says that the framework builds a database for its tests by itself.
	TestsMigrate bool
	// SQLite says that Settings know no other kind of database.
	SQLite bool
}

// String gives the step as one would type it at the root.
func (s Step) String() string {
	if s.Dir == "." {
		return s.Command
	}
	return "cd " + s.Dir + " && " + s.Command
}

// tool is one program for migrations.
type tool struct {
	name   string
	marker *regexp.Regexp // the path of a file that shows it
	// step says how it runs. It has no Command if the file is not the tool's after all.
	step func(p Project, marker string) Step
}

var tools = []tool{
	{"Alembic", regexp.MustCompile(`(^|/)alembic\.ini$`), alembic},
	{"Django", regexp.MustCompile(`(^|/)manage\.py$`), django},
	{"Prisma", regexp.MustCompile(`(^|/)schema\.prisma$`), prisma},
	{"Drizzle", regexp.MustCompile(`(^|/)drizzle\.config\.(ts|js|json)$`), drizzle},
	{"Knex", regexp.MustCompile(`(^|/)knexfile\.[cm]?[jt]s$`), knex},
	{"Rails", regexp.MustCompile(`(^|/)config/database\.yml$`), rails},
}

// Detect returns a step for each of the project's own uses of a tool.
func Detect(p Project) (steps []Step) {
	markers := regexp.MustCompile(`^(alembic|manage|schema|drizzle|knexfile|database)\.`)
	for _, file := range p.Files {
		if !markers.MatchString(path.Base(file.Path)) || !project.IsOwn(file.Path) || project.InTestFolder(file.Path) {
			continue
		}
		for _, t := range tools {
			if !t.marker.MatchString(file.Path) {
				continue
			}
			if step := t.step(p, file.Path); step.Command != "" {
				step.Tool, step.SQLite = t.name, p.onlySQLite(step.Settings)
				steps = append(steps, step)
			}
		}
	}
	return steps
}

var (
	alembicScripts = regexp.MustCompile(`(?m)^script_location\s*=\s*["']?(?:%\(here\)s/?)?([^\s"']*)`)
	// alembicOverride matches an env.py that does not go by the address in alembic.ini.
	alembicOverride = regexp.MustCompile(`(?m)^[^#\n]*(set_(main|section)_option|["']sqlalchemy\.url["']\]\s*=|create_(async_)?engine\(|import .*\bengine\b)`)
)

func alembic(p Project, ini string) Step {
	dir := path.Dir(ini)
	if flask := path.Join(dir, "env.py"); strings.Contains(p.Read(flask), "current_app") {
		return Step{Dir: path.Dir(dir), Command: "flask db upgrade --directory " + word(path.Base(dir)), Settings: []string{ini, flask}}
	}
	scripts := alembicScripts.FindStringSubmatch(p.Read(ini) + "\n" + p.Read(path.Join(dir, "pyproject.toml")))
	if scripts == nil {
		return Step{}
	}
	env := path.Join(dir, strings.NewReplacer(":", "/").Replace(scripts[1]), "env.py")
	step := Step{Dir: dir, Command: "alembic upgrade head", Settings: []string{ini, env}, Fixed: p.fixedIn(env)}
	if step.Fixed == "" && !alembicOverride.MatchString(p.Read(env)) {
		step.Fixed = p.fixedIn(ini)
	}
	return step
}

var (
	djangoSettings = regexp.MustCompile(`^([\w-]+/){0,2}\w*settings(\w*|/\w+)\.py$`)
	djangoImplicit = regexp.MustCompile(`dj_database_url|env\.(db|db_url|dj_db_url)\(`)
)

func django(p Project, manage string) Step {
	if !strings.Contains(p.Read(manage), "django") {
		return Step{}
	}
	dir := path.Dir(manage)
	step := Step{Dir: dir, Command: "python3 manage.py migrate --noinput", TestsMigrate: true, Settings: p.matching(dir, djangoSettings)}
	step.Fixed = p.fixedIn(step.Settings...)
	step.Implicit = slices.ContainsFunc(step.Settings, func(name string) bool { return djangoImplicit.MatchString(p.Read(name)) })
	return step
}

func prisma(p Project, schema string) Step {
	dir := p.packageOf(schema)
	step := Step{Dir: dir, Command: "prisma db push", Settings: append(p.matching(dir, regexp.MustCompile(`^prisma\.config\.\w+$`)), schema)}
	if len(p.matching(dir, regexp.MustCompile(`(^|/)migration\.sql$`))) > 0 {
		step.Command = "prisma migrate deploy"
	}
	// A schema in several files, or elsewhere, is named in the package's settings if not here.
	relative := strings.TrimPrefix(schema, dir+"/")
	if len(step.Settings) == 1 && relative != "prisma/schema.prisma" && !strings.Contains(p.Read(path.Join(dir, "package.json")), `"schema"`) {
		step.Command += " --schema " + word(relative)
	}
	step.Fixed = p.fixedIn(step.Settings...)
	return step
}

func drizzle(p Project, config string) Step {
	dir := path.Dir(config)
	step := Step{Dir: dir, Command: "drizzle-kit push --force", Settings: []string{config}, Fixed: p.fixedIn(config)}
	if len(p.matching(dir, regexp.MustCompile(`(^|/)(meta/_journal\.json|migration\.sql)$`))) > 0 {
		step.Command = "drizzle-kit migrate"
	}
	return step
}

func knex(p Project, knexfile string) Step {
	step := Step{Dir: path.Dir(knexfile), Command: "knex migrate:latest", Settings: []string{knexfile}, Fixed: p.fixedIn(knexfile)}
	contents := p.Read(knexfile)
	for _, name := range []string{"test", "development"} {
		if !regexp.MustCompile(`(?m)^\s*["']?` + name + `["']?\s*:`).MatchString(contents) {
			continue
		}
		step.Command += " --env " + name
		if !isFixedIn(withoutDeployments(contents)) {
			step.Fixed = ""
		}
		break
	}
	return step
}

var deployment = regexp.MustCompile(`^([ \t]*)["']?(?:staging|production)["']?\s*:\s*\{\s*$`)

// withoutDeployments leaves out a knexfile's blocks for staging and production, which often keep the names that `knex init` made up.
func withoutDeployments(contents string) string {
	var kept strings.Builder
	var end string // of the block that is being left out
	for line := range strings.Lines(contents) {
		opening := deployment.FindStringSubmatch(line)
		switch {
		case end != "" && strings.HasPrefix(line, end):
			end = ""
		case end != "":
		case opening != nil:
			end = opening[1] + "}"
		default:
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// rails migrates only the database that its tests take over in any case. SCHEMA keeps it from
// loading the dump of the schema in place of the migrations, and from writing to that.
func rails(p Project, config string) Step {
	dir := path.Dir(path.Dir(config))
	if !p.has(path.Join(dir, "bin/rails")) {
		return Step{}
	}
	return Step{Dir: dir, Command: "RAILS_ENV=test SCHEMA=/dev/null bin/rails db:migrate", Settings: []string{config}, Implicit: true, TestsMigrate: true}
}

// packageOf returns the nearest folder above a file that has a package.json, or the root.
func (p Project) packageOf(name string) string {
	dir := path.Dir(name)
	for dir != "." && !p.has(path.Join(dir, "package.json")) {
		dir = path.Dir(dir)
	}
	return dir
}

var (
	fixedAddress = regexp.MustCompile(`(?i)\b(postgres(ql)?|mysql|mariadb)(\+\w+)?://[^\s"'{$%]*(["']|\s*$)|\b(database|name)["']?\s*[:=]\s*["'][\w-]+["']`)
	orVariable   = regexp.MustCompile(`(?i)env|default\s*=|\|\||\?\?|^\s*(#|//|;|\*)`)
	namesServer  = regexp.MustCompile(`(?i)postg|mysql|mariadb|["']pg["']`)
)

// fixedIn returns the first of some files that names a database on a server, with no variable to override it.
func (p Project) fixedIn(names ...string) string {
	for _, name := range names {
		if isFixedIn(p.Read(name)) {
			return name
		}
	}
	return ""
}

func isFixedIn(contents string) bool {
	return namesServer.MatchString(contents) && slices.ContainsFunc(slices.Collect(strings.Lines(contents)), isFixed)
}

func (p Project) onlySQLite(settings []string) bool {
	var all string
	for _, name := range settings {
		all += comment.ReplaceAllString(p.Read(name), "")
	}
	return strings.Contains(strings.ToLower(all), "sqlite") && !namesServer.MatchString(all)
}

func isFixed(line string) bool {
	found := fixedAddress.FindString(line)
	// Of the many things with a name, only Django's databases spell it in capitals.
	otherName := strings.HasPrefix(strings.ToLower(found), "name") && !strings.HasPrefix(found, "NAME")
	return found != "" && !otherName && !orVariable.MatchString(strings.Replace(line, found, "", 1))
}

// word quotes a path for the shell, if it needs that.
func word(name string) string {
	if regexp.MustCompile(`^[\w./-]+$`).MatchString(name) {
		return name
	}
	return text.ShellQuote(name)
}
