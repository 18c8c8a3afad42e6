package service

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"pear/internal/config"
	"pear/internal/environment/address"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file runs environment.up and environment.down.

const upLimit = 10 * time.Minute

// upScript runs a command, and then stays, since all that a program of Pear's starts ends with it.
// The output goes to files, as the servers that the command starts keep it open.
const upScript = `sh -c "$1" >"$PEAR_SERVICES/.stdout" 2>"$PEAR_SERVICES/.stderr" </dev/null; echo "$? is its exit code"; exec sleep 2147483647`

// started is what one run of environment.up has started.
type started struct {
	startRecord
	keeper   *background
	lock     *flock.Flock // held on the record, which a kill leaves
	key      string       // of the migrations that its databases are for
	migrated bool
}

// startRecord is all that is needed to end some services.
type startRecord struct {
	Name    string // for PEAR_CHECKOUT
	Folder  string // for PEAR_SERVICES
	Down    string
	Dir     string
	Sandbox *process.Sandbox
	Printed map[string]string
}

func (r startRecord) mark() string { return "PEAR_CHECKOUT=" + r.Name }

// environ returns the variables that both commands get. By itself, Docker Compose names a
// project for its folder, and would take the user's containers for the checkout's.
func (r startRecord) environ() []string {
	return []string{r.mark(), "PEAR_SERVICES=" + r.Folder, "COMPOSE_PROJECT_NAME=" + r.Name}
}

func recordsDir(ws *workspace.Workspace) string { return filepath.Join(ws.StateDir(), "services") }

// runUp starts the checkout's services, unless those that run were built by the same migrations.
func (p *provision) runUp(ctx context.Context) error {
	if p.Settings.Up == "" {
		return nil
	}
	if p.started != nil && p.started.key != p.recipe.key() {
		p.runDown()
	}
	if p.started == nil {
		if err := p.startServices(ctx); err != nil {
			p.runDown()
			return err
		}
	}
	p.give(p.started.Printed)
	return nil
}

func (p *provision) startServices(ctx context.Context) (err error) {
	p.Progress("Starting services: " + text.Line(p.Settings.Up, 80))
	s := &started{key: p.recipe.key()}
	s.Name = "pear_" + strings.ToLower(rand.Text()[:10])
	s.Folder, s.Down, s.Dir = filepath.Join(p.Slot, s.Name), p.Settings.Down, p.Site.Dir
	if p.Site.Sandbox != nil {
		box := *p.Site.Sandbox // Later stages add to it.
		s.Sandbox = &box
	}
	if err := errors.Join(os.MkdirAll(recordsDir(p.Workspace), 0o700), os.MkdirAll(s.Folder, 0o755)); err != nil {
		return err
	}
	s.lock = flock.New(filepath.Join(recordsDir(p.Workspace), s.Name))
	if err := s.lock.Lock(); err != nil {
		return err
	}
	p.started = s
	if err := s.save(); err != nil {
		return err
	}
	command := p.Site
	command.Args, command.Env = []string{"/bin/sh", "-c", upScript, "sh", p.Settings.Up}, slices.Concat(p.Site.Env, p.toolsOf(ctx, "."), s.environ())
	s.keeper, err = startInBackground(ctx, command, "is its exit code", upLimit)
	stdout, _ := text.ReadFile(filepath.Join(s.Folder, ".stdout")) // If it is missing, the command never ran.
	stderr, _ := text.ReadFile(filepath.Join(s.Folder, ".stderr"))
	s.Printed = readPrinted(stdout)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil || !strings.HasPrefix(s.keeper.said(), "0 ") {
		return fault.New(fault.Environment, "environment.up, `%s`, failed:\n%s", p.Settings.Up, p.readable(stderr+s.keeper.said())).
			Hint("Correct up under [environment] in %s. It must start the services, print KEY=value lines, and end.", config.Path)
	}
	return s.save()
}

var printedLine = regexp.MustCompile(`^(export )?[A-Za-z_]\w*=`)

// readPrinted returns the variables in a command's output, which may say other things too.
func readPrinted(output string) map[string]string {
	printed := map[string]string{}
	for line := range strings.Lines(text.Newlines(output)) {
		if printedLine.MatchString(line) {
			v := address.FromFile("", line).Variables[0]
			printed[v.Name] = v.Value
		}
	}
	return printed
}

func (s *started) save() error {
	data, err := json.Marshal(s.startRecord)
	if err != nil {
		return err
	}
	return os.WriteFile(s.lock.Path(), data, 0o600)
}

// givenDatabases lists the variables in which environment.up printed the name of a database.
func (p *provision) givenDatabases() (names []string) {
	printed := address.FromEnviron("", environOf(p.given))
	for _, a := range address.Find([]*address.Layer{printed}, addressKinds(), func(string) bool { return false }) {
		if holdsSchema(a) && a.HasDatabase() {
			names = append(names, a.DatabaseVariable())
		}
	}
	for _, u := range p.with(given) {
		if holdsSchema(u.Address) && u.HasDatabase() {
			names = append(names, u.DatabaseVariable())
		}
	}
	return names
}

func (p *provision) upNeedsMigrating() bool {
	return p.started != nil && !p.started.migrated && len(p.givenDatabases()) > 0
}

func environOf(values map[string]string) (environ []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		environ = append(environ, name+"="+values[name])
	}
	return environ
}

func (s *Set) runDown() {
	started := s.started
	if started == nil {
		return
	}
	s.started = nil
	if problem := started.down(); problem != "" {
		s.Progress("environment.down " + text.Line(s.Workspace.Secrets().Safe(problem), 200))
	}
	if started.keeper != nil {
		started.keeper.stop()
	}
	started.forget(started.lock)
}

// down runs the command that ends the services, and says how it failed, if it did. It may
// well drop what an address leads to, so if up never got to print its own, the user's are withheld.
func (r startRecord) down() (problem string) {
	if r.Down == "" {
		return ""
	}
	users := address.FromEnviron("", process.Environ())
	for _, a := range address.Find([]*address.Layer{users}, addressKinds(), func(string) bool { return false }) {
		if len(r.Printed) == 0 {
			a.Withhold()
		}
	}
	environ := slices.Concat(process.Environ(), users.Changes(), environOf(r.Printed), r.environ(), []string{"PWD=" + r.Dir})
	command := process.Command{Args: process.Shell(r.Down), Dir: r.Dir, Env: environ, Sandbox: r.Sandbox, Timeout: upLimit}
	output, result, err := process.Capture(context.Background(), command)
	if err != nil {
		return err.Error()
	}
	if !result.OK() {
		return result.Ending(upLimit) + ": " + output
	}
	return ""
}

// forget ends what is left of the services, and removes their record.
func (r startRecord) forget(lock *flock.Flock) {
	if r.Name != "" {
		process.Reap(r.mark())
		_ = os.RemoveAll(r.Folder) // It goes with the checkout at the latest.
	}
	_ = errors.Join(os.Remove(lock.Path()), lock.Unlock()) // If it stays, the next start tries again.
}

// endAbandoned ends the services of the checkouts whose Pear was killed.
func endAbandoned(ws *workspace.Workspace) {
	entries, _ := os.ReadDir(recordsDir(ws)) // There is usually none.
	for _, entry := range entries {
		lock := flock.New(filepath.Join(recordsDir(ws), entry.Name()))
		var record startRecord
		if data, _ := os.ReadFile(lock.Path()); json.Unmarshal(data, &record) != nil { // Its Pear is writing it.
			continue
		}
		if free, _ := lock.TryLock(); free {
			record.down()
			record.forget(lock)
		}
	}
}
