package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"
)

// project [go] lays testdata/project.txtar under the transcript's own files,
// commits its repository, and goes there.
func project(ts *testscript.TestScript, _ bool, args []string) {
	if slices.Contains(args, "go") {
		need(ts, false, args)
	} else {
		ts.Setenv("XDG_CONFIG_HOME", filepath.Join(ts.Getenv("WORK"), "settings"))
	}
	archive, err := txtar.ParseFile(filepath.Join(ts.Getenv("TESTDATA"), "project.txtar"))
	ts.Check(err)
	for _, file := range archive.Files {
		path := filepath.Join(ts.Getenv("WORK"), file.Name)
		if _, err := os.Stat(path); err != nil {
			ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
			ts.Check(os.WriteFile(path, file.Data, 0o644))
		}
	}
	ts.Setenv("PEAR_AGENT", "command")
	ts.Setenv("PEAR_AGENT_COMMAND", "sh "+filepath.Join(ts.Getenv("WORK"), "agent.sh"))
	ts.Setenv("PEAR_AGENT_SANDBOX", "off")
	ts.Check(ts.Chdir(filepath.Join(ts.Getenv("WORK"), "repo")))
	repo(ts, false, nil)
}

// await FILE waits until a background program has made a file.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0]+" never appeared", func() bool {
		contents, _ := os.ReadFile(ts.MkAbs(args[0]))
		return len(contents) > 0
	})
}

// gone FILE demands that the process whose id is in a file has ended.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	pid := strings.TrimSpace(ts.ReadFile(args[0]))
	eventually(ts, "process "+pid+" lives on", func() bool {
		return ts.Exec("sh", "-c", `ps -o stat= -p "$1" | grep -qv Z`, "sh", pid) != nil
	})
}

// eventually's limit only ends a test that has already failed.
func eventually(ts *testscript.TestScript, failure string, holds func() bool) {
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("%s", failure)
		}
	}
}
