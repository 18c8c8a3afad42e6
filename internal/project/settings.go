package project

import (
	"path"
	"slices"
	"strings"
)

// settingsName matches manifests and runners' settings, one ecosystem to a line.
var settingsName = lazy(`(^|/)(` + strings.Join([]string{
	`\.pear/config\.toml`,
	`go\.(mod|sum|work)`,
	`package\.json|pnpm-workspace\.yaml|\.npmrc|bunfig\.toml|[jt]sconfig(\.[^/]+)?\.json|\.?babel(rc|\.config\.[^/]*)`,
	`(ava|jest|vitest)(\.\w+)?\.config\.[cm]?[jt]s|jest\.config\.json|vite\.config\.[cm]?[jt]s|vitest\.(workspace|projects)\.([cm]?[jt]s|json)`,
	`playwright([.-][\w.-]+)?\.config\.[cm]?[jt]s`,
	`(turbo|nx)\.json`,
	`\.mocharc(\.([cm]?[jt]s|jsonc?|ya?ml))?|mocha\.opts`,
	`pyproject\.toml|\.?pytest\.(toml|ini)|tox\.ini|setup\.(cfg|py)|requirements[^/]*\.txt`,
	`Cargo\.toml|\.cargo/config(\.toml)?`,
	`pom\.xml|\.mvn/(maven|jvm)\.config|(build|settings)\.gradle(\.kts)?`,
	`\.rspec`,
	`phpunit(\.xml|\.xml\.dist|\.dist\.xml)`,
}, "|") + `)$`)

func isSettings(name string) bool { return settingsName().MatchString(name) && !InDataFolder(name) }

// LoadsByItself reports whether a runner or an interpreter would pick a file up
// unasked, so that merely being there changes how tests run.
func LoadsByItself(name string) bool {
	base := path.Base(name)
	stem, _, _ := strings.Cut(strings.TrimPrefix(base, "."), ".")
	switch stem {
	case "conftest", "sitecustomize", "usercustomize", "pytest", "mocharc", "babelrc", "junit-platform":
		return true
	case "vitest", "vite", "jest", "babel", "playwright":
		if strings.Count(base, ".") > 1 {
			return true
		}
	}
	if slices.Contains([]string{"tox.ini", "setup.cfg", "pyproject.toml"}, base) {
		return true
	}
	return slices.ContainsFunc(folders(name), func(folder string) bool {
		return slices.Contains([]string{"__mocks__", "__snapshots__", ".cargo", ".mvn"}, folder)
	})
}
