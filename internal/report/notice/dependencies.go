package notice

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"pear/internal/environment/packages"
	"pear/internal/project"
	"pear/internal/report"
	"pear/internal/text"
)

// manifests read the dependencies of the managers with which Pear does not install.
var manifests = []struct {
	file func(name string) bool
	read func(contents string) []string
}{
	{matcher(`(^|/)go\.mod$`), found(`(?m)^(?:require)?[ \t]+(\w[\w-]*\.\S+) v\S+[ \t]*$`)},
	{matcher(`(^|/)(Cargo\.toml|Pipfile)$`), tomlDependencies},
	{matcher(`(^|/)Gemfile$|\.gemspec$`), found(`(?m)^\s*(?:gem|\w+\.add_\w*dependency)[ (]+["']([^"']+)`)},
	{matcher(`(^|/)composer\.json$`), composerDependencies},
	{matcher(`(^|/)pom\.xml$`), found(`<dependency>\s*(?:<groupId>[^<]*</groupId>\s*)?<artifactId>([^<]+)`)},
	{matcher(`\.gradle(\.kts)?$`), found(`(?m)^\s*\w*(?:[iI]mplementation|[aA]pi|Only|Processor)[ (]+(?:platform\()?["']?([\w.-]+:[\w.-]+|libs\.[\w.]+)`)},
	{matcher(`(^|/)setup\.(py|cfg)$`), setupDependencies},
	{matcher(`\.[cf]sproj$`), found(`<PackageReference\s+Include="([^"]+)"`)},
	{matcher(`(^|/)mix\.exs$`), found(`\{:(\w+),\s*(?:"|git)`)},
	{matcher(`(^|/)CMakeLists\.txt$`), found(`(?i)\b(?:find_package|FetchContent_Declare)\(\s*([\w-]+)`)},
	{matcher(`^\.gitmodules$`), found(`(?m)^\s*path\s*=\s*(\S+)`)},
}

// found makes a reader of a pattern whose group is a name.
func found(pattern string) func(string) []string {
	return func(contents string) (names []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(contents, -1) {
			names = append(names, match[1])
		}
		return names
	}
}

func tomlDependencies(contents string) []string {
	var top map[string]any
	_ = toml.Unmarshal([]byte(contents), &top) // The build reports what is wrong with it.
	return dependenciesIn(top)
}

func dependenciesIn(table map[string]any) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		inner, _ := table[key].(map[string]any)
		if !strings.HasSuffix(key, "dependencies") && !strings.HasSuffix(key, "packages") {
			names = append(names, dependenciesIn(inner)...)
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(inner)) {
			if spec, _ := inner[name].(map[string]any); spec["path"] == nil && spec["workspace"] == nil {
				names = append(names, name)
			}
		}
	}
	return names
}

func composerDependencies(contents string) (names []string) {
	for _, name := range gjson.Get(contents, `[require.@keys,require-dev.@keys]|@flatten`).Array() {
		if strings.Contains(name.Str, "/") {
			names = append(names, name.Str)
		}
	}
	return names
}

func setupDependencies(contents string) (names []string) {
	for _, list := range found(`install_requires\s*=\s*(\[(?:"[^"]*"|'[^']*'|[^\]])*\]|.*(?:\n[ \t]+\S.*)*)`)(contents) {
		names = append(names, found(`(?m)(?:^[ \t]*|[\[,]\s*)["']?([A-Za-z][\w.-]*)`)(list)...)
	}
	return names
}

func declared(name, contents string) []string {
	if names, known := packages.Declared(name, contents); known {
		return names
	}
	for _, manifest := range manifests {
		if manifest.file(name) {
			return manifest.read(text.Newlines(contents))
		}
	}
	return nil
}

// newDependencies names the packages that no changed manifest had before. A new version is not a new dependency.
func newDependencies(d *diff) (items []report.Item) {
	own := slices.DeleteFunc(slices.Clone(d.files), func(f *file) bool { return f.Path != ".gitmodules" && !project.IsOwn(f.Path) })
	var known []string
	for _, f := range own {
		known = append(known, declared(f.Path, f.Before.Text)...)
	}
	for _, f := range own {
		for _, name := range declared(f.Path, f.After.Text) {
			if !slices.Contains(known, name) {
				items, known = append(items, report.Item{Path: f.Path, Line: f.lineNaming(name), Text: text.Span(name)}), append(known, name)
			}
		}
	}
	return items
}

func (f *file) lineNaming(dependency string) int {
	spellings := strings.ReplaceAll(regexp.QuoteMeta(dependency), "-", "[-_.]")
	names := regexp.MustCompile(`(?i)(^|[^\w/-])` + spellings + `($|[^\w/-])`)
	for _, line := range f.added {
		if names.MatchString(line.Text) {
			return line.Number
		}
	}
	return 0
}

// installs gives a command for each folder whose packages the change has altered.
func installs(d *diff) (items []report.Item) {
	for _, f := range d.files {
		if f.isGone() || !project.IsOwn(f.Path) {
			continue
		}
		dir, command := d.after.InstallFor(f.Path, d.before)
		if f.Path == ".gitmodules" || f.New.Submodule() {
			dir, command = ".", "git submodule update --init"
		}
		command = inFolder(dir, command)
		if command != "" && !slices.ContainsFunc(items, func(item report.Item) bool { return item.Command == command }) {
			items = append(items, report.Item{Kind: report.Install, Command: command, Path: f.Path, Text: "for the packages that " + path.Base(f.Path) + " now asks for"})
		}
	}
	return items
}

// inFolder gives a command as one would type it at the root, and be there still for the next.
func inFolder(dir, command string) string {
	if dir == "." || command == "" {
		return command
	}
	return "(cd " + text.ShellWords(dir) + " && " + command + ")"
}
