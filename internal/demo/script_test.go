package demo

import (
	"path"
	"regexp"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestEachTranslationIsWhole(t *testing.T) {
	leftOver := regexp.MustCompile(`\.go\b|\bgo (test|vet|run)|\bfunc |[^.\w]Test[A-Z]\w+`)
	for _, demo := range []string{"new", "review", "build", "spiral", "sprint"} {
		original, err := Load(demo)
		if err != nil {
			t.Fatal(err)
		}
		for _, l := range languages()[1:] {
			name := path.Join(l.folder, demo)
			archive, err := read(name)
			if err != nil {
				t.Fatal(err)
			}
			if word := leftOver.Find(txtar.Format(archive)); word != nil {
				t.Errorf("%s still speaks Go: %s", name, word)
			}
			script, _ := Load(name) // It has just been read.
			for i, step := range script.steps {
				if len(step.Files) == 0 && len(original.steps[i].Files) > 0 {
					t.Errorf("%s has no files for the %s on %q", name, step.role, step.task+step.words)
				}
			}
		}
	}
}
