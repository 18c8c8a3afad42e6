package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"pear/internal/cli"
	"pear/internal/environment/servertest"
	"pear/internal/toolchain"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pear": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T)     { runScripts(t, "") }
func TestScriptsSlow(t *testing.T) { toolchain.Slow(t); runScripts(t, "slow") }
func TestScriptsRace(t *testing.T) { toolchain.Slow(t); runScripts(t, "race") }

var tierLine = regexp.MustCompile(`(?m)^# tier: (slow|race)$|\z`)

// runScripts runs the transcripts of testdata's folders whose tier line names a
// tier. Those with no such line are in the tier "".
func runScripts(t *testing.T, tier string) {
	t.Parallel()
	scripts, _ := filepath.Glob("testdata/*/*.txtar")
	byTopic := map[string][]string{}
	for _, script := range scripts {
		source, err := os.ReadFile(script)
		if err != nil || len(source) == 0 {
			t.Fatalf("%s is empty or unreadable: %v", script, err)
		}
		if string(tierLine.FindSubmatch(source)[1]) == tier {
			topic := filepath.Base(filepath.Dir(script))
			byTopic[topic] = append(byTopic[topic], script)
		}
	}
	for topic, files := range byTopic {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Files:         files,
				UpdateScripts: os.Getenv("UPDATE") != "",
				Setup:         setup,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"exits": exits, "json": jsonField, "repo": repo, "need": need, "pinned": pinned,
					"project": project, "await": await, "gone": gone, "github": github, "server": server, "sql": query,
					"tutorial": tutorial,
				},
			})
		})
	}
}

func setup(env *testscript.Env) error {
	t := env.T().(testing.TB)
	env.Values["t"], env.Values["server"] = t, &servertest.Server{}
	env.Vars = append(env.Vars, toolchain.Environ(t)...)
	env.Vars = append(env.Vars, "PEAR_CHECKS_REVIEW=false") // The transcripts about the review turn it on.
	env.Vars = append(env.Vars, "TMPDIR="+t.TempDir(), "TESTDATA="+filepath.Join(toolchain.Root(), "internal", "cli", "testdata"))
	return nil
}

// exits CODE PROGRAM ARGS… runs a program and demands its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH VALUE compares a field of the last standard output; PATH is gjson's.
func jsonField(ts *testscript.TestScript, negate bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: json PATH VALUE; quote a PATH that holds #")
	}
	document := ts.ReadFile("stdout")
	if !gjson.Valid(document) {
		ts.Fatalf("standard output is not one JSON document")
	}
	if got := gjson.Get(document, args[0]+"|@ugly").String(); (got == args[1]) == negate {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

// repo makes the current folder a repository, with everything committed.
func repo(ts *testscript.TestScript, _ bool, _ []string) {
	for _, command := range []string{"init -q -b main", "add -A", "commit -q --allow-empty -m Base"} {
		ts.Check(ts.Exec("git", strings.Fields(command)...))
	}
}

// need PROGRAM… demands programs on PATH.
func need(ts *testscript.TestScript, _ bool, args []string) {
	for _, program := range args {
		toolchain.Need(ts.Value("t").(testing.TB), program)
	}
}

// pinned VARIABLE NAME sets a variable to a path among the pinned npm packages.
func pinned(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], toolchain.Pinned(ts.Value("t").(testing.TB), args[1]))
}
