package locked

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// decodeTOML returns nothing for a broken file, all of whose settings then count as removed.
func decodeTOML(src string) any {
	var value map[string]any
	if toml.Unmarshal([]byte(src), &value) != nil {
		return nil
	}
	return value
}

func readPear(_, src string) settings {
	s, file := settings{}, decodeTOML(src)
	s.put("tests", dig(file, "tests"))
	s.put("checks", dig(file, "checks"))
	return s
}

func readPyproject(_, src string) settings {
	s, file := settings{}, decodeTOML(src)
	for _, options := range []any{dig(file, "pytest"), dig(file, "tool", "pytest"), dig(file, "tool", "pytest", "ini_options")} {
		for key, value := range table(options) {
			if key != "ini_options" {
				s.putPytest(key, value)
			}
		}
	}
	s.put("entry-points.pytest11", dig(file, "project", "entry-points", "pytest11"))
	s.put("plugins.pytest11", dig(file, "tool", "poetry", "plugins", "pytest11"))
	return s
}

var (
	iniSection  = lazy(`(?m)^\[(?:tool:)?pytest\][^\n]*\n((?:[^\[\n].*\n|\n)*)`)
	iniOption   = lazy(`(?m)^(\w+)\s*[=:]((?:.*)(?:\n(?:[ \t#;].*)?)*)$`)
	iniComment  = lazy(`(?m)^\s*[#;].*$`)
	pytestNoise = lazy(`^(-[vq]+|-r\w+|--(verbose|quiet|showlocals|strict-(markers|config)|(color|tb|durations|cov-report)=\S+))$`)
)

func readPytestINI(_, src string) settings {
	s := settings{}
	for _, section := range iniSection().FindAllStringSubmatch(src+"\n", -1) {
		for _, option := range iniOption().FindAllStringSubmatch(section[1], -1) {
			s.putPytest(option[1], iniComment().ReplaceAllString(option[2], ""))
		}
	}
	return s
}

// putPytest records an option as its words, which is how all of pytest's formats agree.
func (s settings) putPytest(key string, value any) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	var words []string
	for word := range strings.FieldsSeq(fmt.Sprintln(list...)) {
		if !pytestNoise.matches(word) {
			words = append(words, word)
		}
	}
	if words != nil {
		s.put("pytest."+key, words)
	}
}

var goReplacement = lazy(`(?m)^\s*(?:replace\s+)?(\S+)(?:\s+v\S+)?\s*=>\s*(\S+)`)

func readGoMod(_, src string) settings {
	s := settings{}
	for _, match := range goReplacement().FindAllStringSubmatch(src, -1) {
		s.redirect("replace", match[1], match[2])
	}
	return s
}

func readCargo(_, src string) settings {
	s, manifest := settings{}, decodeTOML(src)
	s.put("package.autotests", dig(manifest, "package", "autotests"))
	for _, key := range []string{"test", "doctest", "harness"} {
		s.put("lib."+key, dig(manifest, "lib", key))
	}
	for _, profile := range []string{"dev", "test"} {
		for _, key := range []string{"debug-assertions", "overflow-checks"} {
			s.put("profile."+profile+"."+key, dig(manifest, "profile", profile, key))
		}
	}
	targets, _ := dig(manifest, "test").([]any)
	for _, target := range targets {
		name := fmt.Sprint(dig(target, "name"))
		for _, key := range []string{"test", "harness", "path", "required-features"} {
			if value, usual := dig(target, key), "tests/"+name+".rs"; value != nil && value != usual {
				s["test."+name+"."+key] = setting{value: spell(value), ifThere: usual}
			}
		}
	}
	for _, crates := range []any{dig(manifest, "dev-dependencies"), dig(manifest, "patch", "crates-io")} {
		for name, source := range table(crates) {
			if folder := dig(source, "path"); folder != nil {
				s["dependency "+name] = setting{value: spell(folder), ifUsed: regexp.QuoteMeta(strings.ReplaceAll(name, "-", "_")) + "::"}
			}
		}
	}
	return s
}

var cargoRunning = lazy(`\.(runner|rustc|rustdoc|rustc-(workspace-)?wrapper|rust(doc)?flags)$|^env\.|^alias\.(t|test)$`)

func readCargoConfig(_, src string) settings {
	s := settings{}
	s.put("", decodeTOML(src))
	for key := range s {
		if !cargoRunning.matches(key) {
			delete(s, key)
		}
	}
	return s
}

var (
	xmlNoise    = lazy(`(?s)<!--.*?-->|\s+`)
	pomPlugin   = lazy(`<plugin>.*?</plugin>`)
	pomRunner   = lazy(`maven-(surefire|failsafe)-plugin.*?<configuration>(.*)</configuration>`)
	pomProperty = lazy(`<(skipTests|test|groups|excludedGroups|argLine|testSourceDirectory|(?:maven\.test|surefire)\.[\w.]+)>([^<]*)<`)
	gradleTask  = lazy(`(?ms)^(?:tasks\.)?(?:test|named[(<].*?"test"\)|named\('test'\)|withType[(<]Test[)>]\S*)\s*\{(.*?)^\}|^(?:tasks\.)?test\.[^\n]*`)
)

func readPOM(_, src string) settings {
	s, xml := settings{}, xmlNoise().ReplaceAllString(src, "")
	for _, plugin := range pomPlugin().FindAllString(xml, -1) {
		if match := pomRunner().FindStringSubmatch(plugin); match != nil {
			s[match[1]+".configuration"] = setting{value: s[match[1]+".configuration"].value + match[2]}
		}
	}
	for _, match := range pomProperty().FindAllStringSubmatch(xml, -1) {
		s[match[1]] = setting{value: s[match[1]].value + match[2]}
	}
	return s
}

func readGradle(_, src string) settings {
	s := settings{}
	if tasks := gradleTask().FindAllString(src, -1); tasks != nil {
		s.put("test", significant(strings.Join(tasks, "\n")))
	}
	return s
}
