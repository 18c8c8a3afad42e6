package testrun

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzEvents holds that a reporter's stream is complete only if it has an end, and that each test has a status.
func FuzzEvents(f *testing.F) {
	f.Add(`{"event":"start","file":"a.js","titles":["a","b"]}
{"event":"test","file":"a.js","titles":["a","b"],"status":"passed"}
{"event":"unloaded","file":"b.js","output":"x\n    at node:y\n"}
{"event":"end"}
`)
	temp := f.TempDir()
	f.Fuzz(func(t *testing.T, stream string) {
		if err := os.WriteFile(filepath.Join(temp, "events.jsonl"), []byte(stream), 0o600); err != nil {
			t.Fatal(err)
		}
		s := &session{Job: Job{Root: temp}, temp: temp}
		if complete, _ := s.readEvents(); complete && !strings.Contains(stream, "end") && !strings.Contains(stream, `\u`) {
			t.Error("a stream with no end is complete")
		}
		for _, test := range s.tests {
			if test.Status != Passed && test.Status != Failed && test.Status != Skipped {
				t.Errorf("%+v has no status", test)
			}
		}
	})
}
