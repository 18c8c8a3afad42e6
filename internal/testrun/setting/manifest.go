package setting

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"
)

func decodeTOML(src string) any {
	var value map[string]any
	if toml.Unmarshal([]byte(src), &value) != nil {
		return nil
	}
	return value
}

// Pear reads Pear's own tests and checks.
func Pear(_, src string) Values {
	s, file := Values{}, decodeTOML(src)
	s.put("tests", dig(file, "tests"))
	s.put("checks", dig(file, "checks"))
	return s
}

// Pyproject reads pytest's options and plugins in TOML.
func Pyproject(_, src string) Values {
	s, file := Values{}, decodeTOML(src)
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

var pytestNoise = lazy(`^(-[vq]+|-r\w+|--(verbose|quiet|showlocals|strict-(markers|config)|(color|tb|durations|cov-report)=\S+))$`)

// PytestINI reads pytest's options in INI.
func PytestINI(_, src string) Values {
	s := Values{}
	file, err := ini.LoadSources(ini.LoadOptions{AllowPythonMultilineValues: true, IgnoreInlineComment: true, IgnoreContinuation: true, SkipUnrecognizableLines: true}, []byte(src))
	if err != nil {
		return s
	}
	for _, key := range append(file.Section("pytest").Keys(), file.Section("tool:pytest").Keys()...) {
		s.putPytest(key.Name(), strings.Join(Significant(key.Value()), " "))
	}
	return s
}

// putPytest records an option as its words, which is how all of pytest's formats agree.
func (s Values) putPytest(key string, value any) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	var words []string
	for word := range strings.FieldsSeq(fmt.Sprintln(list...)) {
		if !pytestNoise().MatchString(word) {
			words = append(words, word)
		}
	}
	if words != nil {
		s.put("pytest."+key, words)
	}
}

var goReplacement = lazy(`(?m)^\s*(?:replace\s+)?(\S+)(?:\s+v\S+)?\s*=>\s*(\S+)`)

// GoMod reads the replacements of modules.
func GoMod(_, src string) Values {
	s := Values{}
	for _, match := range goReplacement().FindAllStringSubmatch(src, -1) {
		s.redirect("replace", match[1], match[2])
	}
	return s
}

// Cargo reads what a crate's manifest says of its tests.
func Cargo(_, src string) Values {
	s, manifest := Values{}, decodeTOML(src)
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
				s["test."+name+"."+key] = Value{Text: spell(value), IfThere: usual}
			}
		}
	}
	for _, crates := range []any{dig(manifest, "dev-dependencies"), dig(manifest, "patch", "crates-io")} {
		for name, source := range table(crates) {
			if folder := dig(source, "path"); folder != nil {
				s["dependency "+name] = Value{Text: spell(folder), IfUsed: regexp.QuoteMeta(strings.ReplaceAll(name, "-", "_")) + "::"}
			}
		}
	}
	return s
}

var cargoRunning = lazy(`\.(runner|rustc|rustdoc|rustc-(workspace-)?wrapper|rust(doc)?flags)$|^env\.|^alias\.(t|test)$`)

// CargoConfig reads how cargo builds and starts tests.
func CargoConfig(_, src string) Values {
	s := Values{}
	s.put("", decodeTOML(src))
	for key := range s {
		if !cargoRunning().MatchString(key) {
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

// POM reads what a Maven project says of its tests.
func POM(_, src string) Values {
	s, decoder := Values{}, xml.NewDecoder(strings.NewReader(src))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Entity = xml.HTMLEntity
	var project element
	if decoder.Decode(&project) == nil {
		s.putMaven(project, "")
	}
	return s
}

// putMaven records the properties that steer tests, and the configuration of a plugin that runs them.
func (s Values) putMaven(e element, plugin string) {
	for _, child := range e.Children {
		if id := strings.TrimSpace(child.Text); child.XMLName.Local == "artifactId" && (id == "maven-surefire-plugin" || id == "maven-failsafe-plugin") {
			plugin = strings.Split(id, "-")[1]
		}
	}
	for _, child := range e.Children {
		switch key := child.XMLName.Local; {
		case key == "configuration" && plugin != "":
			s[plugin+"."+key] = Value{Text: s[plugin+"."+key].Text + child.String()}
		case pomProperty().MatchString(key):
			s[key] = Value{Text: s[key].Text + child.String()}
		default:
			s.putMaven(child, plugin)
		}
	}
}

// Gradle reads a build script's test tasks.
func Gradle(_, src string) Values {
	s := Values{}
	if tasks := gradleTask().FindAllString(src, -1); tasks != nil {
		s.put("test", Significant(strings.Join(tasks, "\n")))
	}
	return s
}

// Bunfig reads the test table of Bun's settings.
func Bunfig(_, src string) Values {
	s := Values{}
	s.put("test", dig(decodeTOML(src), "test"))
	return s
}
