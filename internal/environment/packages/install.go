package packages

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/checkout"
	"pear/internal/process"
	"pear/internal/syntax"
	"pear/internal/workspace"
)

const installLimit = 20 * time.Minute

// install is one root of a tree, whose packages are not the user's.
type install struct {
	ws          *workspace.Workspace
	ecosystem   ecosystem
	root, start root
	digest      string
	changed     bool // since the start
	users       inventory
	places      []string

	extras, groups []string // Python's
	venv           string   // the environment that is being made

	why         string
	onlyToCheck bool               // the user's packages are as good
	agents      *checkout.Leavings // whose packages stand in if it fails; if nil, the user's do

	loose   bool // the lock file was stale before the work, so the manifests count
	failure *Failure
}

// Site is a checkout to install in.
type Site struct {
	Checkout *checkout.Checkout
	Source   checkout.Source
	// Run calls work with the way in which the project's code runs in the checkout, once
	// that holds a tree: with some of the user's logins, and none of their databases.
	Run      func(ctx context.Context, tree workspace.Tree, logins []string, work func(process.Command) error) error
	Progress func(string)
}

func (in *install) overlaps(other *install) bool {
	return slices.ContainsFunc(in.places, func(name string) bool { return slices.Contains(other.places, name) })
}

// key names the install in the cache. Compiled packages fit only the interpreter that they were installed for.
func (in *install) key(frozen bool) string {
	program := "node"
	if in.ecosystem.language == syntax.Python {
		program = in.interpreter()
	}
	program, _ = exec.LookPath(program) // Without it, the install fails.
	terms := fmt.Sprint(in.digest, in.root.manager.name, frozen, in.places, in.extras, in.groups, program, modified(program).UnixNano())
	return fmt.Sprintf("%x", sha256.Sum256([]byte(terms)))[:24]
}

func (in *install) shelf(frozen bool) (*checkout.Shelf, error) {
	return checkout.FindShelf(in.ws, in.root.dir, in.key(frozen))
}

// Fill installs what the cache lacks, and then calls fill with a source that has the tree's packages.
// An install that fails is no error: see Failures.
func (p *Plan) Fill(ctx context.Context, site Site, fill func(checkout.Source) error) error {
	if p.agentsPython {
		site.Source = site.Source.WithAgentsPython().With(agentsVenvs(site.Source.Agents)...)
	}
	// Shelves are locked in the order of their roots, so two plans never wait for each other.
	for _, in := range p.installs {
		shelf, loans, err := in.provide(ctx, p.tree, site)
		if err != nil {
			return err
		}
		if shelf == nil {
			site.Source = in.standIn(site.Source)
			continue
		}
		defer shelf.Unlock()
		site.Source = site.Source.With(loans...)
	}
	return fill(site.Source)
}

func agentsVenvs(agents *checkout.Leavings) (loans []checkout.Loan) {
	for _, name := range []string{".venv", "venv", "env", ".pixi"} {
		if name == ".pixi" || workspace.IsPackages(filepath.Join(agents.Dir, name)) {
			loans = append(loans, agents.Lend(name)...)
		}
	}
	return loans
}

// standIn gives the tests the nearest thing to packages that could not be installed.
func (in *install) standIn(source checkout.Source) checkout.Source {
	if in.agents == nil || in.onlyToCheck {
		return source
	}
	if in.ecosystem.language == syntax.Python {
		source = source.WithAgentsPython().With(agentsVenvs(in.agents)...)
	}
	return source.With(in.agents.Lend(in.places...)...)
}

// provide returns the locked shelf that holds the install, or nil if it failed.
func (in *install) provide(ctx context.Context, tree workspace.Tree, site Site) (*checkout.Shelf, []checkout.Loan, error) {
	for in.failure == nil {
		shelf, err := in.shelf(!in.loose)
		if err == nil {
			err = shelf.Lock(ctx)
		}
		if err != nil {
			return nil, nil, err
		}
		loans, err := in.stock(ctx, tree, site, shelf)
		if in.failure == nil && err == nil {
			return shelf, loans, nil
		}
		shelf.Unlock()
		if err != nil {
			return nil, nil, err
		}
		if in.failure.stale && !in.changed && !in.loose {
			in.loose, in.failure = true, nil
		}
	}
	return nil, nil, nil
}

// stock installs, unless the shelf has it all.
func (in *install) stock(ctx context.Context, tree workspace.Tree, site Site, shelf *checkout.Shelf) ([]checkout.Loan, error) {
	if loans := shelf.Loans(); loans != nil {
		return loans, nil
	}
	if names := in.root.notLocked(); len(names) > 0 && !in.loose {
		in.failure = in.staleFailure("It lacks " + strings.Join(names, ", ") + ".")
		return nil, nil
	}
	site.Progress(fmt.Sprintf("Installing packages from %s with %s, since %s", in.root.source(), in.root.manager.name, in.why))
	source := site.Source
	for _, name := range in.places {
		source = source.With(checkout.Loan{Name: name})
	}
	if err := site.Checkout.Fill(ctx, tree, source, nil); err != nil {
		return nil, err
	}
	err := site.Run(ctx, tree, in.logins(), func(c process.Command) error { return in.run(ctx, c) })
	if err != nil || in.failure != nil {
		return nil, err
	}
	if err := shelf.Put(site.Checkout, in.places); err != nil {
		return nil, err
	}
	return shelf.Loans(), nil
}

func (in *install) run(ctx context.Context, site process.Command) error {
	top := site.Dir
	site.Env = unattended(site.Env)
	isPython := in.ecosystem.language == syntax.Python && len(in.places) > 0
	if isPython {
		in.venv = filepath.Join(top, in.places[0])
		site.Env = append(site.Env, "VIRTUAL_ENV="+in.venv, "UV_PROJECT_ENVIRONMENT="+in.venv)
	}
	site.Dir, site.Timeout = filepath.Join(top, in.root.dir), installLimit
	for _, c := range in.root.manager.install(in, in.root.lock != "" && !in.loose) {
		output, ended, err := c.run(ctx, site)
		if err != nil {
			return err
		}
		if !ended.OK() && !c.optional {
			in.failure = in.diagnose(c, strings.ReplaceAll(output, top+"/", ""), ended)
			return nil
		}
	}
	if isPython { // An agent's checkout may get it, in a project that does not ignore it.
		return os.WriteFile(filepath.Join(in.venv, ".gitignore"), []byte("*\n"), 0o644)
	}
	return nil
}

// run has the shell look for the program, which goes by the command's own PATH.
func (c command) run(ctx context.Context, site process.Command) (string, process.Result, error) {
	site.Args = process.Shell("exec", c.args...)
	return process.Capture(ctx, site)
}

// unattended has the managers ask nothing, and give up soon on a registry that is out of reach.
func unattended(environ []string) []string {
	environ = slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"UV_FROZEN", "UV_LOCKED", "UV_NO_DEV", "PIP_USER", "PIP_TARGET", "PIP_PREFIX"}, name)
	})
	defaults := []string{"npm_config_fetch_retries=1", "npm_config_fetch_retry_mintimeout=1000", "npm_config_update_notifier=false", "PIP_RETRIES=2"}
	return slices.Concat(defaults, environ, []string{"CI=true", "NO_COLOR=1", "HUSKY=0", "GIT_TERMINAL_PROMPT=0", "COREPACK_ENABLE_DOWNLOAD_PROMPT=0"})
}

// Supply gives an agents' checkout the tree's packages, where the cache has them and its own do not fit.
func (c *Catalog) Supply(ctx context.Context, plan *Plan, to *checkout.Private) error {
	for _, in := range plan.installs {
		shelf, err := in.shelf(true)
		if err != nil {
			return err
		}
		if !shelf.Stocked() {
			continue
		}
		have := in.ecosystem.locate(ctx, to.Dir, to.Environ(), in.root.dir)
		f := c.fitOf(in, have)
		fits := have.present && !have.rooted && f.differs == "" && f.lacks == ""
		if fits || to.HasBorrowed(shelf) {
			continue
		}
		if err := shelf.Lock(ctx); err != nil {
			return err
		}
		err = to.Borrow(ctx, shelf.Loans())
		shelf.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}
