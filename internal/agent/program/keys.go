package program

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/text"
)

// Keys names the variables that an agent's commands must not get: those that
// Pear keeps from tests, and the program's own, which its settings may supply.
func Keys(own ...string) []string {
	names, forTests := slices.Clone(own), process.Environ()
	for _, variable := range process.AgentEnviron() {
		if !slices.Contains(forTests, variable) {
			name, _, _ := strings.Cut(variable, "=")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !variableName.MatchString(name) })
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Unset returns a line of shell that removes the variables that Keys names.
func Unset(own ...string) string { return "unset " + strings.Join(Keys(own...), " ") + "\n" }

// ProjectAddresses says where a project's files can give a program another server for its model.
type ProjectAddresses struct {
	Program   string
	Providers []agent.Provider
	Files     []string       // from the project's top
	Setting   *regexp.Regexp // its group is an address
}

// Check holds those addresses to the rule for a repository's base_url. A file
// that git does not track is the user's own.
func (p ProjectAddresses) Check(ctx context.Context, c config.Agent, req agent.Request) error {
	for _, tree := range req.Project.Trees {
		for _, file := range p.Files {
			untrusted := p.untrustedIn(c, filepath.Join(tree, file))
			if untrusted != nil && tracked(ctx, tree, file) {
				untrusted.File = file
				return agent.Fail(agent.Unusable, "%s", untrusted.Why(p.Program)).WithHint(untrusted.Hint())
			}
		}
	}
	return nil
}

func (p ProjectAddresses) untrustedIn(c config.Agent, path string) *agent.Untrusted {
	data, _ := text.ReadFile(path) // What Pear cannot read, the program cannot either.
	for _, match := range p.Setting.FindAllStringSubmatch(data, -1) {
		allows := func(provider agent.Provider) bool { return provider.Check(c, match[1]) == nil }
		if !slices.ContainsFunc(p.Providers, allows) {
			return &agent.Untrusted{Address: match[1]}
		}
	}
	return nil
}

// tracked is also true if git does not say.
func tracked(ctx context.Context, tree, file string) bool {
	top, _, _ := strings.Cut(file, "/") // The folder may be a link or a submodule.
	listed, result, err := process.Capture(ctx, process.Command{Args: []string{"git", "ls-files", "--", top}, Dir: tree})
	if err != nil || !result.OK() {
		return true
	}
	names := strings.Split(listed, "\n")
	return slices.Contains(names, file) || slices.Contains(names, top)
}
