package hook

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"pear/internal/fault"
)

// FuzzSettings holds that a file is either refused untouched, or gains the hook
// and loses it again, with the user's other settings kept.
func FuzzSettings(f *testing.F) {
	f.Add("\ufeff{\r\n\t\"model\": \"a\", \"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"mine\"}]}], \"SessionStart\": null}}")
	f.Add(`{"hooks": null}`)
	file := filepath.Join(f.TempDir(), "settings.json")
	f.Fuzz(func(t *testing.T, saved string) {
		for _, a := range Agents() {
			if a.plugin != "" {
				continue
			}
			if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
				t.Fatal(err)
			}
			before, _ := a.read(file)
			if err := a.Install(file, "pear"); err != nil {
				if left, _ := os.ReadFile(file); fault.KindOf(err) != fault.Input || string(left) != saved {
					t.Fatalf("%v, and the file is %q", err, left)
				}
				continue
			}
			was, err := a.Uninstall(file)
			still, _ := a.Uninstall(file)
			after, _ := a.read(file)
			if err != nil || !was || still || gjson.Get(after, "model|@ugly").Raw != gjson.Get(before, "model|@ugly").Raw {
				t.Errorf("the hook was there: %v, and still is: %v; the file is %q (%v)", was, still, after, err)
			}
		}
	})
}
