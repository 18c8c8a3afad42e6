package environment

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"pear/internal/process"
	"pear/internal/workspace"
)

// Server is a port at which a program from the user's tree listens, and which the project names.
// It has the user's code, so it must not answer for a checkout.
type Server struct {
	Port    int    `json:"port"`
	Program string `json:"program"` // only its name, as arguments may hold a password
	PID     int    `json:"pid"`
	// Tests are the test files that name the port, if nothing that other tests share does.
	Tests []string `json:"tests,omitempty"`
	// Exposed says why the port cannot be hidden. It is empty for one that is.
	Exposed string `json:"exposed,omitempty"`
}

func (s Server) String() string {
	return fmt.Sprintf("your dev server on port %d (%s, process %d)", s.Port, s.Program, s.PID)
}

// ports is what a checkout remembers of the user's servers.
type ports struct {
	// seen keeps a server that has gone, as many restart whenever the user's files change.
	seen    []Server
	namings map[portIn]naming
	probe   func() error
}

type portIn struct {
	tree workspace.Tree
	port int
}

const exposedNote = "The user's dev server listens on port %d. It does not run your code, so do not trust what it answers. Never stop it."

// preparePorts hides the user's servers from the checkout's programs, where it can.
func (e *Environment) preparePorts(ctx context.Context, ready *Ready) error {
	if _, err := e.FindsNewServer(ctx, *ready); err != nil {
		return err
	}
	ready.Servers = slices.Clone(e.ports.seen)
	for _, server := range ready.Servers {
		if server.Exposed != "" {
			ready.Notes = append(ready.Notes, fmt.Sprintf(exposedNote, server.Port))
			continue
		}
		box := *ready.Site.Sandbox
		box.HiddenPorts = append(slices.Clip(box.HiddenPorts), server.Port)
		ready.Site.Sandbox = &box
	}
	return nil
}

// FindsNewServer reports whether a server has come up since a checkout was prepared.
// It may have answered what ran there. The next Prepare deals with it.
func (e *Environment) FindsNewServer(ctx context.Context, ready Ready) (found bool, err error) {
	for _, server := range usersServers(ctx, e.ws) {
		if slices.ContainsFunc(e.ports.seen, func(s Server) bool { return s.Port == server.Port }) {
			continue
		}
		named, err := e.namingOf(ctx, ready, server.Port)
		if err != nil {
			return false, err
		}
		if !named.anywhere || named.asService {
			continue
		}
		server.Tests, server.Exposed = named.onlyIn, e.whyExposed(ctx, ready.Site)
		// A mere mention is reason enough only where a mistake costs nothing: no verdict, and no agent's model.
		if !named.byTests && (server.Exposed != "" || e.options.Use == Agent) {
			continue
		}
		if e.options.Use == Agent && servesModel(server.Port, ready.Site.Env) {
			continue
		}
		e.ports.seen, found = append(e.ports.seen, server), true
	}
	return found, nil
}

// ExposedPorts lists the ports of the servers that could answer the checkout's programs so far.
func (e *Environment) ExposedPorts() (exposed []int) {
	for _, server := range e.ports.seen {
		if server.Exposed != "" {
			exposed = append(exposed, server.Port)
		}
	}
	return exposed
}

func (e *Environment) whyExposed(ctx context.Context, site process.Command) string {
	if site.Sandbox == nil {
		return "there is no sandbox"
	}
	if e.ports.probe == nil {
		e.ports.probe = sync.OnceValue(func() error { return process.ProbeHiddenPorts(context.WithoutCancel(ctx)) })
	}
	if err := e.ports.probe(); err != nil {
		return err.Error()
	}
	return ""
}

func (e *Environment) namingOf(ctx context.Context, ready Ready, port int) (naming, error) {
	key := portIn{ready.Tree, port}
	if known, ok := e.ports.namings[key]; ok {
		return known, nil
	}
	found, err := findMentions(ctx, e.ws, ready, port)
	if err != nil {
		return naming{}, err
	}
	if e.ports.namings == nil {
		e.ports.namings = map[portIn]naming{}
	}
	e.ports.namings[key] = found.naming(port, e.options.Settings.Shared)
	return e.ports.namings[key], nil
}

// Servers lists the user's servers that matter to a tree's tests, and says what would become of each.
func Servers(ctx context.Context, ws *workspace.Workspace, tree workspace.Tree, o Options, sandboxed bool) ([]Server, error) {
	ready := Ready{Tree: tree, Site: process.Command{Dir: ws.Root, Env: process.Environ()}}
	if sandboxed {
		ready.Site.Sandbox = &process.Sandbox{}
	}
	err := New(ws, nil, o).preparePorts(ctx, &ready)
	return ready.Servers, err
}

// Answered reports whether a program that is about to run in a sandbox, which may be nil, would
// find a port of localhost taken. What listens there was not started for the checkout, wherever it runs from.
func Answered(ctx context.Context, box *process.Sandbox, port int) bool {
	if box != nil && slices.Contains(box.HiddenPorts, port) {
		return false
	}
	return process.Answers(ctx, port)
}
