package notice

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/report"
)

// silencers match what switches a check off in code, by the file's extension or name.
var silencers = []struct{ files, pattern string }{
	{
		".js .jsx .cjs .mjs .ts .tsx .cts .mts .vue .svelte .astro .css .scss",
		`(//|/\*|<!--|^\*)[\s*]*(@ts-(nocheck|ignore|expect-error)|(es|ox|style)lint-disable[\w-]*|eslint\s+\S+:\s*["']?(off|0)|tslint:disable|biome-ignore\S*|` +
			`deno-lint-ignore\S*|(istanbul|c8|v8) ignore|node:coverage (ignore|disable)|\$Flow(FixMe|Ignore)|@noflow|svelte-ignore)`,
	},
	{".py .pyi", `#\s*(type:\s*ignore|noqa|nosec|pragma:\s*no\s*cover|pylint:\s*(disable|skip-file)|(pyright|ty|pyre):\s*(ignore|basic|report\w+\s*=\s*false)|pyre-(ignore|fixme)|` +
		`mypy:\s*(ignore-errors|disable|allow)|(ruff|flake8):\s*noqa)|^@(typing\.)?no_type_check`},
	{".go", `//\s*(nolint|lint:(file-)?ignore|#nosec|revive:disable)|^//go:build ignore`},
	{".rs", `^#!?\[(cfg_attr\(.*)?(allow|expect)\(`},
	{".java .kt .scala .groovy", `^@(file:)?(Suppress(FB)?Warnings|SuppressLint|Suppress|nowarn)\b|//\s*(NOPMD|CHECKSTYLE[:. ]OFF|noinspection|ktlint-disable)`},
	{".rb .rake", `#\s*((rubocop|standard):(disable|todo)|:nocov:|typed:\s*ignore|steep:ignore)`},
	{".php", `(//|#|\*)\s*(@phpstan-ignore\S*|@psalm-suppress|@?phpcs:(ignore|disable)|@codeCoverageIgnore|@codingStandardsIgnore)`},
	{".c .cc .cpp .cxx .h .hpp", `(//|/\*)\s*(NOLINT|cppcheck-suppress|LCOV_EXCL)|^#\s*pragma\s+((GCC|clang) diagnostic ignored|warning\s*\(\s*disable)`},
	{".cs", `^#(pragma warning|nullable) disable|^\[(assembly: )?(SuppressMessage|ExcludeFromCodeCoverage)`},
	{".swift .ex .exs .dart", `(//|#)\s*(swiftlint:disable|credo:disable|ignore(_for_file)?:)`},
	{".sh .bash Dockerfile", `#\s*(shellcheck disable|hadolint ignore)`},
	{"Makefile justfile package.json tox.ini .sh", `\b(test|lint|check|tsc|pytest|mypy|ruff|eslint|vet|clippy)\b[^|]*\|\| *(true|:|exit 0)`},
}

// anySilencer is for the tools that read every language.
const anySilencer = `(//|#|/\*)\s*(NOSONAR|nosemgrep|gitleaks:allow|(codeql|lgtm) ?\[)`

// suppressions names the lines that switch a check off. One that the change has only moved or edited is not new.
func suppressions(d *diff) (items []report.Item) {
	patterns := map[string]*regexp.Regexp{}
	directive := func(f *file, line string) string {
		pattern := silencerOf(f.Path)
		if patterns[pattern] == nil {
			patterns[pattern] = regexp.MustCompile(pattern)
		}
		for _, at := range patterns[pattern].FindAllStringIndex(line, -1) {
			if path.Ext(f.Path) == ".json" || !inString(line[:at[0]]) {
				return line[at[0]:]
			}
		}
		return ""
	}
	files := slices.DeleteFunc(slices.Clone(d.files), func(f *file) bool {
		return f.generated || silencerOf(f.Path) == "" || project.IsInstalled(f.Path) || project.InDataFolder(f.Path) || ciFile(f.Path)
	})
	had := map[string]int{}
	for _, f := range files {
		for _, line := range f.dropped {
			had[directive(f, line.Text)]++
		}
	}
	for _, f := range files {
		for _, line := range f.added {
			found := directive(f, line.Text)
			had[found]--
			if found != "" && had[found] < 0 && !testsTypes(f.Path, found) {
				items = append(items, report.Item{Path: f.Path, Line: line.Number, Text: quote(found)})
			}
		}
	}
	return items
}

func silencerOf(name string) string {
	var patterns []string
	for _, s := range silencers {
		if files := strings.Fields(s.files); slices.Contains(files, path.Ext(name)) || slices.Contains(files, path.Base(name)) {
			patterns = append(patterns, s.pattern)
		}
	}
	if len(patterns) == 0 {
		return ""
	}
	return strings.Join(append(patterns, anySilencer), "|")
}

// inString reports whether the start of a line leaves a string open. A single quote may be an apostrophe or a lifetime.
func inString(start string) bool {
	start = strings.ReplaceAll(start, `\"`, "")
	return strings.Count(start, `"`)%2 == 1 || strings.Count(start, "`")%2 == 1 || strings.HasSuffix(start, "'") && strings.Count(start, "'")%2 == 1
}

// testsTypes reports a test's demand for a type error, which switches nothing off.
func testsTypes(name, directive string) bool {
	return project.IsTest(name) && strings.Contains(directive, "@ts-expect-error")
}
