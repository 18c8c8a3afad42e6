package testrun

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/htmlindex"

	"pear/internal/config"
	"pear/internal/syntax"
	"pear/internal/testrun/setting"
	"pear/internal/text"
)

// junitCase is a <testcase> element.
type junitCase struct {
	Name     string       `xml:"name,attr"`
	Class    string       `xml:"classname,attr"`
	File     string       `xml:"file,attr"`
	Line     string       `xml:"line,attr"`
	Status   string       `xml:"status,attr"`
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
	Skipped  *struct{}    `xml:"skipped"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func junitRunner() runner {
	return runner{
		name: "junit", detect: detectMaven, run: runJUnit,
		settings: []settingsFile{{`pom\.xml`, setting.POM}, {`\.mvn/(maven|jvm)\.config`, setting.Lines(`(?i)test|surefire|javaagent`)}},
		canary: func(c *Canary, job Job, source string) {
			if syntax.LanguageOf(c.Path) == syntax.Java && strings.Contains(job.Suite.Command, mavenGoesOn) {
				c.writeJava(source)
			}
		},
	}
}

// runJUnit runs any command that writes JUnit XML: to the files that the suite
// names, or else to $JUNIT_XML.
func runJUnit(ctx context.Context, s *session) error { return s.runForJUnit(ctx, s.Suite.Command) }

func (s *session) runForJUnit(ctx context.Context, line string, args ...string) error {
	fresh := filepath.Join(s.temp, "junit.xml")
	s.env = append(s.env, "JUNIT_XML="+fresh)
	for _, stale := range s.junitReports() {
		if err := os.Remove(stale); err != nil {
			return err
		}
	}
	if err := s.start(ctx, line, args, nil); err != nil {
		return err
	}
	reports := s.junitReports()
	if exists(fresh) {
		reports = append(reports, fresh)
	}
	complete, classes := len(reports) > 0, sync.OnceValue(s.classFiles)
	for _, report := range reports {
		if err := s.junitReport(report, classes); err != nil {
			complete, s.output = false, s.rel(report)+": "+err.Error()+"\n"+s.output
		}
	}
	s.conclude(complete, nil)
	return nil
}

// junitReports lists the files that the suite's glob names, without following
// a link out of the checkout.
func (s *session) junitReports() []string {
	if s.Suite.Report == "" {
		return nil
	}
	names, _ := doublestar.Glob(os.DirFS(s.Root), path.Join(s.Suite.Dir, s.Suite.Report), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	var reports []string
	for _, name := range names {
		if dir, err := filepath.EvalSymlinks(filepath.Join(s.Root, path.Dir(name))); err == nil && Within(s.Root, dir) {
			reports = append(reports, filepath.Join(dir, path.Base(name)))
		}
	}
	return reports
}

func (s *session) junitReport(name string, classes func() map[string][]string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return readJUnit(file, func(c junitCase) { s.tests = append(s.tests, s.junitTest(c, classes)) })
}

// readJUnit hands over each test case of a report, however its suites nest.
func readJUnit(r io.Reader, each func(junitCase)) error {
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = func(charset string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(charset)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	for found := false; ; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && !found:
			return errors.New("it holds no <testsuite>")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		element, _ := token.(xml.StartElement)
		found = found || strings.HasPrefix(element.Name.Local, "testsuite")
		if element.Name.Local == "testcase" {
			var c junitCase
			if err := decoder.DecodeElement(&c, &element); err != nil {
				return err
			}
			each(c)
		}
	}
}

func (s *session) junitTest(c junitCase, classes func() map[string][]string) Test {
	class := strings.TrimPrefix(path.Join(s.Suite.Dir, c.Class), "./")
	test := Test{ID: identify(class, c.Name), Name: c.Name, File: s.rel(c.File), Status: Passed}
	if outer, _, _ := strings.Cut(strings.ReplaceAll(c.Class, ".", "/"), "$"); c.File == "" && outer != "" {
		for _, file := range classes()[path.Base(outer)] {
			if strings.HasSuffix(strings.TrimSuffix("/"+file, path.Ext(file)), "/"+outer) {
				test.File = file
			}
		}
	}
	method := c.Name
	if at := strings.IndexAny(c.Name, "(["); at > 0 {
		method = c.Name[:at]
		test.Family = identify(class, method)
	}
	if test.Line, _ = strconv.Atoi(c.Line); test.Line == 0 && c.Class != "" {
		if before, _, found := strings.Cut(s.read(test.File), " "+method+"("); found {
			test.Line = strings.Count(before, "\n") + 1
		}
	}
	if c.Skipped != nil || c.Status == "notrun" || c.Status == "disabled" {
		test.Status = Skipped
	}
	for _, fault := range slices.Concat(c.Failures, c.Errors) {
		test.Status = Failed
		test.Output += text.Clip(cmp.Or(strings.TrimSpace(fault.Text), fault.Message), outputLimit) + "\n"
	}
	return test
}

// classFiles indexes the suite's source files by the class that each would hold.
func (s *session) classFiles() map[string][]string {
	classes := map[string][]string{}
	_ = filepath.WalkDir(s.dir, func(name string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(name); err == nil && slices.Contains([]string{".java", ".kt", ".scala", ".groovy", ".py"}, ext) {
			class := strings.TrimSuffix(entry.Name(), ext)
			classes[class] = append(classes[class], s.rel(name))
		}
		return nil
	})
	return classes
}

// mavenGoesOn makes Maven run every module's tests, whatever fails.
const mavenGoesOn = "-Dmaven.test.failure.ignore=true"

// detectMaven finds each outermost Maven project that has tests.
func detectMaven(p Project) []config.Suite {
	suites := p.outermost("junit", inJavaTests, "pom.xml")
	for i, suite := range suites {
		program := "mvn"
		if slices.Contains(p.Files, path.Join(suite.Dir, "mvnw")) {
			program = "./mvnw"
		}
		suites[i].Command, suites[i].Report = program+" -B -q test "+mavenGoesOn, "**/target/surefire-reports/TEST-*.xml"
	}
	return suites
}

// inJavaTests reports a file in the folder where Maven and Gradle look for tests.
func inJavaTests(file string) bool { return strings.Contains(file, "src/test/") }
