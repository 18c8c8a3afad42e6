package packages

import (
	"context"
	_ "embed"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

func python() ecosystem {
	return ecosystem{
		language: syntax.Python, folder: "site-packages/",
		find: findPythonRoots, load: loadPythonRoot, locate: locateVenv, list: listVenv, places: pythonPlaces,
		importOf: func(module string) string {
			return `(^|[^[:alnum:]_.])(import|from) +` + regexp.QuoteMeta(module) + `($|[^[:alnum:]_])`
		},
	}
}

const lockedPackage = `(?m)^\[\[package\]\]\nname = "([^"]+)"\n(?:version = "([^"]+)")?`

func uv() manager {
	return manager{
		name: "uv", locks: []string{"uv.lock"}, relock: "uv lock",
		pins: pinsBy(lockedPackage, canonical), install: installWithUV,
		stale: regexp.MustCompile(`lockfile .*needs to be updated|Failed to parse .uv\.lock`),
	}
}

func poetry() manager {
	return manager{
		name: "poetry", locks: []string{"poetry.lock"}, relock: "poetry lock",
		pins: pinsBy(lockedPackage, canonical), install: installWithPoetry,
		stale: regexp.MustCompile(`changed significantly since poetry\.lock|poetry\.lock is not (consistent|up to date)`),
	}
}

func pip() manager { return manager{name: "pip", relock: "pip-compile", install: installWithPip} }

// interpreter is the user's Python, from which a new environment is made.
func (in *install) interpreter() string {
	if in.users.venv == "" {
		return "python3"
	}
	return filepath.Join(in.users.venv, "bin", "python")
}

// makeVenv makes an environment that sees the system's packages if the user's does.
func (in *install) makeVenv(flags ...string) command {
	settings, _ := os.ReadFile(filepath.Join(in.users.venv, "pyvenv.cfg")) // Without it, it sees none.
	seesSystem := strings.Contains(string(settings), "include-system-site-packages = true")
	if seesSystem || !in.users.present && in.root.manager.name == "pip" {
		flags = append(flags, "--system-site-packages")
	}
	return command{args: slices.Concat([]string{in.interpreter(), "-m", "venv"}, flags, []string{in.venv})}
}

func installWithUV(in *install, frozen bool) []command {
	sync := words("uv sync --all-packages")
	if frozen {
		sync.args = append(sync.args, "--locked")
	}
	for _, extra := range in.extras {
		sync.args = append(sync.args, "--extra="+extra)
	}
	for _, group := range in.groups {
		sync.args = append(sync.args, "--group="+group)
	}
	if !in.users.present {
		return []command{sync, in.carryTools()}
	}
	// If this Python does not suit the project, uv replaces the environment.
	return []command{in.makeVenv("--without-pip").ifPossible(), sync, in.carryTools()}
}

func installWithPoetry(in *install, frozen bool) []command {
	commands := []command{in.makeVenv("--without-pip")}
	if !frozen {
		commands = append(commands, words("poetry lock --no-interaction"))
	}
	dependencies := words("poetry install --no-interaction --no-root")
	for _, extra := range in.extras {
		dependencies.args = append(dependencies.args, "--extras="+extra)
	}
	for _, group := range in.groups {
		dependencies.args = append(dependencies.args, "--with="+group)
	}
	// Many applications are no package, and do not say so.
	return append(commands, dependencies, words("poetry install --no-interaction --only-root").ifPossible(), in.carryTools())
}

func installWithPip(in *install, _ bool) []command {
	pip := func(args ...string) command {
		return command{args: append([]string{filepath.Join(in.venv, "bin", "python"), "-m", "pip", "install", "--no-input", "--disable-pip-version-check"}, args...)}
	}
	options := in.root.python
	commands := []command{in.makeVenv()}
	var files []string
	for _, file := range options.requirementFiles {
		files = append(files, "--requirement="+file)
	}
	if len(files) > 0 {
		commands = append(commands, pip(files...))
	}
	// By name, since that needs no build, and an application need not be one that builds.
	wanted := slices.Clone(options.dependencies)
	for _, extra := range in.extras {
		wanted = append(wanted, options.extras[extra]...)
	}
	for _, group := range in.groups {
		wanted = append(wanted, options.groups[group]...)
	}
	if len(wanted) > 0 {
		commands = append(commands, pip(append([]string{"--"}, wanted...)...))
	}
	if in.root.opaque {
		commands = append(commands, pip("--editable=.[dev,test,tests,testing]"))
	} else if options.builds {
		commands = append(commands, pip("--no-deps", "--editable=.").ifPossible())
	}
	return append(commands, in.carryTools())
}

// tools matches what people install beside a project's dependencies, to test and check it with.
const tools = `^(pytest(-.+)?|coverage|hypothesis|ruff|mypy|pyright|pylint|flake8(-.+)?|black|isort|bandit|tox|nox|pre-commit|types-.+)$`

var toolName = regexp.MustCompile(tools)

func isTool(name string) bool {
	return toolName.MatchString(name) || slices.Contains([]string{"pip", "setuptools", "wheel"}, name)
}

//go:embed carry.py
var carryScript string

func (in *install) carryTools() command {
	args := append([]string{in.interpreter(), "-B", "-c", carryScript, in.venv, tools}, in.root.own...)
	return command{args: args, optional: true}
}

// findPythonRoots takes for each suite the nearest folder with dependencies. A docs/requirements.txt is nobody's.
func findPythonRoots(v view, suites []config.Suite, installed []string) (dirs, ofSuites []string) {
	for _, suite := range suites {
		if language := testrun.Language(suite); language != syntax.Python && language != "" {
			continue
		}
		near := upward(suite.Dir)
		for _, name := range []string{"backend", "server", "api", "app", "src"} {
			near = append(near, path.Join(suite.Dir, name))
		}
		if i := slices.IndexFunc(near, func(dir string) bool { return isPythonRoot(v, dir) }); i >= 0 {
			ofSuites = append(ofSuites, uvWorkspaceOf(v, near[i]))
		}
	}
	for _, name := range installed {
		dir := path.Dir(path.Clean(name))
		if slices.Contains([]string{".venv", "venv", "env"}, path.Base(name)) && isPythonRoot(v, dir) {
			dirs = append(dirs, uvWorkspaceOf(v, dir))
		}
	}
	return append(dirs, ofSuites...), ofSuites
}

func locateVenv(ctx context.Context, top string, environ []string, dir string) inventory {
	have := inventory{top: top, marker: "pyvenv.cfg"}
	have.venv = testrun.VirtualEnvironment(ctx, testrun.Job{Root: top, Suite: config.Suite{Dir: dir}, Env: environ})
	if have.present = have.venv != "" && exists(have.venv, "pyvenv.cfg"); !have.present {
		return inventory{top: top}
	}
	have.changed = modified(sitePackages(have.venv))
	return have
}

func sitePackages(venv string) string {
	versions, _ := os.ReadDir(filepath.Join(venv, "lib")) // Without it there are none.
	for _, version := range versions {
		if dir := filepath.Join(venv, "lib", version.Name(), "site-packages"); exists(dir) {
			return dir
		}
	}
	return venv
}

func listVenv(have inventory, _ root) map[string]installed {
	site := sitePackages(have.venv)
	entries, _ := os.ReadDir(site) // Without it there are none.
	packages := map[string]installed{}
	for _, entry := range entries {
		stem, isRecord := strings.CutSuffix(entry.Name(), ".dist-info")
		name, version, _ := strings.Cut(stem, "-")
		if !isRecord {
			continue
		}
		record := filepath.Join(site, entry.Name())
		if origin, _ := os.ReadFile(filepath.Join(record, "direct_url.json")); strings.Contains(string(origin), `"dir_info"`) {
			version = ""
		}
		packages[canonical(name)] = installed{name: canonical(name), version: version, details: func() ([]string, []string) { return readRecord(record) }}
	}
	return packages
}

var (
	requiresDist = regexp.MustCompile(`(?m)^Requires-Dist: *([\w.-]+)(.*)`)
	topModule    = regexp.MustCompile(`(?m)^([A-Za-z]\w*)(?:/[^,]*)?\.py,`)
)

func readRecord(dir string) (requires, modules []string) {
	metadata, _ := os.ReadFile(filepath.Join(dir, "METADATA")) // Without it, it needs nothing.
	headers, _, _ := strings.Cut(string(metadata), "\n\n")
	for _, match := range requiresDist.FindAllStringSubmatch(headers, -1) {
		if !strings.Contains(match[2], "extra") {
			requires = append(requires, canonical(match[1]))
		}
	}
	files, _ := os.ReadFile(filepath.Join(dir, "RECORD")) // Without it, it gives nothing.
	for line := range strings.Lines(string(files)) {
		if len(modules) > 0 && strings.HasPrefix(line, modules[len(modules)-1]+"/") {
			continue
		}
		if match := topModule.FindStringSubmatch(line); match != nil {
			modules = append(modules, match[1])
		}
	}
	return requires, modules
}

// pythonPlaces is where the user has the environment, if that is in the project, so that their scripts find it.
func pythonPlaces(r root, users inventory) []string {
	if name, inside := strings.CutPrefix(users.venv, users.top+"/"); inside {
		return []string{name}
	}
	return []string{path.Join(r.dir, ".venv")}
}
