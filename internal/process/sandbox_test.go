package process

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pear/internal/toolchain"
)

// TestSandbox runs the system's real sandbox: bubblewrap on Linux, and Seatbelt on macOS.
func TestSandbox(t *testing.T) {
	if runtime.GOOS == "linux" {
		toolchain.Need(t, "bwrap")
	}
	if sandboxed, err := Sandboxed(t.Context(), "on"); !sandboxed {
		toolchain.Missing(t, "a sandbox that works ("+err.Error()+")")
	}
	top := filepath.Join(t.TempDir(), `a "quoted" (name)`)
	for _, name := range []string{"tree/code", "slots/other/code", "slots/own/code", "slots/own/tests/locked", "login", "free"} {
		file := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte("contents\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	box := &Sandbox{
		ReadOnly: []string{top + "/tree", top + "/slots/own/tests/locked"},
		Hidden:   []string{top + "/slots", top + "/login", top + "/missing"},
		Writable: []string{top + "/slots/own"},
	}
	for line, allowed := range map[string]bool{
		"grep contents tree/code":              true,
		"echo more >> tree/code":               false,
		"echo new > tree/new":                  false,
		"rm tree/code":                         false,
		"mv tree moved":                        false,
		"grep contents slots/other/code":       false,
		"grep contents login":                  false,
		"ls slots | grep own":                  true,
		"cd slots/own && pwd -P":               true,
		"echo more >> slots/own/code":          true,
		"echo new > slots/own/tests/new":       true,
		"grep contents slots/own/tests/locked": true,
		"echo more >> slots/own/tests/locked":  false,
		"echo more >> free":                    true,
	} {
		output, result, err := Capture(t.Context(), Command{Args: Shell(line), Dir: top, Sandbox: box})
		if err != nil || result.OK() != allowed {
			t.Errorf("%s: allowed is %t, want %t: %v %s", line, result.OK(), allowed, err, output)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	words := seatbeltLauncher([]mount{
		{path: `/my "tree"`, access: readOnly},
		{path: "/tmp/slots", access: hidden},
		{path: "/tmp/slots/0", access: writable},
	})
	const want = `(version 1)
(allow default)
(allow file-read-data (subpath (param "P0")))
(deny file-write* (subpath (param "P0")))
(allow network-outbound (remote unix-socket (subpath (param "P0"))))
(deny file-read-data (subpath (param "P1")))
(deny file-write* (subpath (param "P1")))
(deny network-outbound (remote unix-socket (subpath (param "P1"))))
(allow file-read-data (subpath (param "P2")))
(allow file-write* (subpath (param "P2")))
(allow network-outbound (remote unix-socket (subpath (param "P2"))))
(allow file-read-data (literal (param "P3")))
(allow file-read-data (literal (param "P1")))
(deny file-write-unlink (literal (param "P3")))`
	paths := []string{`-DP0=/my "tree"`, "-DP1=/tmp/slots", "-DP2=/tmp/slots/0", "-DP3=/tmp"}
	if !slices.Equal(words, append([]string{"/usr/bin/sandbox-exec", "-p", want}, paths...)) {
		t.Errorf("got\n%s", strings.Join(words, "\n"))
	}
}

func TestSeatbeltIsUsedOnlyWhenAskedFor(t *testing.T) {
	for setting, want := range map[string][2]bool{"on": {true, true}, "auto": {true, false}, "off": {false, false}} {
		if got := [2]bool{bubblewrap().wanted(setting), seatbelt().wanted(setting)}; got != want {
			t.Errorf("%s: bubblewrap and Seatbelt are wanted %v, want %v", setting, got, want)
		}
	}
}
