package config

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pear/internal/fault"
	"pear/internal/text"
)

// maxKeys bounds a file, as the time to decode it grows with the square of its keys.
const maxKeys = 10_000

// Load returns the settings for the project at root.
func Load(root string) (Config, error) {
	project, err := readOptional(filepath.Join(root, Path))
	if err != nil {
		return Config{}, err
	}
	return Parse(project)
}

// Parse layers the user's file, the given project file and the PEAR_*
// variables over the defaults, in that order.
func Parse(project string) (Config, error) {
	c := Default()
	if path := UserPath(); path != "" {
		user, err := readOptional(path)
		if err != nil {
			return c, err
		}
		if err := c.overlay(path, user); err != nil {
			return c, err
		}
	}
	trusted := c.addresses()
	c.Agent.TrustedURLs = ""
	if err := c.overlay(Path, project); err != nil {
		return c, err
	}
	if c.Agent.TrustedURLs != "" {
		return c, fault.New(fault.Input, "%s: a project cannot set agent.trusted_urls, which says where your keys may go", Path).
			Hint("Remove it there. If you trust the address, set it in %s.", UserPath())
	}
	err := c.overlayEnvironment(os.Environ())
	trusted = append(trusted, c.Agent.TrustedURLs, os.Getenv("PEAR_AGENT_BASE_URL"))
	c.Agent.TrustedURLs = strings.TrimSpace(strings.Join(trusted, " "))
	return c, err
}

// UserPath returns the user's own configuration file, or "" if they have no home folder.
func UserPath() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "pear", "config.toml")
}

// addresses returns every address that the settings name so far.
func (c *Config) addresses() []string {
	all := []string{c.Agent.TrustedURLs, c.Agent.BaseURL}
	for _, role := range c.Roles {
		all = append(all, role.BaseURL)
	}
	return all
}

func readOptional(path string) (string, error) {
	data, err := text.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return data, err
}

func (c *Config) overlay(name, source string) error {
	const hint = "docs/configuration.md lists every setting, and `pear init` writes an example."
	if strings.Count(source, "=")+strings.Count(source, "[") > maxKeys {
		return fault.New(fault.Input, "%s has more than the limit of %d settings", name, maxKeys).Hint(hint)
	}
	err := toml.NewDecoder(strings.NewReader(source)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fault.New(fault.Input, "%s:%d: unknown key %s", name, line, strings.Join(unknown.Errors[0].Key(), ".")).Hint("Correct or remove line %d. %s", line, hint)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fault.New(fault.Input, "%s:%d: %s\n%s", name, line, text.Line(inPlainWords(bad), 200), text.Clip(bad.String(), 1000)).Hint(hint)
	}
	if err == nil {
		respell(c.Models)
		respell(c.Roles)
		err = c.Validate()
	}
	if err != nil {
		return fault.New(fault.Input, "%s: %w", name, err).Hint(hint)
	}
	return nil
}

// Validate reports the first value that is out of range.
func (c *Config) Validate() error {
	switch l := c.Limits; {
	case !slices.Contains([]string{"auto", "on", "off"}, c.Agent.Sandbox):
		return errors.New(`agent.sandbox must be "auto", "on" or "off"`)
	case l.MaxAttempts < 1:
		return errors.New("limits.max_attempts must be 1 or more")
	case l.MaxIterations < 0:
		return errors.New("limits.max_iterations cannot be negative")
	case !(l.BudgetUSD >= 0) || math.IsInf(l.BudgetUSD, 0):
		return errors.New("limits.budget_usd must be an amount, or 0 for no limit")
	case l.ContextTokens < 1000:
		return errors.New("limits.context_tokens must be 1000 or more")
	case c.Worktree.CopyLimitMB < 0 || c.Worktree.CopyLimitMB > 1<<30:
		return errors.New("worktree.copy_limit_mb must be a size in megabytes, from 0 to 1073741824")
	case c.Spiral.MaxPasses < 1:
		return errors.New("spiral.max_passes must be 1 or more")
	}
	for _, suite := range c.Tests.Suites {
		if suite.Dir != "" && !filepath.IsLocal(suite.Dir) {
			return errors.New("tests.suite.dir must be a folder inside the repository, not " + suite.Dir)
		}
	}
	return nil
}

// inPlainWords says what a setting takes, where the library would name Go's fields and types.
func inPlainWords(bad *toml.DecodeError) string {
	message := strings.TrimPrefix(bad.Error(), "toml: ")
	_, wanted, mistyped := strings.Cut(message, " of type ")
	if !mistyped {
		return message
	}
	return "this setting takes " + cmp.Or(map[string]string{
		"int": "a whole number", "float64": "a number", "bool": "true or false", "string": "text in quotes", "[]string": `a list, such as ["a", "b"]`,
	}[strings.TrimPrefix(wanted, "*")], "settings of its own, under a [heading]")
}
