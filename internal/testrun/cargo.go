package testrun

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

const cargoUsual = "cargo test --workspace"

// docExample ends the name of a test that is an example in the documentation.
const docExample = "(example)"

// cargoBinary is one test binary, or the examples in one crate's documentation.
type cargoBinary struct {
	program   string
	source    string // the crate's root file; of documentation, ""
	announced int    // how many tests it said that it would run; -1 before it says
	repeats   int    // of a name: a test that is marked twice runs twice
	concluded bool
	results   map[string]Status
	outputs   outputs
}

// cargoStream reads the text of `cargo test`, which has no report on stable Rust.
type cargoStream struct {
	sources  map[string]string // by the program's name
	built    bool
	binaries []*cargoBinary
	quoting  string // the test whose captured output is being printed

	header, count, result, captured *regexp.Regexp
}

func newCargoStream() *cargoStream {
	return &cargoStream{
		sources:  map[string]string{},
		header:   regexp.MustCompile(`^\s+(?:Running .*\((.+)\)|Doc-tests \S+)$`),
		count:    regexp.MustCompile(`^running (\d+) tests?$`),
		result:   regexp.MustCompile(`\btest (\S+|\S.* \(line \d+\))(?: - [a-z ]+)? \.\.\. (FAILED|ignored)?`),
		captured: regexp.MustCompile(`^---- (.+) stdout ----$`),
	}
}

func cargoRunner() runner {
	return runner{
		name: "cargo", detect: detectCargo, run: runCargo, language: syntax.Rust, usual: cargoUsual, narrow: "NAME",
		programs: []string{"cargo"},
		starts: func(program string, rest []string) bool {
			toolchain := len(rest) > 0 && strings.HasPrefix(rest[0], "+")
			return program == "cargo" && (beginsWith(rest, "test", "t") || toolchain && beginsWith(rest[1:], "test"))
		},
		selects: true, dependents: cargoDependents,
		settings: []settingsFile{{`Cargo\.toml`, setting.Cargo}, {`\.cargo/config(\.toml)?`, setting.CargoConfig}},
		canary:   func(c *Canary, _ Job, source string) { c.writeRust(source) },
	}
}

func runCargo(ctx context.Context, s *session) error {
	line := words(without(s.cargoCommand(ctx), "--quiet", "-q", "--no-fail-fast", "--nocapture", "--message-format="))
	at := slices.Index(append(line, "--"), "--")
	line = slices.Insert(line, at, "--no-fail-fast", "--message-format=json-render-diagnostics")
	// A target folder shared with the user's tree could hold binaries of other code.
	s.env = append(s.env, "CARGO_TERM_COLOR=never", "CARGO_TERM_QUIET=false", "CARGO_TERM_VERBOSE=false", "RUST_BACKTRACE=0", "CARGO_TARGET_DIR="+filepath.Join(s.dir, "target"))
	stream := newCargoStream()
	if err := s.start(ctx, strings.Join(line, " "), s.cargoFilter(), stream.read); err != nil {
		return err
	}
	if !stream.built && !s.result.TimedOut && s.result.ExitCode != 0 {
		s.broke("", DidNotCompile, regexp.MustCompile(`(?m)^\s+(Compiling|Downloaded|Downloading|Blocking) .*\n`).ReplaceAllString(s.output, ""))
		return nil
	}
	var running []string
	for _, binary := range stream.binaries {
		if len(binary.results) > binary.announced { // trybuild prints a line like a test's for each file that it compiles.
			maps.DeleteFunc(binary.results, func(name string, _ Status) bool { return strings.HasSuffix(name, ".rs") })
		}
		s.cargoResults(binary)
		if binary.announced < 0 || binary.concluded && len(binary.results) <= binary.announced && len(binary.results)+binary.repeats >= binary.announced {
			continue
		}
		if running = s.cargoUnfinished(ctx, binary); !s.result.TimedOut {
			s.broke("", fmt.Sprintf("of %s ended before all had run", s.rel(binary.source)), "Not finished: "+strings.Join(running, ", ")+"\n"+s.output)
		}
	}
	s.conclude(stream.built, running)
	return nil
}

func (c *cargoStream) read(line string) bool {
	if !c.built {
		var message struct {
			Reason, Executable string
			Success            bool
			Target             struct {
				Source string `json:"src_path"`
			}
		}
		if json.Unmarshal([]byte(line), &message) != nil {
			return false
		}
		c.sources[filepath.Base(message.Executable)] = message.Target.Source
		c.built = message.Reason == "build-finished" && message.Success
		return true
	}
	if match := c.header.FindStringSubmatch(line); match != nil && c.quoting == "" {
		binary := &cargoBinary{announced: -1, results: map[string]Status{}, outputs: outputs{}}
		if match[1] != "" {
			binary.program, binary.source = match[1], c.sources[filepath.Base(match[1])]
		}
		c.binaries = append(c.binaries, binary)
		return true
	}
	return len(c.binaries) > 0 && c.readResult(c.binaries[len(c.binaries)-1], line)
}

// readResult takes a test for passed until it is named as failed, because what a
// test prints can come between its name and its result.
func (c *cargoStream) readResult(b *cargoBinary, line string) bool {
	if match := c.captured.FindStringSubmatch(line); match != nil && b.results[match[1]] != "" {
		c.quoting, b.results[match[1]] = match[1], Failed
	} else if line == "failures:" {
		c.quoting = ""
	} else if c.quoting != "" {
		b.outputs.add(c.quoting, line+"\n")
	} else if match := c.count.FindStringSubmatch(line); match != nil {
		n, _ := strconv.Atoi(match[1])
		b.announced, b.concluded = max(b.announced, 0)+n, false // Documentation runs in several batches.
	} else if strings.HasPrefix(line, "test result: ") {
		b.concluded = true
	} else if match := c.result.FindStringSubmatch(line); match != nil {
		if b.results[match[1]] != "" {
			b.repeats++
		}
		if b.results[match[1]] != Failed {
			b.results[match[1]] = map[string]Status{"": Passed, "FAILED": Failed, "ignored": Skipped}[match[2]]
		}
		if strings.HasSuffix(line, "... ") {
			delete(b.results, match[1]) // With one thread, the name is printed before the test runs.
		}
	} else if name, listed := strings.CutPrefix(line, "    "); listed && b.results[name] != "" {
		b.results[name] = Failed
	} else {
		return false
	}
	return true
}

func (s *session) cargoResults(b *cargoBinary) {
	example := regexp.MustCompile(`^(.+?) - (.*?) ?\(line (\d+)\)$`)
	for _, name := range slices.Sorted(maps.Keys(b.results)) {
		test := Test{Name: name, Status: b.results[name], Output: b.outputs.of(name)}
		if match := example.FindStringSubmatch(name); match != nil {
			test.File, test.Name = s.rel(match[1]), strings.TrimSpace(match[2]+" "+docExample)
			test.Line, _ = strconv.Atoi(match[3])
			test.ID = identify(test.File, test.Name)
		} else {
			test.ID = identify(s.rel(b.source), name)
			test.File, test.Line = s.rustPlace(s.rel(b.source), strings.Split(name, "::"))
		}
		s.tests = append(s.tests, test)
	}
}

// IsExample reports an example in Rust's documentation.
func (t Test) IsExample() bool {
	return strings.HasSuffix(t.Name, docExample) && path.Ext(t.File) == ".rs"
}

// rustPlace follows a test's modules from the crate's root file to its own.
func (s *session) rustPlace(file string, modules []string) (string, int) {
	dir := path.Dir(file)
	for _, module := range modules[:len(modules)-1] {
		dir = path.Join(dir, module)
		for _, candidate := range []string{dir + ".rs", dir + "/mod.rs"} {
			if exists(s.Root, candidate) && strings.Contains(s.read(file), "mod "+module+";") {
				file = candidate
			}
		}
	}
	source := s.read(file)
	if at := strings.LastIndex(source, "fn "+modules[len(modules)-1]+"("); at >= 0 {
		return file, strings.Count(source[:at], "\n") + 1
	}
	return file, 0
}

// cargoUnfinished asks a binary for its tests, and lists those with no result.
func (s *session) cargoUnfinished(ctx context.Context, b *cargoBinary) (names []string) {
	if b.program == "" {
		return []string{"the documentation's examples"}
	}
	list, _, _ := process.Capture(ctx, process.Command{Args: []string{b.program, "--list"}, Dir: s.dir, Env: s.environ(), Sandbox: s.Sandbox, Timeout: 10 * time.Second})
	for line := range strings.Lines(list) {
		if name, ok := strings.CutSuffix(line, ": test\n"); ok && b.results[name] == "" {
			names = append(names, name)
		}
	}
	return names
}

// detectCargo finds each outermost crate or workspace.
func detectCargo(p Project) (suites []config.Suite) {
	for _, dir := range p.holding("Cargo.toml") {
		if !covered(suites, dir) {
			suites = append(suites, config.Suite{Runner: "cargo", Dir: dir})
		}
	}
	return suites
}
