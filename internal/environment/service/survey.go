package service

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/environment/database"
	"pear/internal/process"
	"pear/internal/workspace"
)

// This file looks at the services from the user's own tree, and runs none of the project's commands.

// Plan says what Pear will do about one service.
type Plan struct {
	Name   string
	Detail string
	Hint   string // set if a person should see to it
}

// look finds the addresses that a suite would get in the user's tree. Close the pool afterwards.
func look(ctx context.Context, ws *workspace.Workspace, settings config.Environment, pool *database.Pool, suite config.Suite) (*provision, error) {
	r := Request{Site: process.Command{Dir: ws.Root, Env: process.Environ()}, Suite: suite}
	var err error
	if r.Tree, err = ws.Snapshot(ctx); err != nil {
		return nil, err
	}
	if r.Ignored, err = ws.Ignored(ctx); err != nil {
		return nil, err
	}
	p := &provision{Set: New(Options{Workspace: ws, Settings: settings, Pool: pool}), Request: r}
	if p.recipe, err = p.recipeFor(ctx, r); err != nil {
		return nil, err
	}
	p.findings = readLayers(r, p.recipe.Files)
	p.findAddresses(p.recipe.reader(ctx), settings.Shared)
	return p, nil
}

// Survey lists each service that some suites would reach, and what Pear will do
// with it. To know that it may, it creates an empty database, and drops that again.
func Survey(ctx context.Context, ws *workspace.Workspace, settings config.Environment, suites []config.Suite) (plans []Plan, err error) {
	var pool database.Pool
	defer pool.Close()
	setsNothing := func(s config.Suite) bool { return len(s.Env) == 0 && !strings.Contains(s.Command, "=") }
	for _, suite := range append([]config.Suite{{}}, slices.DeleteFunc(slices.Clone(suites), setsNothing)...) {
		p, err := look(ctx, ws, settings, &pool, suite)
		if err != nil {
			return nil, err
		}
		p.surveying = true
		if err := p.place(ctx); err != nil {
			return nil, err
		}
		for _, plan := range p.plans(ctx) {
			plan.Detail = ws.Secrets().Safe(plan.Detail)
			if !slices.Contains(plans, plan) {
				plans = append(plans, plan)
			}
		}
	}
	return plans, nil
}

func (p *provision) plans(ctx context.Context) (plans []Plan) {
	for _, d := range slices.Clone(p.own) {
		if err := d.Empty(); err != nil {
			p.dropOwn(d, err)
		}
	}
	if p.Settings.Up != "" {
		plans = append(plans, Plan{Name: "services", Detail: fmt.Sprintf("`%s` starts each checkout's own, and the addresses that it prints replace yours", p.Settings.Up)})
	}
	var commands []string
	for _, step := range p.safeSteps(ctx) {
		commands = append(commands, "`"+step.String()+"`")
	}
	source := "a copy of yours"
	if len(commands) > 0 {
		source = "built by " + strings.Join(commands, " and ")
	}
	for _, u := range p.uses {
		if u.fate != harmless {
			plans = append(plans, p.planFor(u, source))
		}
	}
	for _, v := range p.sqliteVariables() {
		detail := "each checkout gets its own file, " + source
		if matchesAny(p.Settings.Shared, v.Name) {
			detail = "shared, so agents and tests use it as it is"
		}
		plans = append(plans, Plan{Name: "SQLite", Detail: v.Name + " in " + v.Layer.Label + ": " + detail})
	}
	if len(p.own)+len(p.sqliteVariables()) == 0 && len(commands) > 0 {
		plans = append(plans, Plan{Name: "database", Detail: "each checkout's is " + source})
	}
	for _, problem := range p.outcome.Problems {
		plans = append(plans, Plan{Name: "migrations", Detail: problem.Message, Hint: problem.Fix})
	}
	return plans
}

func (p *provision) planFor(u *use, source string) Plan {
	plan := Plan{Name: kindName(u.Address), Detail: u.label() + ": "}
	switch {
	case u.fate == shared:
		plan.Detail += "shared, so agents and tests use it as it is"
	case u.fate == withheld && p.Settings.Up != "":
		plan.Detail += "withheld unless environment.up prints it, since " + u.why
	case u.fate == withheld:
		plan.Detail += "withheld, since " + u.why
		if !u.quiet() {
			plan.Hint = "If tests need it: " + u.problem().Fix
		}
	case holdsSchema(u.Address):
		plan.Detail += "each checkout gets its own database on that server, " + source
	default:
		plan.Detail += "each checkout gets its own server, which starts empty"
	}
	for _, d := range p.own {
		if slices.Contains(d.uses, u) {
			plan.Name = d.kind.Name
		}
	}
	return plan
}

// Collect drops the templates on the project's servers, and all that a killed Pear left. It returns how many templates there were.
func Collect(ctx context.Context, ws *workspace.Workspace, settings config.Config) (dropped int, err error) {
	endAbandoned(ws)
	files, _ := os.ReadDir(sqliteTemplates(ws)) // There is usually none.
	if err := os.RemoveAll(sqliteTemplates(ws)); err != nil {
		return 0, err
	}
	dropped = len(files)
	var pool database.Pool
	defer pool.Close()
	for _, suite := range append([]config.Suite{{}}, settings.Tests.Suites...) {
		p, err := look(ctx, ws, config.Environment{}, &pool, suite) // An address that is shared now may not always have been.
		if err != nil {
			return dropped, err
		}
		for _, u := range p.with(undecided) {
			if server, _, err := connect(ctx, &pool, u, kindsOf(u.Address)); err == nil { // One that is down keeps them until they expire.
				dropped += len(server.DropTemplates())
			}
		}
	}
	return dropped, nil
}
