package environment

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/environment/database"
	"pear/internal/environment/service"
	"pear/internal/process"
	"pear/internal/workspace"
)

// The gaps in a checkout's databases, caches and queues.
const (
	// Withheld says that the address in the variable Name leads nowhere.
	Withheld = GapKind(service.Withheld)
	// Unmigrated says that the tree's migrations failed. Name is their tool, or "" for environment.prepare.
	Unmigrated = GapKind(service.Unmigrated)
	// Declined says that Pear does not run the migrations of the tool Name, which the tests need.
	Declined = GapKind(service.Declined)
	// Makeshift says that a database is a copy of the user's or empty, though it would best not be.
	Makeshift = GapKind(service.Makeshift)
)

// OfService reports whether a gap is one of those.
func (g Gap) OfService() bool {
	return slices.Contains([]GapKind{Withheld, Unmigrated, Declined, Makeshift}, g.Kind)
}

var (
	nowhere    = regexp.MustCompile(`withheld.by.pear`)
	unresolved = regexp.MustCompile(`(?i)ENOTFOUND|EAI_AGAIN|getaddrinfo|not translate host name|name or service not known|name resolution|nodename nor servname|no such host|UnknownHost|unknown (mysql )?server host`)
)

// Need says how sure it is that a failure is for want of a withheld address.
type Need int

// The degrees.
const (
	Unneeded Need = iota
	Likely        // the failure or its test names the variable, or some host was not found
	Certain       // the failure names what stands in for the address
)

// NeededBy weighs a failure, given what it printed and the code of its test.
func (g Gap) NeededBy(output, code string) Need {
	switch {
	case g.Kind != Withheld:
		return Unneeded
	case nowhere.MatchString(output):
		return Certain
	case unresolved.MatchString(output), strings.Contains(output, g.Name), strings.Contains(code, g.Name):
		return Likely
	}
	return Unneeded
}

// Databases holds the connections to the user's servers that several checkouts share. The zero value is ready.
type Databases = database.Pool

// services is what a checkout remembers of its databases.
type services struct {
	set   *service.Set // nil until it is needed
	own   Databases    // if the options have none
	suite config.Suite
}

// ExpectSuite names the suite that runs after the next Prepare, since its settings may hold addresses too.
func (e *Environment) ExpectSuite(suite config.Suite) { e.services.suite = suite }

// PrepareServices is Prepare for a checkout whose packages and ports are to stay as they are, as for git hooks.
func (e *Environment) PrepareServices(ctx context.Context, tree workspace.Tree, site process.Command) (Ready, error) {
	ready := Ready{Tree: tree, Site: site}
	err := e.prepareServices(ctx, &ready)
	return ready, err
}

// Isolate returns a site at which installs and generators may run. They come before the migrations,
// but their scripts may use a database too, so the addresses lead to empty ones. PutBack follows it.
func (e *Environment) Isolate(ctx context.Context, tree workspace.Tree, site process.Command) (process.Command, error) {
	outcome, err := e.serviceSet().Provide(ctx, service.Request{Tree: tree, Site: site, Ignored: e.checkout.Ignored(), Empty: true})
	site.Env = slices.Concat(site.Env, outcome.Variables)
	return site, err
}

func (e *Environment) serviceSet() *service.Set {
	s := &e.services
	if s.set == nil {
		pool := e.options.Databases
		if pool == nil {
			pool = &s.own
		}
		s.set = service.New(service.Options{Workspace: e.ws, Settings: e.options.Settings, Pool: pool, Slot: e.checkout.Slot(), Progress: e.say})
	}
	return s.set
}

func (e *Environment) prepareServices(ctx context.Context, ready *Ready) error {
	s := &e.services
	request := service.Request{Tree: ready.Tree, Site: ready.Site, Ignored: e.checkout.Ignored(), Suite: s.suite}
	s.suite = config.Suite{}
	outcome, err := e.serviceSet().Provide(ctx, request)
	if err != nil {
		return err
	}
	ready.Site.Env = slices.Concat(ready.Site.Env, outcome.Variables)
	ready.Addresses, ready.Suite, ready.Rewritten = outcome.Variables, outcome.Suite, outcome.Rewritten
	ready.Notes = append(ready.Notes, outcome.Notes...)
	for _, p := range outcome.Problems {
		ready.Gaps = append(ready.Gaps, Gap{Kind: GapKind(p.Kind), Name: p.Name, Message: p.Message, Detail: p.Detail, Fix: p.Fix})
	}
	return nil
}

// PutBack takes the new addresses out of the checkout's files. It comes before those are read as an agent's work.
func (e *Environment) PutBack() error {
	if e.services.set == nil {
		return nil
	}
	return e.services.set.PutBack()
}

// Recover mends a checkout in which Pear was killed before PutBack. It comes before the checkout is loaded.
func (e *Environment) Recover() error {
	return service.RemoveAbandoned(e.checkout.Slot(), e.checkout.Dir)
}

func (e *Environment) closeServices() {
	if e.services.set != nil {
		e.services.set.Close()
	}
	e.services.own.Close()
}
