package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pear/internal/environment/database"
)

// This file decides what stands in for each service on this machine.

// ownDatabase is a checkout's database, with the addresses that lead to it.
type ownDatabase struct {
	*database.Database
	kind *kind
	uses []*use
}

// place reserves a database or starts a server for each address, or withholds it.
func (p *provision) place(ctx context.Context) error {
	p.stopServers()
	var unnamed []*use
	for _, u := range p.with(undecided) {
		possible := kindsOf(u.Address)
		switch {
		case len(possible) == 0, possible[0].driver == nil && possible[0].programs == nil:
			u.withhold("Pear cannot give each checkout its own "+kindName(u.Address), "")
		case possible[0].programs != nil:
			p.placeServer(ctx, u, possible[0])
		case p.Pool.Owns(u.Database): // An agent copied it from a file with the new addresses.
			u.fate = harmless
		case !u.HasDatabase():
			unnamed = append(unnamed, u)
		default:
			p.placeDatabase(ctx, u, possible)
		}
	}
	for _, u := range unnamed {
		p.placeUnnamed(u)
	}
	return ctx.Err()
}

// placeUnnamed settles an address that names a server and no database.
func (p *provision) placeUnnamed(u *use) {
	onItsServer := func(other *use) bool {
		return holdsSchema(other.Address) && u.Port == "" || serverOf(other.Address) == serverOf(u.Address)
	}
	if u.InParts() && slices.ContainsFunc(p.with(replaced), onItsServer) {
		u.fate = harmless
		return
	}
	u.withhold("no variable names its database, so Pear cannot put another in its place", "Have the code take the database's name from a variable.")
}

func (p *provision) placeDatabase(ctx context.Context, u *use, possible []*kind) {
	place := placeOf(u.Address)
	for _, d := range p.own {
		if placeOf(d.uses[0].Address) == place {
			u.fate, d.uses = replaced, append(d.uses, u)
			return
		}
	}
	server, k, err := connect(ctx, p.Pool, u, possible)
	if errors.Is(err, database.ErrDown) && u.Kind == nil && u.Host+u.Port+u.User == "" { // A bare DB_NAME may be of any kind.
		u.fate = harmless
		return
	}
	if err != nil {
		withholdFor(u, nil, err)
		return
	}
	if p.databases[place] == nil || p.databases[place].Server() != server {
		p.databases[place] = server.Reserve(u.Database)
	}
	u.fate = replaced
	p.own = append(p.own, &ownDatabase{Database: p.databases[place], kind: k, uses: []*use{u}})
}

// connect reaches the server of an address, as the first of some kinds that answers.
func connect(ctx context.Context, pool *database.Pool, u *use, possible []*kind) (*database.Server, *kind, error) {
	failure := database.ErrDown
	for _, k := range possible {
		if k.driver == nil {
			continue
		}
		login := database.Login{Host: u.Host, Port: cmp.Or(u.Port, k.Port), User: u.User, Password: u.Password, Database: u.Database}
		server, err := pool.Connect(ctx, k.driver, login)
		if err == nil {
			return server, k, nil
		}
		if errors.Is(failure, database.ErrDown) {
			failure = err
		}
	}
	return nil, nil, failure
}

// withholdFor withholds an address on whose server, which may be nil, Pear cannot make a database.
func withholdFor(u *use, server *database.Server, err error) {
	why, fix := err.Error(), ""
	switch {
	case errors.Is(err, database.ErrDown):
		fix = "Start the server."
		if port := strings.TrimPrefix(serverOf(u.Address), ":"); port != "" {
			why += " on port " + port
		}
	case errors.Is(err, database.ErrRefused) && server != nil:
		why, fix = database.ErrRefused.Error(), fmt.Sprintf("As the server's administrator, run: %s;", server.Permission())
	}
	u.withhold(why, fix)
}

// dropOwn withholds the addresses of a database that cannot be made.
func (p *provision) dropOwn(d *ownDatabase, err error) {
	for _, u := range d.uses {
		withholdFor(u, d.Server(), err)
	}
	p.own = slices.DeleteFunc(p.own, func(other *ownDatabase) bool { return other == d })
}

// publish makes the addresses lead to the checkout's databases. It comes once it is known which there are.
func (p *provision) publish(ctx context.Context) error {
	for _, u := range p.uses { // In their order, as two may share the variable, and that for tests must win.
		for _, d := range p.own {
			if slices.Contains(d.uses, u) {
				u.UseDatabase(d.Name)
			}
		}
	}
	if err := p.moveSQLite(); err != nil {
		return err
	}
	p.outcome.Variables, p.outcome.Suite = p.variables(), p.suite(p.Suite)
	return p.lendFiles(ctx)
}
