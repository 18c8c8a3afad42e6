package locked

import (
	"path"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

// toolFiles lists where linters and type checkers keep their settings. Python's
// also have a table in pyproject.toml.
var toolFiles = map[string][]string{
	"tsc":           {"tsconfig.json"},
	"eslint":        {"eslint.config.js", "eslint.config.mjs", "eslint.config.cjs", "eslint.config.ts", ".eslintrc", ".eslintrc.js", ".eslintrc.cjs", ".eslintrc.json", ".eslintrc.yml", ".eslintignore"},
	"biome":         {"biome.json", "biome.jsonc"},
	"prettier":      {".prettierignore"},
	"golangci-lint": {".golangci.yml", ".golangci.yaml", ".golangci.toml"},
	"ruff":          {"ruff.toml", ".ruff.toml", "pyproject.toml"},
	"mypy":          {"mypy.ini", ".mypy.ini", "pyproject.toml"},
	"pyright":       {"pyrightconfig.json", "pyproject.toml"},
	"flake8":        {".flake8"},
	"tox":           {"tox.ini", "pyproject.toml"},
	"nox":           {"noxfile.py"},
}

// strictness matches the settings of tsc that decide what it finds fault with.
var strictness = lazy(`^(strict\w*|no(Implicit|Un|Check|Fall)\w*|checkJs|exactOptional\w*|include|exclude|files|extends)$`)

func isToolSetting(name string) bool {
	for _, files := range toolFiles {
		if slices.Contains(files, path.Base(name)) {
			return true
		}
	}
	return false
}

// tool records the settings of a linter or type checker.
func (r *reach) tool(dir, program string) {
	for _, base := range toolFiles[program] {
		name := path.Join(dir, base)
		record := func(key, value string) {
			r.visit(step{name, key, strings.TrimSpace("the " + program + " setting " + key), true}, value)
		}
		switch src := r.text(name); {
		case src == "":
		case base == "pyproject.toml":
			s := settings{}
			s.put("", dig(decodeTOML(src), "tool", program))
			for key, setting := range s {
				record(key, setting.value)
			}
		case program == "tsc":
			for pair := range jsonShape(src + "\n").All() {
				if pair.Is(shape.Pair) && strictness.matches(pair.At(0).Text) {
					record(pair.At(0).Text, fingerprint(pair))
				}
			}
		case family(name) != "":
			record("", fingerprint(shape.Of(name, src)))
		default:
			record("", strings.Join(significant(src), "\n"))
		}
	}
}
