package locked

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"pear/internal/syntax/shape"
)

// FuzzReaders holds that no file, however broken, makes a reader panic or differ from itself.
func FuzzReaders(f *testing.F) {
	var paths []string
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		for _, file := range must(txtar.ParseFile(name))(f).Files {
			if !strings.HasPrefix(file.Name, "case: ") {
				f.Add(uint(len(paths)), string(file.Data), string(file.Data[:len(file.Data)/2]))
				paths = append(paths, file.Name)
			}
		}
	}
	f.Fuzz(func(t *testing.T, i uint, old, now string) { exercise(t, paths[i%uint(len(paths))], old, now) })
}

func exercise(t *testing.T, name, old, now string) {
	if format := formatOf(name); format != nil {
		format.Read(name, old)
		if changed := changedKeys(format.Read(name, now), format.Read(name, now)); len(changed) > 0 {
			t.Errorf("the settings %q differ from themselves", changed)
		}
	}
	if grown := (&file{}); old != "" {
		if grown.compareLines(old, old+"\n"+now, true); grown.edits != nil {
			t.Errorf("data may gain rows, but: %v", grown.edits)
		}
	}
	if json.Valid([]byte(old)) && json.Valid([]byte(now)) {
		if embedJSON(shape.JSON(old), shape.JSON(now), false) != nil && canonical(old) == canonical(now) {
			t.Error("the data differs from itself")
		}
	}
	examples(name, now)
	if was, is := shape.Of(name, old), shape.Of(name, now); was != nil {
		if embed(was, shape.Of(name, old)) != nil {
			t.Error("the code differs from itself")
		}
		testItems(is)
		for _, d := range slices.Concat(embed(was, is), embed(is, was)) {
			_ = d.describe()
		}
	}
}

// FuzzRecipes holds that following commands comes to an end, and always to the same one.
func FuzzRecipes(f *testing.F) {
	f.Add("include a.mk\nA := $(B)\ntest: lint\n\t@cd . && $(MAKE) -C . $(A); npm run a\nlint:\n\tsh ./a.sh", `{"scripts": {"test": "make test", "a": "tsc", "prea": "./a.sh"}}`)
	p := newProject(f, &txtar.Archive{})
	empty := (&repository{ctx: f.Context(), ws: p.ws}).tree(p.base) // shared, as it remembers what is missing
	f.Fuzz(func(t *testing.T, recipe, manifest string) {
		maps.Copy(empty.texts, map[string]string{"Makefile": recipe, "a.sh": recipe, "package.json": manifest, "tsconfig.json": manifest})
		follow := func() map[step]string {
			r := &reach{tree: empty, found: map[step]string{}}
			r.command(".", "npm test; make test")
			return r.found
		}
		if first, second := follow(), follow(); !maps.Equal(first, second) {
			t.Errorf("reached %v, and then %v", first, second)
		}
	})
}
