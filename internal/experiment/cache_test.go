package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pear/internal/referee"
	"pear/internal/testrun"
)

func TestTheCacheKeepsItsLatestEntries(t *testing.T) {
	c := newCache(t.TempDir())
	const puts, room = 100, 20
	large := entry{Report: testrun.Report{Tests: []testrun.Test{{Output: strings.Repeat("x", 10_000)}}}}
	c.limit = room * 11_000 // with what an entry has beside the output
	for n := range puts {
		c.put(fmt.Sprint(n), large)
		made := time.Now().Add(time.Duration(n-puts) * time.Minute)
		_ = os.Chtimes(filepath.Join(c.dir, fmt.Sprint(n)), made, made)
	}
	for n := range puts {
		if _, kept := c.get(fmt.Sprint(n), referee.OwnFailures); kept && n < puts-2*room || !kept && n > puts-room {
			t.Fatalf("entry %d of %d: kept is %v", n, puts, kept)
		}
	}
}
