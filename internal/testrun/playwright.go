package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/process"
	"pear/internal/syntax"
	"pear/internal/testrun/setting"
	"pear/internal/text"
)

const playwright = "playwright"

func playwrightRunner() runner {
	return runner{
		name: playwright, detect: detectPlaywright, run: runPlaywright, canary: playwrightCanary,
		language: syntax.JavaScript, isolated: true, usual: "playwright test", narrow: "FILE",
		settings: []settingsFile{{playwrightSettings, playwrightValues}},
		starts: func(program string, rest []string) bool {
			return program == playwright && slices.Contains(rest, "test")
		},
		// Without Playwright the suite is left out, and the rest is judged.
		installed: func(context.Context, Job) error { return nil },
	}
}

// playwrightValues reads settings that concern no other runner's tests, so that a project may take up Playwright unasked.
func playwrightValues(name, src string) setting.Values {
	values := setting.RunnerScript(name, src)
	for key, value := range values {
		value.IfUsed = `(from|require\() *["'][^"']*playwright`
		values[key] = value
	}
	return values
}

// runPlaywright runs the suite's command as it is. Pear steps in from inside the
// process that turns out to be Playwright: see reporters/playwright-start.cjs.
func runPlaywright(ctx context.Context, s *session) error {
	s.run.Partial, s.run.Specs = s.Files != nil, s.Files
	if !s.hasPlaywright() {
		s.omit(obstacle{}.omission())
		return nil
	}
	if err := s.installPlaywright(); err != nil {
		return err
	}
	// The first Node process notes which ports are taken, so one comes before any server that the command starts.
	if err := s.start(ctx, "node -e 0 || exit\n"+s.command(), nil, nil); err != nil {
		return err
	}
	s.run.Command = s.command()

	var plan struct {
		Omissions []obstacle
		Whole     bool
	}
	s.readJSON("plan.json", &plan)
	for _, o := range plan.Omissions {
		s.omit(o.omission())
	}
	if plan.Whole {
		return nil
	}
	complete, running := s.readEvents()
	var found browserRun
	s.readJSON("browser.json", &found)
	if found.Whole != nil {
		s.tests, s.run.Breaks = nil, nil
		s.omit(found.Whole.omission())
		return nil
	}
	if len(found.Tests) != len(s.tests) {
		s.tests, complete = nil, false
	}
	s.conclude(complete, running)
	s.addBrowserResults(found.Tests)
	return nil
}

// hasPlaywright reports whether the suite's packages hold Playwright. A program of that name on PATH may be Python's.
func (s *session) hasPlaywright() bool {
	if slices.ContainsFunc(packageBins(s.dir), func(bin string) bool { return exists(bin, playwright) }) {
		return true
	}
	if exists(s.dir, ".pnp.cjs") || exists(s.Root, ".pnp.cjs") {
		return true
	}
	return !detectedCommand.MatchString(s.command()) // A person's own command may find it anywhere.
}

func (s *session) installPlaywright() error {
	for _, name := range []string{"playwright.cjs", "playwright-settings.cjs", "playwright-guard.cjs", "playwright-servers.cjs"} {
		if _, err := s.install(name); err != nil {
			return err
		}
	}
	start, err := s.install("playwright-start.cjs")
	if err != nil {
		return err
	}
	if err := s.shimNode(start); err != nil {
		return err
	}
	s.prepend("PATH", packageBins(s.dir)...)
	options := process.Getenv(s.environ(), "NODE_OPTIONS") + ` --require "` + start + `"`
	// The other two would open a window, or have every test wait for a person.
	s.env = append(s.env, "NODE_OPTIONS="+strings.TrimSpace(options), "PWDEBUG=", "PWTEST_WATCH=")
	job, err := json.Marshal(map[string][]string{"files": s.wanted()})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.temp, "job.json"), job, 0o600)
}

// shimNode has Playwright load Pear's file even if a script replaces NODE_OPTIONS. Without it, nothing would guard other servers.
func (s *session) shimNode(start string) error {
	dirs := filepath.SplitList(process.Getenv(s.environ(), "PATH"))
	at := slices.IndexFunc(dirs, func(dir string) bool { return exists(dir, "node") })
	if at < 0 {
		return nil // The command will say so.
	}
	bin := filepath.Join(s.temp, "bin")
	// The second time that one process comes here, a version manager has looked for node on PATH. It must not find this one again.
	script := fmt.Sprintf(`#!/bin/sh
if [ "$PEAR_NODE_PID" = $$ ]; then export PATH=%s; fi
export PEAR_NODE_PID=$$
case " $* " in *playwright*" test "*) set -- --require %s "$@" ;; esac
exec %s "$@"
`, text.ShellQuote(strings.Join(dirs, ":")), text.ShellQuote(start), text.ShellQuote(filepath.Join(dirs[at], "node")))
	s.prepend("PATH", bin)
	return errors.Join(os.Mkdir(bin, 0o700), os.WriteFile(filepath.Join(bin, "node"), []byte(script), 0o700))
}

// readJSON leaves the value as it is if the run did not get as far as writing the file.
func (s *session) readJSON(name string, value any) {
	if data, err := os.ReadFile(filepath.Join(s.temp, name)); err == nil {
		_ = json.Unmarshal(data, value) // Half a file is no report, which the events show too.
	}
}

// browserRun is what the reporter knows beyond the events.
type browserRun struct {
	Whole *obstacle     // what kept every test from running
	Tests []browserTest // in the order of the events
}

type browserTest struct {
	Project           string
	Screenshot, Trace string
	Retried           bool
	Obstacle          *obstacle
	Refused           *obstacle // the first server that its page was kept from
}

// addBrowserResults completes the tests, and takes out those that could not run.
func (s *session) addBrowserResults(results []browserTest) {
	var ran []Test
	for i, test := range s.tests {
		result := results[i]
		suffix := projectSuffix(result.Project)
		test.ID, test.Name = test.ID+suffix, test.Name+suffix
		if result.Obstacle != nil {
			o := result.Obstacle.omission()
			o.File, o.Test = test.File, s.Secrets.Redact(test.ID)
			s.omit(o)
			continue
		}
		test.Browser, test.Retried = true, result.Retried
		test.Screenshot, test.Trace = s.keep(test, result.Screenshot), s.keep(test, result.Trace)
		if result.Refused != nil {
			test.Refused = result.Refused.Origin
			test.Output += "\nPear kept the page from calling " + test.Refused + ", as it did not start that server from the checkout."
		}
		ran = append(ran, test)
	}
	s.tests = ran
}

func projectSuffix(project string) string {
	if project == "" {
		return ""
	}
	return " [" + project + "]"
}

// obstacle is what keeps browser tests from running. With no field set, Playwright itself is missing.
type obstacle struct {
	Project  string // if it holds for that one alone
	Browser  string // is not installed
	Origin   string // is a server that Pear did not start
	Local    bool   // it is on this machine
	Unserved bool   // nothing started the server
}

func (o obstacle) omission() Omission {
	const addServer = "Have webServer in Playwright's settings start the application, and point baseURL at it."
	omission := Omission{Project: o.Project, Machine: true}
	switch {
	case o.Browser != "":
		omission.Reason = "the browser " + o.Browser + " is not installed"
		omission.Fix = "Install it with `npx playwright install --with-deps " + o.Browser + "`."
	case o.Local:
		omission.PortTaken = true
		omission.Reason = "they would test " + o.Origin + ", where a server that Pear did not start is running"
		omission.Fix = "Stop that server, such as your dev server, or give the tests a webServer on another port."
	case o.Origin != "":
		omission.Reason = "they would test " + o.Origin + ", which Pear did not start from the checkout"
		omission.Fix, omission.Machine = addServer, false
	case o.Unserved:
		omission.Reason = "nothing starts the server that they test"
		omission.Fix, omission.Machine = addServer, false
	default:
		omission.Reason, omission.Fix = "Playwright is not installed", "Install the project's dependencies."
	}
	return omission
}

func (s *session) omit(o Omission) {
	s.run.Command = cmp.Or(s.run.Command, s.command())
	o.Reason = s.Secrets.Redact(o.Reason)
	s.run.Omitted = append(s.run.Omitted, o)
}

// inSeries matches a file in which one failure skips all the later tests, and so would skip the canary.
var inSeries = regexp.MustCompile(`(?m)^test\.describe\.configure\([^)]*serial`)

// playwrightCanary has the canary's tests tell Playwright that they will fail. Otherwise each would
// be retried, cost a new browser, and hold back the projects that depend on its own.
func playwrightCanary(c *Canary, _ Job, source string) {
	if inSeries.MatchString(source) {
		return
	}
	if c.writeScript(source); c.Source == nil {
		return
	}
	const plain = `typeof test === "function" ? test : () => {}`
	const failing = `typeof test === "function" ? (title, body) => test(title, () => { ` +
		`test.info().annotations.push({ type: "canary", description: "planted by Pear" }); ` +
		`test.fail(!title.endsWith("_control")); return body(); }) : () => {}`
	c.Source = []byte(source + strings.Replace(string(c.Source[len(source):]), plain, failing, 1))
}
