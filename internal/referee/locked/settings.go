package locked

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/syntax"
)

// settings is what a file says about how tests run, by key.
type settings map[string]setting

type setting struct {
	value string
	// ifUsed, a regular expression, makes a setting count only if an existing
	// test matches it. A redirected import means nothing to tests that lack it.
	ifUsed string
	// ifThere, a path from the settings, makes a new setting count only if the base has that file.
	ifThere string
}

// format reads one kind of settings file.
type format struct {
	name     pattern
	language syntax.Language // of the tests that it governs
	read     func(name, src string) settings
}

var formats = []format{
	{lazy(`^package\.json$`), syntax.JavaScript, readPackage},
	{lazy(`^(jest\.config|\.mocharc|vitest\.(workspace|projects))\.json$`), syntax.JavaScript, readRunnerJSON},
	{lazy(`^((jest|vitest|ava)(\.\w+)?\.config|\.mocharc|vitest\.(workspace|projects))\.[cm]?[jt]s$`), syntax.JavaScript, readRunnerScript},
	{lazy(`^vite\.config\.[cm]?[jt]s$`), syntax.JavaScript, readVite},
	{lazy(`^[jt]sconfig(\..+)?\.json$`), syntax.JavaScript, readTSConfig},
	{lazy(`^(\.mocharc(\.(ya?ml|jsonc))?|mocha\.opts)$`), syntax.JavaScript, readLines(``)},
	{lazy(`^(\.rspec|phpunit(\.xml|\.xml\.dist|\.dist\.xml))$`), "", readLines(``)},
	{lazy(`^bunfig\.toml$`), syntax.JavaScript, func(_, src string) settings { s := settings{}; s.put("test", dig(decodeTOML(src), "test")); return s }},
	{lazy(`^\.npmrc$`), syntax.JavaScript, readLines(`^(script-shell|node-options)`)},
	{lazy(`^(pyproject|\.?pytest)\.toml$`), syntax.Python, readPyproject},
	{lazy(`^(\.?pytest\.ini|tox\.ini|setup\.cfg)$`), syntax.Python, readPytestINI},
	{lazy(`^go\.(mod|work)$`), syntax.Go, readGoMod},
	{lazy(`^Cargo\.toml$`), syntax.Rust, readCargo},
	{lazy(`^\.cargo/config(\.toml)?$`), syntax.Rust, readCargoConfig},
	{lazy(`^pom\.xml$`), syntax.Java, readPOM},
	{lazy(`^build\.gradle(\.kts)?$`), syntax.Java, readGradle},
	{lazy(`^\.mvn/(maven|jvm)\.config$`), syntax.Java, readLines(`(?i)test|surefire|javaagent`)},
	{lazy(`^` + regexp.QuoteMeta(config.Path) + `$`), "", readPear},
}

// governed splits a settings file's path into the folder that it applies to and its name there.
func governed(name string) (dir, rest string) {
	dir, rest = path.Dir(name), path.Base(name)
	if folder := path.Base(dir); folder == ".cargo" || folder == ".mvn" || folder == ".pear" {
		return path.Dir(dir), folder + "/" + rest
	}
	return dir, rest
}

func formatOf(name string) *format {
	_, rest := governed(name)
	if i := slices.IndexFunc(formats, func(f format) bool { return f.name.matches(rest) }); i >= 0 {
		return &formats[i]
	}
	return nil
}

// compareSettings holds each folder to its settings, whichever of its files they are in.
func (c *comparison) compareSettings() {
	files := slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool { return formatOf(f.Path) == nil || !IsSetting(f.Path) })
	for _, f := range files {
		dir, _ := governed(f.Path)
		old, now := settings{}, settings{}
		for _, other := range files {
			if otherDir, _ := governed(other.Path); otherDir == dir {
				maps.Copy(old, c.base.settings(other.Path))
				maps.Copy(now, c.head.settings(other.Path))
			}
		}
		for _, key := range changedKeys(c.base.settings(f.Path), c.head.settings(f.Path)) {
			if old[key].value != now[key].value && c.base.hasTests(dir, formatOf(f.Path).language) && c.counts(dir, old[key], now[key]) {
				c.reportSetting(f, "the test setting "+key, key, old[key].value, now[key].value)
			}
		}
	}
}

// counts reports whether a changed setting concerns any existing test.
func (c *comparison) counts(dir string, old, now setting) bool {
	if ifUsed := cmp.Or(old.ifUsed, now.ifUsed); ifUsed != "" {
		return c.base.testsSay(ifUsed)
	}
	return old.value != "" || now.ifThere == "" || c.base.text(path.Join(dir, now.ifThere)) != ""
}

func (t *tree) settings(name string) settings {
	if t.text(name) == "" {
		return nil
	}
	return formatOf(name).read(name, t.text(name))
}

func changedKeys(old, now settings) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return old[key].value == now[key].value })
}

func (c *comparison) reportSetting(f *file, subject, key, old, now string) {
	switch {
	case now == "":
		f.note(Governs, lineOf(c.base.text(f.Path), key), subject+" was removed")
	case old == "":
		f.note(Governs, lineOf(c.head.text(f.Path), key), subject+" was added")
	default:
		f.note(Governs, lineOf(c.head.text(f.Path), key), subject+" was changed")
	}
}

// lineOf finds the line of a dotted key, by looking for each of its words after the last.
func lineOf(src, key string) int {
	at := -1
	for word := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' || r == ' ' }) {
		if i := strings.Index(src[max(at, 0):], word); i >= 0 {
			at = max(at, 0) + i
		}
	}
	if at < 0 {
		return 0
	}
	return 1 + strings.Count(src[:at], "\n")
}

// cosmetic matches the settings that only say how results are shown.
var cosmetic = lazy(`(^|\.)(collectCoverage(From)?|coverage(Directory|Reporters|Provider|PathIgnorePatterns)?|verbose|displayName|colou?rs?|\$schema` +
	`|markers|minversion|log_\w+|console_output_style|junit_\w+)(\.|$)`)

// put records a decoded value, and each entry of a table under a key of its own.
func (s settings) put(key string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, entry := range value {
			s.put(strings.TrimPrefix(key+"."+name, "."), entry)
		}
	default:
		if !cosmetic.matches(key) {
			s[key] = setting{value: spell(value)}
		}
	}
}

// redirect records that imports of a name, or of what it starts, lead somewhere else.
func (s settings) redirect(kind, name string, target any) {
	prefix, _, wild := strings.Cut(name, "*")
	use := `["']` + regexp.QuoteMeta(prefix)
	if !wild {
		use += `["'/]`
	}
	s[kind+" "+name] = setting{value: spell(target), ifUsed: use}
}

// dig returns what decoded data holds under a path of keys.
func dig(value any, keys ...string) any {
	for _, key := range keys {
		value = table(value)[key]
	}
	return value
}

func table(value any) map[string]any {
	entries, _ := value.(map[string]any)
	return entries
}

// readLines reads the lines that match a pattern as settings, apart from comments.
func readLines(expression string) func(name, src string) settings {
	return func(_, src string) settings {
		s, wanted := settings{}, regexp.MustCompile(expression)
		for _, line := range significant(src) {
			if wanted.MatchString(line) {
				s[line] = setting{value: "set"}
			}
		}
		return s
	}
}

// significant returns a file's lines without blank ones, comments and spacing.
func significant(src string) []string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(src, "\\\n", " ")) {
		line = strings.Join(strings.Fields(line), " ")
		if line != "" && !strings.HasPrefix(line, "//") && (line[0] != '#' || strings.HasPrefix(line, "#!")) {
			lines = append(lines, line)
		}
	}
	return lines
}
