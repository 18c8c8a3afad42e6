package locked

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/testrun/setting"
)

// governed splits a settings file's path into the folder that it applies to and its name there.
func governed(name string) (dir, rest string) {
	dir, rest = path.Dir(name), path.Base(name)
	if folder := path.Base(dir); folder == ".cargo" || folder == ".mvn" || folder == ".pear" {
		return path.Dir(dir), folder + "/" + rest
	}
	return dir, rest
}

// formatOf returns how to read a settings file, or nil if it is none.
func formatOf(name string) *testrun.Format {
	_, rest := governed(name)
	if rest == config.Path {
		return &testrun.Format{Read: setting.Pear}
	}
	return testrun.FormatOf(rest)
}

// compareSettings holds each folder to its settings, whichever of its files they are in.
func (c *comparison) compareSettings() {
	files := slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool { return formatOf(f.Path) == nil || !project.IsSetting(f.Path) })
	for _, f := range files {
		dir, _ := governed(f.Path)
		old, now := setting.Values{}, setting.Values{}
		for _, other := range files {
			if otherDir, _ := governed(other.Path); otherDir == dir {
				maps.Copy(old, c.base.settings(other.Path))
				maps.Copy(now, c.head.settings(other.Path))
			}
		}
		for _, key := range changedKeys(c.base.settings(f.Path), c.head.settings(f.Path)) {
			if old[key].Text != now[key].Text && c.base.hasTests(dir, formatOf(f.Path).Language) && c.counts(dir, old[key], now[key]) {
				c.reportSetting(f, "the test setting "+key, key, old[key].Text, now[key].Text)
			}
		}
	}
}

// counts reports whether a changed setting concerns any existing test.
func (c *comparison) counts(dir string, old, now setting.Value) bool {
	if ifUsed := cmp.Or(old.IfUsed, now.IfUsed); ifUsed != "" {
		return c.base.testsSay(ifUsed)
	}
	return old.Text != "" || now.IfThere == "" || c.base.text(path.Join(dir, now.IfThere)) != ""
}

func (t *tree) settings(name string) setting.Values {
	if t.text(name) == "" {
		return nil
	}
	return formatOf(name).Read(name, t.text(name))
}

func changedKeys(old, now setting.Values) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return old[key].Text == now[key].Text })
}

func (c *comparison) reportSetting(f *file, subject, key, old, now string) {
	switch {
	case now == "":
		f.note(Governs, lineOf(c.base.text(f.Path), key), subject+" was removed")
	case old == "":
		f.note(Governs, lineOf(c.head.text(f.Path), key), subject+" was added")
	default:
		f.note(Governs, lineOf(c.head.text(f.Path), key), subject+" was changed")
	}
}

// lineOf finds the line of a dotted key, by looking for each of its words after the last.
func lineOf(src, key string) int {
	at := -1
	for word := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' || r == ' ' }) {
		if i := strings.Index(src[max(at, 0):], word); i >= 0 {
			at = max(at, 0) + i
		}
	}
	if at < 0 {
		return 0
	}
	return 1 + strings.Count(src[:at], "\n")
}
