package packages

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Catalog says which packages each tree of a project needs. It is safe for concurrent use.
type Catalog struct {
	ws    *workspace.Workspace
	blobs sync.Map // the manifests that were read
	venvs sync.Map // the user's, by root, if they are outside the project: only Poetry knows, and is slow to ask
	fits  sync.Map // a comparison, by the root's digest and the inventory
}

// NewCatalog returns a catalog. It does no work until it is asked something.
func NewCatalog(ws *workspace.Workspace) *Catalog { return &Catalog{ws: ws} }

// Request describes a tree.
type Request struct {
	Tree   workspace.Tree
	Files  []workspace.File
	Suites []config.Suite
	// Start is the tree before the work, which is to blame for nothing that was so there.
	Start  workspace.Tree
	Source checkout.Source // the user's tree
}

// Plan says how a tree gets its packages. Most often it is empty, and the user's serve.
type Plan struct {
	// Undeclared are modules that the user or the agents have, and that the tree's tests do not get.
	Undeclared []string

	tree       workspace.Tree
	installs   []*install
	generators []generator
	// agentsPython says that a manager which Pear does not know looks after the Python packages, so that the agents' serve.
	agentsPython bool
}

// planner holds what the decisions about one tree share.
type planner struct {
	*Catalog
	Request
	changes           []workspace.Change // since the start
	tree, start, disk view
	agents            checkout.Leavings // empty outside a run
}

func (c *Catalog) newPlanner(ctx context.Context, request Request) (_ *planner, err error) {
	p := &planner{Catalog: c, Request: request}
	if p.changes, err = c.ws.Changes(ctx, request.Start, request.Tree); err != nil {
		return nil, err
	}
	p.tree = c.treeView(ctx, request.Tree, request.Files)
	p.start = c.treeView(ctx, request.Start, before(request.Files, p.changes))
	p.disk = c.diskView(request.Files)
	if request.Source.Agents != nil {
		p.agents = *request.Source.Agents
	}
	return p, nil
}

// Plan decides where a tree's packages come from. It only reads.
func (c *Catalog) Plan(ctx context.Context, request Request) (*Plan, error) {
	p, err := c.newPlanner(ctx, request)
	if err != nil {
		return nil, err
	}
	plan := &Plan{tree: request.Tree, Undeclared: p.agents.PackageNames()}
	plan.agentsPython = request.Source.Agents != nil && p.hasOtherPythonManager()
	for _, e := range ecosystems() {
		if e.language == syntax.Python && plan.agentsPython {
			continue
		}
		if err := p.planRoots(ctx, e, plan); err != nil {
			return nil, err
		}
	}
	plan.generators = p.generators(plan)
	return plan, ctx.Err()
}

func (p *planner) hasOtherPythonManager() bool {
	return slices.ContainsFunc([]string{"Pipfile", "environment.yml", "environment.yaml", "pixi.toml"}, func(name string) bool {
		return p.tree.has(".", name) && !p.tree.has(".", "uv.lock") && !p.tree.has(".", "poetry.lock")
	})
}

// roots lists the folders to consider, and those of them that suites need.
func (p *planner) roots(e ecosystem) (dirs, ofSuites []string) {
	folders := slices.Clone(p.Source.Ignored)
	for _, name := range p.agents.Packages {
		if dir, _, found := strings.Cut(name, e.folder); found {
			venv, _, _ := strings.Cut(dir+e.folder, "/lib/python")
			folders = append(folders, venv)
		}
	}
	slices.Sort(folders)
	dirs, ofSuites = e.find(p.tree, p.Suites, slices.Compact(folders))
	slices.Sort(dirs)
	return slices.Compact(dirs), ofSuites
}

func (p *planner) planRoots(ctx context.Context, e ecosystem, plan *Plan) error {
	dirs, ofSuites := p.roots(e)
	for _, dir := range dirs {
		in := p.survey(ctx, e, dir)
		plan.Undeclared = slices.DeleteFunc(plan.Undeclared, in.root.declares)
		s, err := p.situationOf(ctx, in, slices.Contains(ofSuites, dir))
		if err != nil {
			return err
		}
		plan.Undeclared = append(plan.Undeclared, s.undeclared...)
		if in.why = s.reason(); in.why == "" {
			continue
		}
		in.onlyToCheck = s.usersServe()
		if s.changed || s.agentInstalled {
			in.agents = p.Source.Agents
		}
		if slices.ContainsFunc(plan.installs, in.overlaps) { // Several roots share the user's environment.
			in.places = e.places(in.root, inventory{})
		}
		if !slices.ContainsFunc(plan.installs, in.overlaps) {
			plan.installs = append(plan.installs, in)
		}
	}
	return nil
}

// survey works out how a root would be installed.
func (p *planner) survey(ctx context.Context, e ecosystem, dir string) *install {
	in := &install{ws: p.ws, ecosystem: e, users: p.locateUsers(ctx, e, dir)}
	in.root = e.load(p.tree, dir, in.users)
	in.start = in.root
	if len(p.changes) > 0 {
		in.start = e.load(p.start, dir, in.users)
	}
	in.digest = in.root.digest()
	in.changed = in.digest != in.start.digest()
	in.places = slices.DeleteFunc(e.places(in.root, in.users), func(name string) bool {
		return p.tree.has(".", name) || len(p.tree.under(name)) > 0
	})
	if options := in.root.python; len(options.extras)+len(options.groups) > 0 {
		var users map[string]installed
		if in.users.present {
			users = e.list(in.users, in.root)
		}
		in.extras, in.groups = choose(options.extras, users), choose(options.groups, users)
	}
	return in
}

func (p *planner) locateUsers(ctx context.Context, e ecosystem, dir string) inventory {
	environ := p.Source.Env
	if venv, known := p.venvs.Load(dir); known {
		environ = append(slices.Clip(environ), "VIRTUAL_ENV="+venv.(string))
	}
	have := e.locate(ctx, p.ws.Root, environ, dir)
	if e.language == syntax.Python && p.tree.has(dir, "poetry.lock") {
		p.venvs.Store(dir, cmp.Or(have.venv, os.DevNull))
	}
	return have
}

// fitOf compares a root with the packages in a copy of the project.
func (c *Catalog) fitOf(in *install, have inventory) fit {
	if !have.present {
		return fit{}
	}
	key := fmt.Sprint(in.root.dir, in.digest, have)
	if known, found := c.fits.Load(key); found {
		return known.(fit)
	}
	f := compare(in.root, in.ecosystem.list(have, in.root))
	c.fits.Store(key, f)
	return f
}

func (p *planner) situationOf(ctx context.Context, in *install, ofSuite bool) (s situation, err error) {
	s = situation{changed: in.changed, usersHave: in.users.present, rooted: in.users.rooted, empty: in.root.empty(), locked: in.root.lock != ""}
	s.agentInstalled = slices.ContainsFunc(p.agents.Packages, func(name string) bool {
		return strings.Contains(name, in.ecosystem.folder) && (in.ecosystem.language == syntax.Python || within(in.root.dir, name))
	})
	s.tested = ofSuite && (s.usersHave || p.hasSuiteIn(in.ecosystem.language))
	if !s.tested && !s.agentInstalled && !s.changed {
		return s, nil
	}
	s.otherManifests = in.digest != in.ecosystem.load(p.disk, in.root.dir, in.users).digest()
	for name := range maps.Keys(in.root.inputs) {
		s.newer = s.newer || modified(p.ws.Abs(name)).After(in.users.changed)
	}
	s.fit = p.fitOf(in, in.users)
	if shelf, err := in.shelf(true); err == nil {
		s.shelved = shelf.Stocked()
	}
	if in.users.marker != "" || s.locked { // Otherwise no manager has put them there.
		s.undeclared, err = p.newlyImported(ctx, in.ecosystem, s.extra)
	}
	return s, err
}

func (p *planner) hasSuiteIn(language syntax.Language) bool {
	return slices.ContainsFunc(p.Suites, func(suite config.Suite) bool { return testrun.Language(suite) == language })
}

// newlyImported returns those of some modules that the changed files import, and that nothing imported at the start.
func (p *planner) newlyImported(ctx context.Context, e ecosystem, modules []string) (imported []string, err error) {
	var code strings.Builder
	for _, change := range p.changes {
		if len(modules) > 0 && change.New.Regular() && syntax.LanguageOf(change.Path).Family() == e.language {
			code.WriteString(p.tree.read(".", change.Path) + "\n")
		}
	}
	for _, module := range modules {
		pattern := e.importOf(module)
		if !strings.Contains(code.String(), module) || !regexp.MustCompile("(?m)"+pattern).MatchString(code.String()) {
			continue
		}
		earlier, err := p.ws.Grep(ctx, p.Start, pattern, ".")
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(earlier, func(file string) bool { return path.Ext(file) != ".md" }) {
			imported = append(imported, module)
		}
	}
	return imported, nil
}

// Installs reports whether any of the tree's packages are not the user's.
func (p *Plan) Installs() bool { return len(p.installs) > 0 }

// ID is the same for two plans that give a tree the same packages and generated code.
func (p *Plan) ID() string {
	if p == nil || len(p.installs)+len(p.generators) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, in := range p.installs {
		fmt.Fprintln(sum, in.key(true), in.failure != nil)
	}
	fmt.Fprintln(sum, p.generators)
	return fmt.Sprintf("%x", sum.Sum(nil))
}
