package spiral

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/testrun"
)

// settings is the configuration's [spiral] table, checked and with its defaults.
type settings struct {
	pause                              []engine.Phase
	source, tests, domain, integration string // folders, from the root
}

// Check reports settings that no spiral could run with.
func Check(c config.Spiral) error {
	_, err := readSettings(c)
	return err
}

func readSettings(c config.Spiral) (s settings, err error) {
	if c.Pause == nil {
		s.pause = []engine.Phase{scoping, passGate}
	}
	for _, name := range c.Pause {
		phase := engine.Phase(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains([]engine.Phase{scoping, refining, red, building, executing, passGate}, phase) {
			return s, fault.New(fault.Input, "spiral.pause names %q, which is not a gate", name).Hint("Choose among scope, refine, red, build, execute and pass.")
		}
		s.pause = append(s.pause, phase)
	}
	if s.source, err = folder("source", cmp.Or(c.Source, "src")); err != nil {
		return s, err
	}
	if s.tests, err = folder("tests", cmp.Or(c.Tests, "tests")); err != nil {
		return s, err
	}
	if testrun.Within(s.tests, s.source) {
		return s, fault.New(fault.Input, "spiral.source (%s) lies within spiral.tests (%s), so Red could not be blind: the test author would see the code", s.source, s.tests).Hint("Give the tests a folder of their own.")
	}
	s.domain, s.integration = path.Join(s.tests, "domain"), path.Join(s.tests, "integration")
	return s, nil
}

func folder(key, value string) (string, error) {
	dir := path.Clean(strings.ReplaceAll(value, `\`, "/"))
	if !filepath.IsLocal(dir) {
		return "", fault.New(fault.Input, "spiral.%s must be a folder inside the repository, not %s", key, value).Hint("Give its path from the repository's root.")
	}
	return dir, nil
}

func (s settings) pausesAt(phase engine.Phase) bool { return slices.Contains(s.pause, phase) }
