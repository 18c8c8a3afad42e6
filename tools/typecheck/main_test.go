package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestWhatOnlyLinuxHasIsFound(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":           {Data: []byte("module sample\n\ngo 1.26\n")},
		"low/low.go":       {Data: []byte("package low\n\n// int one() { return 1; }\nimport \"C\"\n\nfunc One() int { return int(C.one()) }\n")},
		"low/low_linux.go": {Data: []byte("package low\n\nfunc Two() int { return 2 }\n")},
		"main.go":          {Data: []byte("package main\n\nimport \"sample/low\"\n\nfunc main() { println(low.One(), low.Two()) }\n")},
		"main_test.go":     {Data: []byte("package main\n\nimport \"syscall\"\n\nfunc child() any { return syscall.SysProcAttr{Pdeathsig: 9} }\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := check(dir, "linux/arm64"); err != nil {
		t.Errorf("for Linux: %v", err)
	}
	err = check(dir, "darwin/arm64")
	for _, want := range []string{"undefined: low.Two", "unknown field Pdeathsig"} {
		if err == nil || strings.Count(err.Error(), want) != 1 {
			t.Errorf("for macOS, want %q once, got: %v", want, err)
		}
	}
}
