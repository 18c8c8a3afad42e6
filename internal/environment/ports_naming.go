package environment

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file says whether the tests or their settings name a port.

// naming is how a project names a port.
type naming struct {
	anywhere  bool
	byTests   bool     // or by their settings
	onlyIn    []string // the test files that name it, if nothing that other tests share does
	asService bool     // it is the port of a database or the like, or of an address under environment.shared
}

// mentions are the lines in which a port's number stands.
type mentions struct {
	lines []mention
	// computed says that some test speaks to a port whose number it gets from elsewhere.
	computed bool
}

type mention struct {
	file string // empty for a variable of the environment
	line string
}

// computedPort matches an address of this machine whose port is not spelled out.
const computedPort = `(localhost|127\.0\.0\.1|0\.0\.0\.0|::1]?)(:[^0-9]|["'])|(^|[^A-Za-z])PORT([^A-Za-z]|$)`

var (
	aboutPorts   = regexp.MustCompile(`(?i:(^|[^a-z])port|listen|connect|bind|serve|host|127\.0\.0\.1)|[a-z]Port|-p `)
	aboutTests   = regexp.MustCompile(`(?i)(^|[^a-z])(py|vi)?tests?([^a-z]|$)|e2e|playwright|cypress|wdio|nightwatch|karma|codecept|jest|mocha|phpunit`)
	settingsFile = regexp.MustCompile(`(?i)\.env|\.conf(ig)?\.|\.(json|toml|ini|cfg|ya?ml|properties|sh)$|^(makefile|justfile)$`)
	// unrelatedFile matches prose, lock files, and the settings of what runs elsewhere.
	unrelatedFile = regexp.MustCompile(`(?i)\.(mdx?|rst|adoc|svg|lock|sum)$|-lock\.(json|yaml)$|(^|/)\.(github|gitlab-ci|vscode|devcontainer|claude)\b`)
	variableName  = regexp.MustCompile(`^\s*(?:export\s+)?(\w+)\s*=`)
)

const serviceSchemes = `postgres|mysql|mariadb|redis|valkey|mongodb|amqp|smtp|nats|kafka|memcache|clickhouse|sqlserver`

// numberPattern matches a port's number, but no part of a longer one. Git reads it as Go does.
func numberPattern(port int) string {
	return fmt.Sprintf(`(^|[^0-9A-Za-z.])%d([^0-9A-Za-z]|$)`, port)
}

func findMentions(ctx context.Context, ws *workspace.Workspace, ready Ready, port int) (found mentions, err error) {
	files, err := ws.Grep(ctx, ready.Tree, numberPattern(port), ":/")
	if err != nil {
		return found, err
	}
	number := regexp.MustCompile(numberPattern(port))
	for _, variable := range ready.Site.Env {
		if number.MatchString(variable) && !modelSetting.MatchString(variable) {
			found.lines = append(found.lines, mention{line: variable})
		}
	}
	for _, file := range slices.Concat(files, variableFiles(ready.Site.Dir)) {
		if unrelatedFile.MatchString(file) && !project.IsTest(file) {
			continue
		}
		contents, _ := text.ReadFile(filepath.Join(ready.Site.Dir, file)) // What cannot be read names nothing.
		for line := range strings.Lines(contents) {
			isModels := file == config.Path && strings.Contains(line, "base_url")
			if number.MatchString(line) && !isModels {
				found.lines = append(found.lines, mention{file, line})
			}
		}
	}
	if len(found.lines) == 0 {
		return found, nil
	}
	computing, err := ws.Grep(ctx, ready.Tree, computedPort, ":/")
	found.computed = slices.ContainsFunc(computing, isForTests)
	return found, err
}

// variableFiles lists the files such as .env near the top of a folder. Git ignores most of them.
func variableFiles(dir string) (files []string) {
	const deepest = 3
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, name == ".":
		case entry.Type().IsRegular() && strings.Contains(entry.Name(), ".env"):
			files = append(files, name)
		case !entry.IsDir():
		case entry.Name() == ".git", project.IsInstalled(name + "/file"), strings.Count(name, "/") >= deepest:
			return fs.SkipDir
		}
		return nil
	})
	return files
}

// isForTests reports a test, a helper, or settings that are for tests alone.
func isForTests(file string) bool {
	return project.IsTest(file) || isSettingsFile(file) && aboutTests.MatchString(file) && !unrelatedFile.MatchString(file)
}

func isSettingsFile(file string) bool {
	return project.IsSetting(file) || settingsFile.MatchString(path.Base(file))
}

func (found mentions) naming(port int, shared []string) (n naming) {
	service := regexp.MustCompile(fmt.Sprintf(`(%s)[\w+]*://\S*:%d\b`, serviceSchemes, port))
	address := regexp.MustCompile(fmt.Sprintf(`([a-zA-Z\]}]|\.\d+):%d\b`, port))
	widely := false
	for _, m := range found.lines {
		if name := variableName.FindStringSubmatch(m.line); name != nil && slices.Contains(shared, name[1]) {
			return naming{asService: true}
		}
		if service.MatchString(m.line) {
			return naming{asService: true}
		}
		n.anywhere = true
		direct := m.isForTests(address.MatchString(m.line))
		switch {
		case direct && project.HoldsTests(m.file):
			n.onlyIn = append(n.onlyIn, m.file)
		case direct, found.computed:
			widely = true
		}
	}
	n.byTests = widely || len(n.onlyIn) > 0
	if widely {
		n.onlyIn = nil
	}
	n.onlyIn = slices.Compact(n.onlyIn)
	return n
}

// isForTests tells a port that tests speak to from a time-out of the same
// number, and from the setting that only says where the dev server listens.
func (m mention) isForTests(asAddress bool) bool {
	switch {
	case modelSetting.MatchString(m.line):
		return false
	case isForTests(m.file):
		return asAddress || aboutPorts.MatchString(m.line)
	case m.file == "", isSettingsFile(m.file):
		return asAddress || aboutTests.MatchString(m.line)
	}
	return false
}
