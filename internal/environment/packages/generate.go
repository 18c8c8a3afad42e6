package packages

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/process"
)

const generateLimit = 10 * time.Minute

// generator is a command of the project's that writes code which git ignores.
type generator struct {
	dir  string
	line string
}

// generators lists the commands that make a tree's generated code, where the user's copy of that may be out of date.
func (p *planner) generators(plan *Plan) (generators []generator) {
	add := func(more ...generator) {
		for _, g := range more {
			if !slices.Contains(generators, g) {
				generators = append(generators, g)
			}
		}
	}
	add(p.prismaGenerators(plan)...)
	for _, output := range p.agents.Code {
		for _, dir := range upward(output)[1:] {
			found := slices.Concat(p.scriptsFor(dir, path.Clean(output)), p.targetsIn(dir))
			if add(found...); len(found) > 0 {
				break
			}
		}
	}
	return generators
}

// prismaGenerators sees to the one generator that writes among the packages, where no agent's work is looked for.
func (p *planner) prismaGenerators(plan *Plan) (generators []generator) {
	for _, file := range p.tree.files {
		if !strings.HasSuffix(file.Path, ".prisma") {
			continue
		}
		schema := p.tree.read(".", file.Path)
		same := schema == p.start.read(".", file.Path) && schema == p.disk.read(".", file.Path)
		dirs := upward(file.Path)
		i := slices.IndexFunc(dirs, func(dir string) bool { return p.tree.has(dir, "package.json") })
		if i < 0 || same && !plan.Installs() || !strings.Contains(p.tree.read(dirs[i], "package.json"), "prisma") {
			continue
		}
		line := "prisma generate"
		gjson.Get(p.tree.read(dirs[i], "package.json"), "scripts").ForEach(func(_, script gjson.Result) bool {
			if own := prismaCommand.FindString(script.Str); own != "" {
				line = strings.TrimSpace(own)
			}
			return true
		})
		generators = append(generators, generator{dirs[i], line})
	}
	return generators
}

var prismaCommand = regexp.MustCompile(`prisma generate( +--(schema|config)[ =][\w./-]+)*`)

// scriptsFor lists the scripts of a package that may write an output. A build counts only if the package is imported from there.
func (p *planner) scriptsFor(dir, output string) (generators []generator) {
	manifest := gjson.Parse(p.tree.read(dir, "package.json"))
	names := []string{"postinstall", "prepare", "generate", "codegen", "gen"}
	entries := manifest.Get("[main,module,exports,bin]").Raw
	if strings.Contains(entries, strings.TrimPrefix(output, dir+"/")+"/") {
		names = append(names, "build")
	}
	for _, name := range names {
		script := manifest.Get("scripts").Get(name).Str
		if script != "" && !notGenerating.MatchString(script) {
			generators = append(generators, generator{dir, runnerOfScripts(p.tree, dir) + " run " + name})
		}
	}
	return generators
}

// notGenerating matches the scripts with those names that set up git hooks or build a web site.
var notGenerating = regexp.MustCompile(`^(husky|lefthook|simple-git-hooks|nuxt generate|nuxi generate)[^&;]*$`)

// runnerOfScripts is npm, which comes with Node.js and runs any script, unless the project cannot do with that.
func runnerOfScripts(v view, dir string) string {
	top := workspaceOf(v, dir)
	if name := nodeManagerOf(v, top, "").name; name == "bun" || name == "yarn" && v.has(top, ".yarnrc.yml") {
		return name
	}
	return "npm"
}

var generateTarget = regexp.MustCompile(`(?m)^(generate|codegen|gen|proto|protos) *:`)

func (p *planner) targetsIn(dir string) (generators []generator) {
	for _, match := range generateTarget.FindAllStringSubmatch(p.tree.read(dir, "Makefile"), -1) {
		generators = append(generators, generator{dir, "make " + match[1]})
	}
	return generators
}

// Generate runs the project's generators in a filled checkout, and keeps what they write to ignored files.
// It returns what those that failed have printed. The tests then show whether that matters.
func (p *Plan) Generate(ctx context.Context, site Site) (failures []Failure, err error) {
	if len(p.generators) == 0 {
		return nil, nil
	}
	err = site.Run(ctx, p.tree, nil, func(c process.Command) error {
		for _, g := range p.generators {
			site.Progress("Running " + g.line)
			failure, err := g.run(ctx, c, generateLimit)
			if err != nil {
				return err
			}
			if failure != nil {
				failures = append(failures, *failure)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return failures, site.Checkout.KeepOnlyIgnored(ctx)
}

func (g generator) run(ctx context.Context, c process.Command, limit time.Duration) (*Failure, error) {
	top := c.Dir
	var search []string
	for _, dir := range upward(g.dir) {
		search = append(search, filepath.Join(top, dir, "node_modules", ".bin"))
	}
	search = append(search, process.Getenv(c.Env, "PATH"))
	c.Env = append(unattended(c.Env), "PATH="+strings.Join(search, string(filepath.ListSeparator)))
	c.Dir, c.Timeout = filepath.Join(top, g.dir), limit
	output, ended, err := words(g.line).run(ctx, c)
	if err != nil || ended.OK() {
		return nil, err
	}
	return &Failure{
		Path: g.dir, Message: "`" + g.line + "` " + ended.Ending(limit) + ", so the generated code may be out of date",
		Detail: strings.ReplaceAll(output, top+"/", ""), Fix: "Mend what it reports.",
	}, nil
}
