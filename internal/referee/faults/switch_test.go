package faults

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pear/internal/toolchain"
)

const program = `package main

import "runtime"

const start = 1

func say(n int) { print(n, " ") }

func twice(n int) int {
	double := func() int { return n * 2 }
	return double()
}

func main() {
	say(twice(start + 2))
	_, _, line, _ := runtime.Caller(0)
	print(line)
}
`

func TestSwitchedFaults(t *testing.T) {
	toolchain.Need(t, "go")
	replace := func(old, text string) []Patch {
		at := strings.Index(program, old)
		return []Patch{{Path: "main.go", Start: at, End: at + len(old), Text: text}}
	}
	all := map[int][]Patch{0: replace("* 2", "* 3"), 1: replace(`" "`, `"!"`), 2: replace("= 1", "= 2"), 3: replace("* 2", `* "a"`)}
	all[4] = slices.Concat(all[0], all[1])
	dir := t.TempDir()
	build := func() (taken map[int][]Patch, output string) {
		patches, taken := Switched(map[string][]byte{"main.go": []byte(program)}, all)
		source, err := Apply(patches, "main.go", []byte(program))
		if err != nil || os.WriteFile(filepath.Join(dir, "main.go"), source, 0o600) != nil {
			t.Fatal("cannot plant the faults:", err)
		}
		compiler := exec.CommandContext(t.Context(), "go", "build", "-o", "main", "main.go")
		compiler.Dir = dir
		printed, _ := compiler.CombinedOutput() // Its words are what is checked.
		return taken, string(printed)
	}
	if taken, output := build(); taken[2] != nil || !maps.Equal(Blamed(output), map[int]bool{3: true}) {
		t.Fatalf("took %v, and the compiler said:\n%s", taken, output)
	}
	delete(all, 3)
	if _, output := build(); output != "" {
		t.Fatal(output)
	}
	for fault, want := range map[string]string{"": "6 16", "0": "9 16", "1": "6!16", "4": "9!16"} {
		run := exec.CommandContext(t.Context(), filepath.Join(dir, "main"))
		run.Env = []string{Switch + "=" + fault}
		if got, _ := run.CombinedOutput(); string(got) != want {
			t.Errorf("with fault %q it prints %q, not %q", fault, got, want)
		}
	}
}
