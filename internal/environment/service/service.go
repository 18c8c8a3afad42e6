// Package service gives a checkout databases, caches and queues of its own in
// place of the user's, and withholds the addresses of those that it cannot replace.
package service

import (
	"context"
	"errors"

	"pear/internal/config"
	"pear/internal/environment/database"
	"pear/internal/process"
	"pear/internal/workspace"
)

// Options holds what stays the same for as long as a checkout is held.
type Options struct {
	Workspace *workspace.Workspace
	Settings  config.Environment
	Pool      *database.Pool
	Slot      string       // the folder that holds the checkout, in which its programs may write
	Progress  func(string) // told of each slow thing as it begins
}

// Set holds the services of one checkout.
type Set struct {
	Options

	databases map[string]*database.Database // by placeOf
	servers   map[string]*privateServer     // by placeOf
	started   *started                      // by environment.up
	recipes   map[workspace.Tree]*recipe
	failures  map[workspace.Tree]Problem // of migrations
	tidied    bool                       // what a kill left has been ended

	lent []lentFile
	made []string // SQLite files that the checkout did not have
}

// New returns a checkout's services. It starts none until Provide.
func New(o Options) *Set {
	return &Set{
		Options:   o,
		databases: map[string]*database.Database{},
		servers:   map[string]*privateServer{},
		recipes:   map[workspace.Tree]*recipe{},
		failures:  map[workspace.Tree]Problem{},
	}
}

// Request describes a checkout that holds a tree.
type Request struct {
	Tree    workspace.Tree
	Site    process.Command // Dir, Env and Sandbox
	Ignored []string        // as workspace.Scan has it
	Suite   config.Suite    // the one that is about to run, if any
	// Empty asks only that no address leads to the user's data. None of the project's commands runs.
	Empty bool
}

// Outcome says how programs reach the checkout's services.
type Outcome struct {
	Variables []string     // to set, as os.Environ has them
	Suite     config.Suite // the request's, with the new addresses
	Rewritten []string     // the files that have new addresses, until PutBack
	Problems  []Problem
	Notes     []string // for an agent
}

// Problem is a service that a checkout lacks, or has only in part.
type Problem struct {
	Kind                       ProblemKind
	Name, Message, Detail, Fix string
}

// ProblemKind says what fell short.
type ProblemKind string

// The kinds.
const (
	Withheld   ProblemKind = "withheld"   // the address in the variable Name leads nowhere
	Unmigrated ProblemKind = "unmigrated" // the migrations failed, and the database is a copy of the user's, or empty
	Declined   ProblemKind = "declined"   // the tests need migrations that Pear does not run, and have such a database too
	Makeshift  ProblemKind = "makeshift"  // the database is not what it would best be, through no fault of the tree's
)

// provision is one call of Provide.
type provision struct {
	*Set
	Request
	*findings
	recipe    *recipe
	own       []*ownDatabase
	migrates  bool // a command builds the database, whatever its kind
	surveying bool // it only finds out what it would do, and starts no server
	outcome   Outcome
}

// Provide gives the checkout its services afresh: nothing that a program did to them before is left.
func (s *Set) Provide(ctx context.Context, r Request) (Outcome, error) {
	if err := s.PutBack(); err != nil {
		return Outcome{}, err
	}
	if !s.tidied {
		s.tidied = true
		endAbandoned(s.Workspace)
	}
	p := &provision{Set: s, Request: r}
	var err error
	if p.recipe, err = s.recipeFor(ctx, r); err != nil {
		return Outcome{}, err
	}
	p.findings = readLayers(r, p.recipe.Files)
	if !r.Empty {
		if err := p.runUp(ctx); err != nil {
			return Outcome{}, err
		}
	}
	p.findAddresses(p.recipe.reader(ctx), s.Settings.Shared)

	s.Pool.Lock()
	defer s.Pool.Unlock()
	if err := p.place(ctx); err != nil {
		return Outcome{}, err
	}
	if err := p.build(ctx); err != nil {
		return Outcome{}, err
	}
	p.report()
	return p.outcome, ctx.Err()
}

// Close ends the checkout's services. What it cannot drop, the next start does.
func (s *Set) Close() {
	s.Pool.Lock()
	for _, d := range s.databases {
		d.Drop()
	}
	s.Pool.Unlock()
	s.stopServers()
	s.runDown()
	_ = s.PutBack() // The next holder of the checkout cleans up in any case.
}

// PutBack gives the checkout's files the user's addresses again, and keeps all other edits to them.
// It comes before anything reads the checkout as an agent's work.
func (s *Set) PutBack() error {
	return errors.Join(s.returnFiles(), s.removeMade())
}
