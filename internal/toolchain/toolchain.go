// Package toolchain finds the real programs that Pear's tests run against.
package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing skips the test aloud, or fails it under CI, where nothing may be absent.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing, and CI may not skip tests", what)
	}
	t.Skipf("SKIPPED: %s is missing; .ci/install installs it", what)
}

// Need returns the path of a program on PATH.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// Pinned returns the path of a file or folder among the pinned npm packages,
// such as ".bin/vitest". Agents come from here and never from PATH.
func Pinned(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), ".ci", "tools", "node_modules", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the pinned npm package "+name)
	}
	return path
}

// Root returns the top of Pear's source tree.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}
