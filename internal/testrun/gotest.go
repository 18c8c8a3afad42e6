package testrun

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/testrun/setting"
	"pear/internal/testrun/watch"

	"github.com/tidwall/gjson"
	"golang.org/x/mod/modfile"
)

// goEvent is a line of `go test -json`.
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

var goStatuses = map[string]Status{"pass": Passed, "fail": Failed, "skip": Skipped}

// goPackage is what one run of one test binary said.
type goPackage struct {
	results   map[string]Status
	outputs   outputs  // by test; the package's own is under ""
	running   []string // begun, and neither paused nor ended
	outcome   string   // pass, fail or skip; empty if it never ended
	build     string   // the build that failed
	concluded bool     // the binary printed its closing PASS or FAIL
}

func newGoPackage() *goPackage { return &goPackage{results: map[string]Status{}, outputs: outputs{}} }

// goStream reads the output of one `go test -json`.
type goStream struct {
	packages map[string]*goPackage
	builds   outputs
}

// AnyGoFile names the package of its folder among a job's files. The package is built even if it has no test.
const AnyGoFile = "*_test.go"

func goRunner() runner {
	return runner{
		name: "go", detect: detectGo, run: runGo, language: syntax.Go, isolated: true, filters: true, records: true, usual: "go test ./...", narrow: "-run NAME",
		starts: startsGo, programs: []string{"go"},
		settings: []settingsFile{{`go\.(mod|work)`, setting.GoMod}},
		canary: func(c *Canary, job Job, source string) {
			if strings.HasSuffix(c.Path, "_test.go") {
				c.writeGo(filepath.Join(job.Root, c.Beside), source)
			}
		},
	}
}

func runGo(ctx context.Context, s *session) error {
	packages := s.goPatterns()
	if len(packages) == 0 {
		return nil // The command leaves out the files of interest.
	}
	s.prebuilt = s.keepsBinary(packages) && exists(s.Binary)
	s.goNarrow()
	stream, err := s.goTest(ctx, packages)
	if err == nil && s.result.ExitCode != 0 && strings.Contains(fmt.Sprint(s.output, stream.builds), "listed in go.work") {
		s.env = append(s.env, "GOWORK=off") // The module is no part of the workspace around it.
		stream, err = s.goTest(ctx, packages)
	}
	if err != nil {
		return err
	}
	result, output := s.result, s.output
	var running []string
	for _, name := range slices.Sorted(maps.Keys(stream.packages)) {
		hung, err := s.goPackage(ctx, name, stream)
		if err != nil {
			return err
		}
		running = append(running, hung...)
	}
	if !s.result.TimedOut {
		s.result, s.output = result, output
	}
	if len(stream.packages) > 0 || !strings.Contains(output, "matched no packages") {
		s.conclude(len(stream.packages) > 0, running)
	}
	return nil
}

// goPatterns returns the packages to test, as words for a shell: the command's own, or those of them that hold files of interest.
func (s *session) goPatterns() (patterns []string) {
	own := readGoCommand(s.command()).packages
	if own == nil && s.call != nil {
		own = []string{"."}
	} else if own == nil {
		own = []string{"./..."}
	}
	files := slices.DeleteFunc(slices.Clone(s.Files), func(file string) bool { return !strings.HasSuffix(file, "_test.go") })
	if len(files) == 0 {
		return own
	}
	for _, file := range files {
		dir := path.Dir(file)
		word := watch.Quote(filepath.Join(s.Root, dir))
		if path.Base(file) == AnyGoFile && !s.goBuilds(dir) {
			continue
		}
		if !slices.Contains(patterns, word) && slices.ContainsFunc(own, func(pattern string) bool { return s.goSelects(pattern, dir) }) {
			patterns = append(patterns, word)
		}
	}
	return patterns
}

func (s *session) goTest(ctx context.Context, packages []string, more ...string) (*goStream, error) {
	if s.prebuilt {
		return s.goBinary(ctx, more)
	}
	stream := &goStream{packages: map[string]*goPackage{}, builds: outputs{}}
	flags := []string{"-json", "-count=1", "-failfast=false", "-timeout=" + (2 * s.Timeout).String()}
	if s.Names != nil {
		flags = append(flags, "-vet=off", "-run="+strings.Join(s.Names, "|")) // The whole run has been vetted.
	}
	if s.keepsBinary(packages) {
		flags = append(flags, "-o="+s.Binary, "-gcflags=-e") // The compiler then names every error, and not just ten.
	}
	if s.goNeeded != nil {
		flags = append(flags, "-run=^("+strings.Join(s.goNeeded, "|")+")$")
	}
	command := readGoCommand(s.command())
	// The packages come before any flag of the tests' own, after which go takes none.
	at := slices.Index(command.start, "test") + 1
	if at == 0 || slices.Contains(command.start, "-C") {
		at = len(command.start)
	}
	line := slices.Concat(command.start[:at], packages, command.start[at:], []string{watch.Quote(append(flags, more...)...)}, command.tail)
	err := s.start(ctx, strings.Join(line, " "), nil, stream.read)
	s.run.Command = cmp.Or(s.Suite.Command, "go test")
	return stream, err
}

func (g *goStream) read(line string) bool {
	e := readGoEvent(line)
	if e.Action == "" {
		return false
	}
	if e.Package == "" {
		g.builds.add(e.ImportPath, e.Output)
		return true
	}
	p := g.packages[e.Package]
	if p == nil {
		p = newGoPackage()
		g.packages[e.Package] = p
	}
	p.apply(e)
	return true
}

// readGoEvent returns the zero event for any other line. A test takes four lines, which encoding/json reads several times as slowly.
func readGoEvent(line string) (e goEvent) {
	if !strings.HasPrefix(line, "{") || !gjson.Valid(line) {
		return e
	}
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "Action":
			e.Action = value.Str
		case "Package":
			e.Package = value.Str
		case "Test":
			e.Test = value.Str
		case "Output":
			e.Output = value.Str
		case "ImportPath":
			e.ImportPath = value.Str
		case "FailedBuild":
			e.FailedBuild = value.Str
		}
		return true
	})
	return e
}

func (p *goPackage) apply(e goEvent) {
	status, ended := goStatuses[e.Action]
	switch {
	case e.Action == "output":
		p.concluded = p.concluded || e.Test == "" && (e.Output == "PASS\n" || e.Output == "FAIL\n")
		if line := strings.TrimSpace(e.Output); !strings.HasPrefix(line, "=== ") && !strings.HasPrefix(line, "--- FAIL: ") && !strings.HasPrefix(line, "--- PASS: ") {
			p.outputs.add(e.Test, e.Output)
		}
	case e.Test == "":
		if ended {
			p.outcome, p.build = e.Action, e.FailedBuild
		}
	case e.Action == "run" || e.Action == "cont":
		p.running = append(p.running, e.Test)
	case e.Action == "pause" || ended:
		p.running = slices.DeleteFunc(p.running, func(name string) bool { return name == e.Test })
		if ended && p.results[e.Test] != Failed {
			if p.results[e.Test] = status; status != Failed {
				delete(p.outputs, e.Test)
			}
		}
	}
}

// goPackage records one package's tests, and returns those that hung. A panic
// or an exit ends the whole binary, so the tests that it hid are run again.
func (s *session) goPackage(ctx context.Context, name string, stream *goStream) (hung []string, err error) {
	dir := s.goDir(name)
	declared := s.goDeclared(dir)
	waiting := slices.Sorted(maps.Keys(declared))
	for p := stream.packages[name]; p != nil; p = stream.packages[name] {
		if s.result.TimedOut && p.outcome == "" {
			hung = p.running
		}
		failed := s.goResults(dir, p, declared)
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(test string) bool { return p.results[test] != "" })
		if p.concluded && (failed || p.outcome == "pass") || p.outcome == "skip" || !p.concluded && failed && len(waiting) == 0 {
			return hung, nil
		}
		if s.result.TimedOut {
			break
		}
		if p.concluded || len(waiting) == before || !failed {
			s.goBroke(dir, p, stream)
			break
		}
		if stream, err = s.goTest(ctx, []string{watch.Quote(name)}, "-run=^("+strings.Join(waiting, "|")+")$"); err != nil {
			return nil, err
		}
	}
	for _, name := range waiting {
		test := declared[name]
		test.Status, test.Unreached = Failed, true
		s.tests = append(s.tests, test)
	}
	return hung, nil
}

// goResults records the results of one binary, and reports whether any is a failure.
func (s *session) goResults(dir string, p *goPackage, declared map[string]Test) (failed bool) {
	for _, name := range p.running {
		if !strings.HasPrefix(name, "Benchmark") {
			p.results[name] = Failed
			p.outputs.add(name, "The test binary ended while this test was running.\n")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.results)) {
		top, _, nested := strings.Cut(name, "/")
		if p.results[top] == "" {
			continue // It was paused when another test ended the binary, and will run again.
		}
		test := declared[top]
		test.ID, test.Name, test.File = identify(dir, name), name, cmp.Or(test.File, dir)
		if test.Status = p.results[name]; test.Status == Failed {
			test.Output = withoutNoise(test.File, p.outputs.of(name))
		}
		if nested {
			test.Family = identify(dir, top)
		}
		failed = failed || test.Status == Failed
		s.tests = append(s.tests, test)
	}
	return failed
}

func (s *session) goBroke(dir string, p *goPackage, stream *goStream) {
	output := p.outputs.of("")
	switch {
	case p.build != "" || strings.Contains(output, " failed]"):
		s.broke(dir, DidNotCompile, cmp.Or(stream.builds.of(p.build), s.output, output))
	case p.concluded:
		s.broke(dir, failedOutside, output)
	default:
		s.broke(dir, "ended before all had run", output)
	}
	s.run.Breaks[len(s.run.Breaks)-1].Package = true
}

// goDir returns a package's folder, from the repository's root.
func (s *session) goDir(pkg string) string {
	var dirs []string
	for _, part := range slices.Backward(s.Suite.Parts) { // A workspace's command may name any of its modules.
		dirs = append(dirs, part.Dir)
	}
	for dir := s.Suite.Dir; !slices.Contains(dirs[len(s.Suite.Parts):], "."); dir = path.Dir(dir) {
		dirs = append(dirs, path.Clean(dir))
	}
	for _, dir := range dirs {
		module := modfile.ModulePath([]byte(s.read(path.Join(dir, "go.mod"))))
		if rest, ok := strings.CutPrefix(pkg+"/", module+"/"); ok && module != "" {
			return path.Join(dir, rest)
		}
	}
	return s.rel(pkg)
}
