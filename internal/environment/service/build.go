package service

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pear/internal/config"
	"pear/internal/environment/migration"
	"pear/internal/process"
	"pear/internal/testrun"
	"pear/internal/text"
)

// This file puts a schema in a checkout's databases: from a template, by the
// tree's migrations, or else as a copy of the user's.

const migrationLimit = 15 * time.Minute

const setPrepare = "Under [environment] in " + config.Path + ", set prepare to a command that builds an empty database from the address in its variables."

// build makes the databases, and the addresses lead to them.
func (p *provision) build(ctx context.Context) error {
	if !p.Empty && p.restore() {
		p.fillRest(ctx)
		return p.publish(ctx)
	}
	if !p.Empty && len(p.own) > 0 && len(p.recipe.steps()) == 0 {
		p.copyOriginals(ctx)
		return p.publish(ctx)
	}
	for _, d := range slices.Clone(p.own) {
		if err := d.Empty(); err != nil {
			p.dropOwn(d, err)
		}
	}
	if err := p.publish(ctx); err != nil || p.Empty {
		return err
	}
	steps := p.safeSteps(ctx)
	p.migrates = len(steps) > 0
	switch {
	case len(steps) == 0:
		p.copyOriginals(ctx)
	case len(p.own) > 0:
		return p.migrateOwn(ctx, steps)
	case p.started == nil:
		return p.migrateSQLite(ctx, steps)
	case !p.started.migrated:
		p.started.migrated = true
		_, err := p.migrate(ctx, steps, p.exported())
		return err
	default:
		p.failedBefore()
	}
	return nil
}

// restore makes every database from its template, and reports whether each has one.
func (p *provision) restore() bool {
	if len(p.own) == 0 || len(p.recipe.steps()) == 0 || p.upNeedsMigrating() {
		return false
	}
	return !slices.ContainsFunc(p.own, func(d *ownDatabase) bool { return !d.Restore(p.recipe.key()) })
}

func (p *provision) migrateOwn(ctx context.Context, steps []migration.Step) error {
	ok, err := p.migrate(ctx, steps, p.exported())
	if ok {
		ok, err = p.migrateTwins(ctx, steps)
	}
	if err != nil {
		return err
	}
	if p.started != nil {
		p.started.migrated = true
	}
	if !ok {
		p.copyOriginals(ctx)
		return nil
	}
	for _, d := range p.own {
		d.Save(p.recipe.key())
	}
	p.fillRest(ctx)
	return nil
}

// migrateTwins builds the databases that need the schema which the migrations gave another, as one for tests does.
func (p *provision) migrateTwins(ctx context.Context, steps []migration.Step) (ok bool, err error) {
	built, empty := p.byTables()
	for _, d := range empty {
		i := slices.IndexFunc(built, d.isTwinOf)
		if i < 0 || d.Server() == built[i].Server() && d.CloneOf(built[i].Database) == nil {
			continue
		}
		environ := slices.Concat(p.exported(), d.uses[0].Environ())
		if u := d.uses[0]; !u.InParts() {
			environ = append(environ, built[i].uses[0].Name()+"="+u.Variables()[0].New())
		}
		if ok, err := p.migrate(ctx, steps, environ); !ok {
			return false, err
		}
	}
	return true, nil
}

var (
	forTests = regexp.MustCompile(`(?i)test|e2e`)
	// scratch matches a database that a tool wants empty.
	scratch = regexp.MustCompile(`(?i)shadow`)
)

func (d *ownDatabase) describe() string { return d.Original + " " + d.uses[0].label() }

func (d *ownDatabase) isTwinOf(other *ownDatabase) bool {
	if d.kind != other.kind || scratch.MatchString(d.describe()) {
		return false
	}
	return d.uses[0].Name() == other.uses[0].Name() || forTests.MatchString(d.describe()+other.describe())
}

// byTables parts several databases into those with tables and those without.
func (p *provision) byTables() (built, empty []*ownDatabase) {
	if len(p.own) < 2 {
		return p.own, nil
	}
	for _, d := range p.own {
		if has, err := d.HasTables(); has || err != nil {
			built = append(built, d)
		} else {
			empty = append(empty, d)
		}
	}
	return built, empty
}

// fillRest copies the user's databases that the migrations have nothing to do with.
func (p *provision) fillRest(ctx context.Context) {
	built, empty := p.byTables()
	for _, d := range empty {
		if len(built) > 0 && !scratch.MatchString(d.describe()) {
			p.copyOriginal(ctx, d)
		}
	}
}

func (p *provision) copyOriginals(ctx context.Context) {
	for _, d := range slices.Clone(p.own) {
		p.copyOriginal(ctx, d)
	}
}

// copyOriginal makes a database a copy of the user's, or else empty.
func (p *provision) copyOriginal(ctx context.Context, d *ownDatabase) {
	var uncopied error
	if d.Original != "" {
		uncopied = d.CopyOriginal(ctx, p.Slot, func() { p.Progress("Copying the database " + d.Original) })
		if uncopied == nil {
			return
		}
	}
	if err := d.Empty(); err != nil {
		p.dropOwn(d, err)
		return
	}
	if uncopied != nil {
		message := fmt.Sprintf("The database for %s starts empty, since Pear cannot copy %s: %v", d.uses[0].label(), d.Original, uncopied)
		p.problem(Problem{Kind: Makeshift, Name: d.uses[0].Name(), Message: message, Fix: setPrepare})
	}
}

// safeSteps returns the tree's steps that are known to build a database of the checkout's, and none of the user's.
func (p *provision) safeSteps(ctx context.Context) (safe []migration.Step) {
	variables := p.schemaVariables()
	lacking := func(u *use) bool {
		return holdsSchema(u.Address) && !u.quiet() && (u.fate == withheld || u.fate == shared)
	}
	if len(variables) == 0 && slices.ContainsFunc(p.uses, lacking) {
		return nil
	}
	if p.Settings.Prepare != "" {
		return p.recipe.steps()
	}
	if len(variables) == 0 {
		return p.sqliteSteps(ctx)
	}
	for _, step := range p.recipe.steps() {
		why := p.whyUnsafe(ctx, step, variables)
		if why == "" {
			safe = append(safe, step)
			continue
		}
		message := fmt.Sprintf("Pear does not run the migrations of %s, which might change your own database: %s", step.Tool, why)
		kind := Declined
		if step.TestsMigrate {
			kind = Makeshift
		}
		p.problem(Problem{Kind: kind, Name: step.Tool, Message: message, Fix: setPrepare})
	}
	return safe
}

func (p *provision) whyUnsafe(ctx context.Context, step migration.Step, variables []string) string {
	if step.Fixed != "" {
		return step.Fixed + " names a database in its text, and not by a variable"
	}
	for _, u := range p.with(shared) {
		if holdsSchema(u.Address) && p.recipe.obeys(ctx, step, u.DatabaseVariable()) {
			return u.Name() + " is shared"
		}
	}
	if !slices.ContainsFunc(variables, func(name string) bool { return p.recipe.obeys(ctx, step, name) }) {
		return "no code reads " + strings.Join(variables, " or ")
	}
	return ""
}

// schemaVariables lists the variables that name a database of the checkout's on a server.
func (p *provision) schemaVariables() []string {
	names := p.givenDatabases()
	for _, d := range p.own {
		for _, u := range d.uses {
			names = append(names, u.DatabaseVariable())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// exported returns the addresses from files, for a command that reads only its environment. Those of .env win.
func (p *provision) exported() (environ []string) {
	for _, u := range slices.Backward(p.uses) {
		if u.file != "" && u.fate != withheld {
			environ = append(environ, u.Environ()...)
		}
	}
	for _, v := range p.sqliteVariables() {
		if !v.Overridden() {
			environ = append(environ, v.Name+"="+v.New())
		}
	}
	return environ
}

// migrate runs some steps with more variables, and reports whether all succeeded. It notes a failure as a problem.
func (p *provision) migrate(ctx context.Context, steps []migration.Step, more []string) (ok bool, err error) {
	if p.failedBefore() {
		return false, nil
	}
	for _, step := range steps {
		p.Progress("Building the database: " + text.Line(step.String(), 80))
		command := p.Site
		command.Args, command.Dir, command.Timeout = process.Shell(step.Command), filepath.Join(p.Site.Dir, step.Dir), migrationLimit
		command.Env = slices.Concat(p.Site.Env, p.outcome.Variables, more, p.toolsOf(ctx, step.Dir))
		output, result, err := process.Capture(ctx, command)
		if err != nil {
			return false, err
		}
		if result.OK() {
			continue
		}
		p.failures[p.Tree] = Problem{
			Kind: Unmigrated, Name: step.Tool, Fix: setPrepare,
			Message: fmt.Sprintf("`%s` %s on an empty database", step, result.Ending(migrationLimit)),
			Detail:  p.readable(output),
		}
		return !p.failedBefore(), nil
	}
	return true, nil
}

// failedBefore reports whether the tree's migrations are known to fail, and notes that as a problem.
func (p *provision) failedBefore() bool {
	failure, failed := p.failures[p.Tree]
	if failed {
		p.problem(failure)
	}
	return failed
}

// toolsOf returns the variables by which a command in a folder finds the project's programs, as its tests do.
func (p *provision) toolsOf(ctx context.Context, dir string) []string {
	root := p.Site.Dir
	environ := []string{"PWD=" + filepath.Join(root, dir)}
	var bins []string
	job := testrun.Job{Suite: config.Suite{Dir: dir}, Root: root, Origin: p.Workspace.Root, Env: p.Site.Env}
	if venv := testrun.VirtualEnvironment(ctx, job); venv != "" {
		bins, environ = append(bins, filepath.Join(venv, "bin")), append(environ, "VIRTUAL_ENV="+venv)
	}
	for at := dir; at != "."; at = filepath.Dir(at) {
		bins = append(bins, filepath.Join(root, at, "node_modules", ".bin"))
	}
	bins = append(bins, filepath.Join(root, "node_modules", ".bin"), process.Getenv(p.Site.Env, "PATH"))
	return append(environ, "PATH="+strings.Join(bins, string(filepath.ListSeparator)))
}

// readable makes a command's output fit to show.
func (p *provision) readable(output string) string {
	output = strings.ReplaceAll(p.Workspace.Secrets().Safe(output), p.Site.Dir+"/", "")
	return text.Clip(strings.TrimSpace(output), 2000)
}

func (p *provision) problem(problem Problem) {
	problem.Message = p.Workspace.Secrets().Safe(problem.Message)
	if !slices.Contains(p.outcome.Problems, problem) {
		p.outcome.Problems = append(p.outcome.Problems, problem)
	}
}
