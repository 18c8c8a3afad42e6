package service

import (
	"fmt"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/environment/migration"
)

// This file says what became of the services, to people and to agents.

func (p *provision) report() {
	var unavailable []string
	for _, u := range p.with(withheld) {
		if !u.quiet() {
			p.problem(u.problem())
			unavailable = append(unavailable, u.Name())
		}
	}
	p.noteDatabases()
	p.note(namesOf(p.with(given)), "The services in %s are this checkout's own.")
	p.note(namesOf(slices.DeleteFunc(p.with(replaced), func(u *use) bool { return holdsSchema(u.Address) })), "The server in %s is your own, and starts empty.")
	p.note(namesOf(p.with(shared)), "The services in %s are shared with the user. Run the tests, but change nothing else there.")
	p.note(unavailable, "The address in %s is withheld, and leads nowhere. Do not look for the real one, and write no test that needs it.")
	p.note(p.outcome.Rewritten, "Pear has rewritten addresses in %s, and puts the user's back after your step. Leave those lines alone, and copy them nowhere.")
}

// problem says that an address is withheld, and what the ways on are.
func (u *use) problem() Problem {
	ways := fmt.Sprintf("In %s, set environment.up to a command that starts services for a checkout, or let tests use this one as it is: environment.shared = [%q].", config.Path, u.Name())
	if u.fix != "" {
		ways = u.fix + " Or i" + ways[1:]
	}
	return Problem{Kind: Withheld, Name: u.Name(), Message: fmt.Sprintf("%s is withheld from agents and tests: %s", u.label(), u.why), Fix: ways}
}

func (p *provision) noteDatabases() {
	var names []string
	for _, d := range p.own {
		names = append(names, namesOf(d.uses)...)
	}
	p.note(names, "The database in %s is your own, and not the user's, so you may migrate it and run the tests on it.")
	if len(names) == 0 && !p.migrates {
		return
	}
	if steps := p.stepsInUse(); len(steps) > 0 {
		p.note(steps, "Pear builds the database from the migrations alone, before each step and for its verdict, so a change by hand counts for nothing. "+
			"To change the schema, add a migration, and apply it with %s.")
		return
	}
	p.outcome.Notes = append(p.outcome.Notes, "Pear makes the database afresh before each step and for its verdict, so a change by hand counts for nothing.")
}

// stepsInUse lists the commands that build the database, in backquotes.
func (p *provision) stepsInUse() (commands []string) {
	for _, step := range p.recipe.steps() {
		if !p.declines(step) {
			commands = append(commands, "`"+step.String()+"`")
		}
	}
	return commands
}

func (p *provision) declines(step migration.Step) bool {
	return slices.ContainsFunc(p.outcome.Problems, func(problem Problem) bool {
		return problem.Name == step.Tool && (problem.Kind == Declined || problem.Kind == Makeshift)
	})
}

// note adds a sentence about some things, if there are any.
func (p *provision) note(names []string, format string) {
	if names = distinct(names); len(names) > 0 {
		p.outcome.Notes = append(p.outcome.Notes, p.Workspace.Secrets().Safe(fmt.Sprintf(format, strings.Join(names, ", "))))
	}
}

func namesOf(uses []*use) (names []string) {
	for _, u := range uses {
		names = append(names, u.Name())
	}
	return names
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
