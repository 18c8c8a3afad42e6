package experiment

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheOldestArtifactsMakeRoom(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"new.png", "older.zip", "oldest.png"} {
		file, made := filepath.Join(dir, name), time.Now().Add(-time.Duration(age)*time.Hour)
		if err := os.WriteFile(file, make([]byte, 10), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(file, made, made); err != nil {
			t.Fatal(err)
		}
	}
	prune(dir, 25, time.Time{})
	if left, _ := os.ReadDir(dir); len(left) != 2 || left[1].Name() != "older.zip" {
		t.Errorf("left %v", left)
	}
}
