package toolchain

import (
	"strings"
	"testing"
)

// Slow skips the test aloud under -short. .ci/run finds such tests by name: it
// runs those that end in Slow, and under the race detector those that end in Race.
func Slow(t testing.TB) {
	t.Helper()
	if name, _, _ := strings.Cut(t.Name(), "/"); !strings.HasSuffix(name, "Slow") && !strings.HasSuffix(name, "Race") {
		t.Fatalf("the name of %s must end in Slow or Race, or CI would never run it", name)
	}
	if testing.Short() {
		t.Skip("SKIPPED: slow; it runs without -short")
	}
}
