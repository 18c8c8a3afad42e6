package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheCacheOfPackagesIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		folders []string
		room    int64
		left    int
	}{
		"by folder":         {[]string{"a", "a", "a", "a", "a", "a", "b"}, 100, shelvesPerFolder + 1},
		"by size":           {[]string{"a", "b", "c", "d", "e"}, 35, 3},
		"but not below two": {[]string{"a", "b", "c"}, 1, 2},
	} {
		home := t.TempDir()
		for i, folder := range c.folders {
			slot := filepath.Join(home, fmt.Sprintf("project-%s%s-%d", shelfKind, folder, i))
			if err := os.Mkdir(slot, 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(slot, contentsFile), []byte(`{"Bytes": 10}`), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		latest := shelves(home)[0]
		trimShelves(home, c.room)
		if left := shelves(home); len(left) != c.left || !slices.Contains(left, latest) {
			t.Errorf("%s: %q are left", name, left)
		}
	}
}
