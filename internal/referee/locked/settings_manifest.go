package locked

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"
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
	pytestNoise = lazy(`^(-[vq]+|-r\w+|--(verbose|quiet|showlocals|strict-(markers|config)|(color|tb|durations|cov-report)=\S+))$`)
)

// readPytestINI returns nothing for a broken file, all of whose settings then count as removed.
func readPytestINI(_, src string) settings {
	s := settings{}
	file, err := ini.LoadSources(ini.LoadOptions{AllowPythonMultilineValues: true, IgnoreInlineComment: true, IgnoreContinuation: true, SkipUnrecognizableLines: true}, []byte(src))
	if err != nil {
		return s
	}
	for _, key := range append(file.Section("pytest").Keys(), file.Section("tool:pytest").Keys()...) {
		s.putPytest(key.Name(), strings.Join(significant(key.Value()), " "))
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
	pomProperty = lazy(`^(skipTests|test|groups|excludedGroups|argLine|testSourceDirectory|(maven\.test|surefire)\.[\w.]+)$`)
	gradleTask  = lazy(`(?ms)^(?:tasks\.)?(?:test|named[(<].*?"test"\)|named\('test'\)|withType[(<]Test[)>]\S*)\s*\{(.*?)^\}|^(?:tasks\.)?test\.[^\n]*`)
)

// element is any element of XML.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) String() string {
	return fmt.Sprint(e.XMLName.Local, strings.Fields(e.Text), e.Children)
}

// readPOM returns nothing for a broken file, all of whose settings then count as removed.
func readPOM(_, src string) settings {
	s, decoder := settings{}, xml.NewDecoder(strings.NewReader(src))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Entity = xml.HTMLEntity
	var project element
	if decoder.Decode(&project) == nil {
		s.putMaven(project, "")
	}
	return s
}

// putMaven records the properties that steer tests, and the configuration of a plugin that runs them.
func (s settings) putMaven(e element, plugin string) {
	for _, child := range e.Children {
		if id := strings.TrimSpace(child.Text); child.XMLName.Local == "artifactId" && (id == "maven-surefire-plugin" || id == "maven-failsafe-plugin") {
			plugin = strings.Split(id, "-")[1]
		}
	}
	for _, child := range e.Children {
		switch key := child.XMLName.Local; {
		case key == "configuration" && plugin != "":
			s[plugin+"."+key] = setting{value: s[plugin+"."+key].value + child.String()}
		case pomProperty.matches(key):
			s[key] = setting{value: s[key].value + child.String()}
		default:
			s.putMaven(child, plugin)
		}
	}
}

func readGradle(_, src string) settings {
	s := settings{}
	if tasks := gradleTask().FindAllString(src, -1); tasks != nil {
		s.put("test", significant(strings.Join(tasks, "\n")))
	}
	return s
}
