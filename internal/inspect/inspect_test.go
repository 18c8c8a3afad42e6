package inspect_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"pear/internal/inspect"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unpack(t testing.TB, name string) (dir string, read func(string) []byte) {
	dir = t.TempDir()
	if err := os.CopyFS(dir, must(txtar.FS(must(txtar.ParseFile("testdata/"+name))))); err != nil {
		t.Fatal(err)
	}
	return dir, func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }
}

func TestShop(t *testing.T) {
	dir, read := unpack(t, "shop.txtar")
	var want map[string]inspect.Status
	if err := json.Unmarshal(read("expected.json"), &want); err != nil {
		t.Fatal(err)
	}
	assertions, counted := must(inspect.Parse("assertions.json", string(read("assertions.json")))), 0
	for i, got := range inspect.Evaluate(t.Context(), dir+"/project", assertions, func(done, _ int) { counted = done }) {
		if got.ID != assertions[i].ID || got.Status != want[got.ID] {
			t.Errorf("got %+v, want %s", got, want[got.ID])
		}
	}
	if counted != len(want) {
		t.Errorf("progress reached %d of %d", counted, len(want))
	}
}

func TestHardCases(t *testing.T) {
	dir, read := unpack(t, "hard.txtar")
	if err := os.Symlink(t.TempDir(), dir+"/out"); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(read("cases"))) {
		parts := strings.SplitN(line, " ", 4)
		assertion := inspect.Assertion{Type: parts[1], Target: parts[2]}
		if err := json.Unmarshal([]byte(parts[3]), &assertion.Assertion); err != nil {
			t.Fatal(err)
		}
		if got := inspect.Evaluate(t.Context(), dir, []inspect.Assertion{assertion}, nil)[0]; string(got.Status) != parts[0] {
			t.Errorf("%sgot %s: %s", line, got.Status, got.Detail)
		}
	}
}

func TestALongPatternIsRefused(t *testing.T) {
	dir, _ := unpack(t, "shop.txtar")
	long := inspect.Assertion{Type: "pattern_match", Target: "expected.json", Assertion: map[string]any{"pattern": strings.Repeat("()", 10_000)}}
	if got := inspect.Evaluate(t.Context(), dir, []inspect.Assertion{long}, nil)[0]; got.Status != inspect.Error || !strings.Contains(got.Detail, "16 KiB") {
		t.Errorf("got %s: %.100s", got.Status, got.Detail)
	}
}

func FuzzAssertions(f *testing.F) {
	dir, read := unpack(f, "shop.txtar")
	f.Add(read("assertions.json"))
	f.Fuzz(func(t *testing.T, data []byte) {
		assertions, _ := inspect.Parse("assertions.json", string(data))
		for _, result := range inspect.Evaluate(t.Context(), dir+"/project", assertions, nil) {
			if result.Detail == "" {
				t.Errorf("%+v does not say why", result)
			}
		}
	})
}
