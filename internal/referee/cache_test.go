package referee

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheCacheKeepsItsLatestEntries(t *testing.T) {
	c := newCache(t.TempDir())
	const puts = 3 * keptEntries
	for n := range puts {
		c.put(fmt.Sprint(n), entry{})
		made := time.Now().Add(time.Duration(n-puts) * time.Minute)
		_ = os.Chtimes(filepath.Join(c.dir, fmt.Sprint(n)), made, made)
	}
	for n := range puts {
		if _, kept := c.get(fmt.Sprint(n), ownFailures); kept != (n >= puts-keptEntries) {
			t.Fatalf("entry %d of %d: kept is %v", n, puts, kept)
		}
	}
}
