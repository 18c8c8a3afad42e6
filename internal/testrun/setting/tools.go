package setting

import (
	"path"
	"slices"
	"strings"

	"pear/internal/syntax"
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

// IsForTool reports a file in which a linter or type checker may keep its settings.
func IsForTool(name string) bool {
	for _, files := range toolFiles {
		if slices.Contains(files, path.Base(name)) {
			return true
		}
	}
	return false
}

// ToolFiles lists the names of the files in which a linter or type checker keeps its settings.
func ToolFiles(program string) []string { return toolFiles[program] }

// OfTool reads one of those. A file that is compared whole has one setting, with no key.
func OfTool(program, name, src string) Values {
	s := Values{}
	switch {
	case src == "":
	case path.Base(name) == "pyproject.toml":
		s.put("", dig(decodeTOML(src), "tool", program))
	case program == "tsc":
		for pair := range shape.JSON(src).All() {
			if pair.Is(shape.Pair) && strictness().MatchString(pair.At(0).Text) {
				s[pair.At(0).Text] = Value{Text: s[pair.At(0).Text].Text + Fingerprint(pair)}
			}
		}
	case syntax.LanguageOf(name) != "":
		s[""] = Value{Text: Fingerprint(shape.Of(name, src))}
	default:
		s[""] = Value{Text: strings.Join(Significant(src), "\n")}
	}
	return s
}
