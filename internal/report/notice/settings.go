package notice

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"pear/internal/project"
	"pear/internal/report"
	"pear/internal/text"
)

// This file is about the settings that decide what is checked: CI, git hooks and linters.

// matcher compiles its patterns on first use, so that commands start quickly.
func matcher(patterns ...string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) })
	return func(s string) bool { return compiled().MatchString(s) }
}

var (
	ciFile = matcher(
		`^\.(github|gitea|forgejo)/(workflows|actions|scripts)/`,
		`^\.(circleci|buildkite|woodpecker|teamcity|ci|gitlab/ci|azure-pipelines)/`,
		`^ci/.*\.(sh|ya?ml)$`,
		`(^|/)(\.(gitlab-ci|travis|drone|cirrus|woodpecker)|\.?(appveyor|codecov)|(azure|bitbucket)-pipelines|cloudbuild|buildspec)\.ya?ml$`,
		`(^|/)(Jenkinsfile|CODEOWNERS)$`,
	)
	hookFile = matcher(
		`(^|/)\.(husky|githooks|git-hooks|lefthook)/`,
		`(^|/)(\.pre-commit-config|\.?lefthook(-local)?|\.overcommit)\.(ya?ml|toml|json)$`,
		`(^|/)(\.(husky|lintstaged|commitlint)rc|\.?(lint-staged|commitlint)\.config|\.?simple-git-hooks)(\.\w+)?$`,
		`(^|/)(git-?)?hooks/(pre-commit|pre-push|commit-msg)$`,
	)
	lintFile = matcher(
		`(^|/)\.(eslint|prettier|stylelint|oxlint|jshint|nyc|c8)(rc(\.\w+)?|ignore)$`,
		`(^|/)((eslint|prettier|stylelint)\.config\.\w+|(biome|tslint)\.jsonc?|[jt]sconfig(\.[^/]+)?\.json|\.flowconfig)$`,
		`(^|/)(\.?(ruff\.toml|mypy\.ini|pylintrc)|\.(flake8|bandit|coveragerc|isort\.cfg)|pyrightconfig\.json|ty\.toml)$`,
		`(^|/)(\.golangci\.(ya?ml|toml|json)|staticcheck\.conf|\.?revive\.toml)$`,
		`(^|/)(\.?(clippy|rustfmt)|deny)\.toml$`,
		`(^|/)((checkstyle|spotbugs|findbugs|pmd)[\w-]*\.xml|detekt[\w-]*\.(ya?ml|xml)|config/checkstyle/.*)$`,
		`(^|/)\.(rubocop(_todo)?|standard|swiftlint)\.ya?ml$`,
		`(^|/)(phpstan[\w-]*\.neon|psalm[\w-]*\.xml|\.?phpcs\.xml|\.php-cs-fixer(\.dist)?\.php)(\.dist)?$`,
		`(^|/)(\.(clang-tidy|shellcheckrc|semgrepignore|gitleaksignore|trivyignore)|sonar-project\.properties)$`,
	)
)

// section is the part of a shared file, such as a manifest, that holds such settings.
type section struct {
	file  func(name string) bool
	lines func(contents string) string // has the part's lines in their places, and the others blank
}

var (
	hookSections = []section{
		{matcher(`(^|/)package\.json$`), jsonKeys(`^(husky|lint-staged|simple-git-hooks|pre-?commit|commitlint|scripts\.pre-?(commit|push))$`)},
	}
	lintSections = []section{
		{matcher(`(^|/)(package|composer)\.json$`), jsonKeys(`^(eslint(Config|Ignore)|prettier|stylelint|xo|standard|nyc|c8|scripts\.(.*[:-])?(lint|type-?check|check|tsc|types)([:-].*)?)$`)},
		{
			matcher(`(^|/)(pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$`),
			tables(`^\[+((tool\.)?(ruff|mypy|(based)?pyright|pylint|flake8|bandit|coverage|pycodestyle|ty)|(workspace\.)?lints)\b`),
		},
	}
)

// jsonKeys picks members at the top of a JSON file, or among its scripts.
func jsonKeys(pattern string) func(string) string {
	wanted := matcher(pattern)
	return func(contents string) string {
		lines := make([]string, strings.Count(contents, "\n")+1)
		var pick func(prefix string, object gjson.Result)
		pick = func(prefix string, object gjson.Result) {
			object.ForEach(func(key, value gjson.Result) bool {
				if prefix == "" && key.Str == "scripts" {
					pick("scripts.", gjson.Get(contents, "scripts"))
				} else if wanted(prefix + key.Str) {
					first := text.LineAt(contents, min(value.Index, len(contents))) - 1
					for i, line := range strings.Split(key.Raw+": "+value.Raw, "\n") {
						lines[min(first+i, len(lines)-1)] += strings.TrimRight(line, ",\r")
					}
				}
				return true
			})
		}
		pick("", gjson.Parse(contents))
		return strings.Join(lines, "\n")
	}
}

// tables picks tables of a TOML or INI file by their headings.
func tables(pattern string) func(string) string {
	wanted := matcher(pattern)
	return func(contents string) string {
		lines, inside := strings.Split(contents, "\n"), false
		for i, line := range lines {
			if strings.HasPrefix(line, "[") {
				inside = wanted(line)
			}
			if !inside {
				lines[i] = ""
			}
		}
		return strings.Join(lines, "\n")
	}
}

// changesTo makes a rule for some files of settings, and for sections of others.
func changesTo(isSettings func(name string) bool, sections ...section) func(*diff) []report.Item {
	return func(d *diff) (items []report.Item) {
		for _, f := range d.files {
			if project.IsInstalled(f.Path) || project.InDataFolder(f.Path) || path.Ext(f.Path) == ".md" {
				continue
			}
			var item report.Item
			if isSettings(f.Path) {
				item = describeFile(f)
			} else if i := slices.IndexFunc(sections, func(s section) bool { return s.file(f.Path) }); i >= 0 && f.isEdited() {
				before, after := sections[i].lines(f.Before.Text), sections[i].lines(f.After.Text)
				item = describeLines(text.NewLines(before, after), text.NewLines(after, before))
			}
			if item.Path = f.Path; item.Text != "" {
				items = append(items, item)
			}
		}
		return items
	}
}

func describeFile(f *file) report.Item {
	switch {
	case f.isNew():
		return report.Item{Text: "is new"}
	case f.isGone():
		return report.Item{Text: "is deleted"}
	case f.Old.Mode == "100755" && f.New.Mode == "100644":
		return report.Item{Text: "can no longer be run"}
	}
	if item := describeLines(f.added, f.dropped); item.Text != "" {
		return item
	}
	if withoutComments(f.Before.Text) == withoutComments(f.After.Text) {
		return report.Item{}
	}
	return report.Item{Text: "has lines that are moved or indented"}
}

var isComment = matcher(`^\s*(#($|[^!])|//|$)`)

func withoutComments(contents string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text.Newlines(contents), "\n"), isComment), "\n")
}

// weakens matches a line that lets a failure pass, which is the one to quote.
var weakens = matcher(`\|\| *(true|:|exit 0|echo)|continue-on-error|allow_failure|if: *(\$\{\{ *)?false|set \+e|--no-verify|\b(off|false|ignore\w*|exclude\w*|disable\w*)\b`)

// describeLines quotes the most telling of the lines that changed.
func describeLines(added, dropped []text.NumberedLine) report.Item {
	onlyComment := func(line text.NumberedLine) bool { return isComment(line.Text) }
	added, dropped = slices.DeleteFunc(slices.Clone(added), onlyComment), slices.DeleteFunc(slices.Clone(dropped), onlyComment)
	var item report.Item
	switch {
	case len(added) > 0:
		line := added[max(slices.IndexFunc(added, func(line text.NumberedLine) bool { return weakens(line.Text) }), 0)]
		item = report.Item{Line: line.Number, Text: "now has " + quote(line.Text)}
	case len(dropped) > 0:
		item = report.Item{Line: dropped[0].Number, InBase: true, Text: "no longer has " + quote(dropped[0].Text)}
	}
	if len(added) > 1 || len(dropped) > 1 {
		item.Text += fmt.Sprintf(" (+%d −%d)", len(added), len(dropped))
	}
	return item
}

func quote(line string) string { return text.Span(text.Line(strings.ReplaceAll(line, "`", "'"), 80)) }
