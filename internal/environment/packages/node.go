package packages

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"pear/internal/config"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

func node() ecosystem {
	return ecosystem{
		language: syntax.JavaScript, folder: "node_modules/",
		find: findNodeRoots, load: loadNodeRoot, locate: locateNodeModules, list: listNodeModules, places: nodePlaces,
		importOf: func(module string) string {
			return `(require|import|from)[ (]*["']` + regexp.QuoteMeta(module) + `["'/]`
		},
	}
}

// nodeManagers is in the order in which their lock files count. The last is for a project that shows no choice.
func nodeManagers() []manager {
	const name = `(@?[^\s@"'/]+(?:/[^\s@"'/]+)?)`
	asIs := func(name string) string { return name }
	return []manager{
		{
			name: "pnpm", locks: []string{"pnpm-lock.yaml"}, marker: "node_modules/.modules.yaml", relock: "pnpm install",
			pins:    pinsBy(`(?m)^  '?/?`+name+`@([^\s'(]+?)['(:]`, asIs),
			install: either("pnpm install --prod=false --frozen-lockfile --prefer-offline", "pnpm install --prod=false --no-frozen-lockfile"),
			stale:   regexp.MustCompile(`ERR_PNPM_(OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH|LOCKFILE_MISSING_DEPENDENCY|BROKEN_LOCKFILE)`),
		},
		{
			name: "yarn", locks: []string{"yarn.lock"}, marker: "node_modules/.yarn-integrity", relock: "yarn install",
			pins:    pinsBy(`(?m)^"?`+name+`@.*:\n  version:? "?([^"\n]+)`, asIs),
			install: installWithYarn,
			stale:   regexp.MustCompile(`lockfile needs to be updated|YN0028`),
		},
		{
			name: "bun", locks: []string{"bun.lock", "bun.lockb"}, relock: "bun install",
			pins:    pinsBy(`(?m)^    "[^"]+": \["`+name+`@([^"]+)"`, asIs),
			install: either("bun install --frozen-lockfile", "bun install"),
			stale:   regexp.MustCompile(`lockfile had changes, but lockfile is frozen`),
		},
		{
			name: "npm", locks: []string{"npm-shrinkwrap.json", "package-lock.json"}, marker: "node_modules/.package-lock.json", relock: "npm install",
			pins:    npmPins,
			install: either("npm ci --include=dev --no-audit --no-fund --prefer-offline", "npm install --include=dev --no-audit --no-fund"),
			stale:   regexp.MustCompile(`are in sync|can only install with an existing package-lock`),
		},
	}
}

func either(frozenLine, looseLine string) func(*install, bool) []command {
	return func(_ *install, frozen bool) []command {
		if frozen {
			return []command{words(frozenLine)}
		}
		return []command{words(looseLine)}
	}
}

func installWithYarn(in *install, frozen bool) []command {
	_, modernSettings := in.root.inputs[path.Join(in.root.dir, ".yarnrc.yml")]
	if modernSettings || strings.Contains(in.root.locked, "\n__metadata:") {
		return either("yarn install --immutable", "yarn install --no-immutable")(in, frozen)
	}
	const classic = "yarn install --production=false --non-interactive"
	return either(classic+" --frozen-lockfile --prefer-offline", classic)(in, frozen)
}

func npmPins(lock string) versions {
	pins := versions{}
	gjson.Get(lock, "packages").ForEach(func(place, entry gjson.Result) bool {
		if i := strings.LastIndex(place.Str, "node_modules/"); i >= 0 {
			name := entry.Get("name").Str
			if name == "" {
				name = place.Str[i+len("node_modules/"):]
			}
			pins.add(name, entry.Get("version").Str)
		}
		return true
	})
	if len(pins) == 0 { // The first format.
		gjson.Get(lock, "dependencies").ForEach(func(name, entry gjson.Result) bool {
			pins.add(name.Str, entry.Get("version").Str)
			return true
		})
	}
	return pins
}

func findNodeRoots(v view, suites []config.Suite, installed []string) (dirs, ofSuites []string) {
	for _, suite := range suites {
		if language := testrun.Language(suite); language != syntax.JavaScript && language != "" {
			continue
		}
		for _, dir := range upward(suite.Dir) {
			if v.has(dir, "package.json") {
				ofSuites = append(ofSuites, workspaceOf(v, dir))
			}
		}
	}
	for _, name := range installed {
		dir := path.Dir(path.Clean(name))
		isPackages := path.Base(name) == "node_modules" || path.Base(name) == ".pnp.cjs"
		if isPackages && v.has(dir, "package.json") {
			dirs = append(dirs, workspaceOf(v, dir))
		}
	}
	return append(dirs, ofSuites...), ofSuites
}

// workspaceOf returns the folder in which a package is installed.
func workspaceOf(v view, dir string) string {
	for _, m := range nodeManagers() {
		if slices.ContainsFunc(m.locks, func(lock string) bool { return v.has(dir, lock) }) {
			return dir
		}
	}
	for _, above := range upward(dir)[1:] {
		if takesIn(workspacePatterns(v, above), strings.TrimPrefix(dir, above+"/")) {
			return above
		}
	}
	return dir
}

func workspacePatterns(v view, dir string) []string {
	var pnpm struct{ Packages []string }
	_ = yaml.Unmarshal([]byte(v.read(dir, "pnpm-workspace.yaml")), &pnpm) // The install reports what is wrong with it.
	patterns := pnpm.Packages
	listed := gjson.Get(v.read(dir, "package.json"), "workspaces")
	if listed.IsObject() {
		listed = listed.Get("packages")
	}
	for _, pattern := range listed.Array() {
		patterns = append(patterns, pattern.Str)
	}
	return patterns
}

func loadNodeRoot(v view, dir string, users inventory) root {
	r := newRoot(dir)
	r.manager = nodeManagerOf(v, dir, users.marker)
	r.takeLock(v)
	r.members = v.members(dir, "package.json", workspacePatterns(v, dir))
	for _, member := range append([]string{dir}, r.members...) {
		r.readPackageJSON(v, member)
	}
	for _, name := range []string{".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "pnpm-workspace.yaml"} {
		r.inputText(v, name)
	}
	for _, file := range slices.Concat(v.under(path.Join(dir, "patches")), v.under(path.Join(dir, ".yarn/patches"))) {
		r.inputArchive(v, file.Path)
	}
	return r
}

// nodeManagerOf goes by the lock file. Where there are several or none, the manifest or the user's packages decide.
func nodeManagerOf(v view, dir, marker string) manager {
	all := nodeManagers()
	choices := slices.DeleteFunc(slices.Clone(all), func(m manager) bool {
		return !slices.ContainsFunc(m.locks, func(lock string) bool { return v.has(dir, lock) })
	})
	fallback := all[len(all)-1]
	if len(choices) > 0 {
		fallback = choices[0]
	} else if choices = all; v.has(dir, "pnpm-workspace.yaml") {
		fallback = all[0]
	}
	named, _, _ := strings.Cut(gjson.Get(v.read(dir, "package.json"), "packageManager").Str, "@")
	if i := slices.IndexFunc(all, func(m manager) bool { return m.name == named }); i >= 0 {
		return all[i]
	}
	if i := slices.IndexFunc(choices, func(m manager) bool { return marker != "" && m.marker == marker }); i >= 0 {
		return choices[i]
	}
	return fallback
}

var exactNodeVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.]+)?$`)

func (r *root) readPackageJSON(v view, dir string) {
	var manifest map[string]any
	_ = json.Unmarshal([]byte(v.read(dir, "package.json")), &manifest) // The runner reports what is wrong with it.
	file, _ := filepath.Rel(r.dir, path.Join(dir, "package.json"))     // Both are relative.
	decisive := []string{
		"dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions",
		"workspaces", "pnpm", "trustedDependencies", "patchedDependencies", "catalog", "catalogs",
	}
	if dir != r.dir {
		decisive = append(decisive, "name", "bin")
	}
	for _, key := range decisive {
		r.input(file, manifest[key])
	}
	if name, named := manifest["name"].(string); named {
		r.own = append(r.own, name)
	}
	for _, key := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
		listed, _ := manifest[key].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			spec, _ := listed[name].(string)
			r.declared = append(r.declared, dependency{
				name: name, spec: spec, exact: exactNodeVersion.FindString(spec),
				optional: key == "optionalDependencies",
				unlocked: key == "optionalDependencies" || strings.HasPrefix(spec, "workspace:") || strings.HasPrefix(spec, "link:"),
			})
			r.inputArchive(v, path.Join(dir, strings.TrimPrefix(spec, "file:")))
		}
	}
}

func locateNodeModules(_ context.Context, top string, _ []string, dir string) inventory {
	have := inventory{top: top}
	for _, name := range []string{"node_modules", "node_modules/.yarn-state.yml", ".pnp.cjs"} {
		have.changed = latest(have.changed, modified(top, dir, name))
	}
	have.present = !have.changed.IsZero()
	// Yarn's Plug'n'Play finds the cache in the home folder by a relative path.
	loader, _ := os.ReadFile(filepath.Join(top, dir, ".pnp.cjs")) // Most projects have none.
	have.rooted = bytes.Contains(loader, []byte(`"packageLocation": "../`))
	for _, m := range nodeManagers() {
		if m.marker != "" && exists(top, dir, m.marker) {
			have.marker, have.changed = m.marker, latest(have.changed, modified(top, dir, m.marker))
		}
	}
	return have
}

// listNodeModules reads the packages that a root's own code can import, and those that pnpm keeps from it.
func listNodeModules(have inventory, r root) map[string]installed {
	if exists(have.top, r.dir, ".pnp.cjs") {
		return nil
	}
	packages := map[string]installed{}
	for _, dir := range slices.Concat([]string{path.Join(r.dir, "node_modules/.pnpm")}, r.members, []string{r.dir}) {
		folder := filepath.Join(have.top, dir, "node_modules")
		for _, name := range packagesIn(folder) {
			packages[name] = readNodeModule(filepath.Join(folder, name), name)
		}
	}
	return packages
}

func packagesIn(folder string) (names []string) {
	entries, _ := os.ReadDir(folder) // Without it there are none.
	for _, entry := range entries {
		switch name := entry.Name(); name[0] {
		case '.':
		case '@':
			for _, scoped := range packagesIn(filepath.Join(folder, name)) {
				names = append(names, name+"/"+scoped)
			}
		default:
			names = append(names, name)
		}
	}
	return names
}

func readNodeModule(dir, name string) installed {
	manifest, _ := os.ReadFile(filepath.Join(dir, "package.json")) // Without it, it has no version.
	fields := gjson.GetManyBytes(manifest, "name", "version", "dependencies", "peerDependencies", "optionalDependencies")
	p := installed{name: fields[0].Str, version: fields[1].Str}
	if target, err := os.Readlink(dir); err == nil && !strings.Contains(target, "node_modules/") {
		p.version = ""
	}
	p.details = func() (requires, modules []string) {
		for _, listed := range fields[2:] {
			requires = slices.AppendSeq(requires, maps.Keys(listed.Map()))
		}
		return requires, []string{name}
	}
	return p
}

func nodePlaces(r root, _ inventory) (places []string) {
	for _, dir := range append([]string{r.dir}, r.members...) {
		places = append(places, path.Join(dir, "node_modules"))
	}
	if r.manager.name != "yarn" {
		return places
	}
	for _, name := range []string{".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json", ".yarn/cache", ".yarn/unplugged", ".yarn/install-state.gz"} {
		places = append(places, path.Join(r.dir, name))
	}
	return places
}
