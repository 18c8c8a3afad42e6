package testrun

import (
	"regexp"
	"sync"

	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

// settingsFile is a kind of file that says how a runner's tests run.
type settingsFile struct {
	name string // a regular expression for its path from the folder that it governs
	read setting.Reader
}

// Format says how to read a runner's settings.
type Format struct {
	Read     setting.Reader
	Language syntax.Language // of the tests that they govern; empty for any

	name *regexp.Regexp
}

var formats = sync.OnceValue(func() (all []*Format) {
	for _, r := range runners {
		for _, file := range r.settings {
			all = append(all, &Format{file.read, r.language, regexp.MustCompile(`^(` + file.name + `)$`)})
		}
	}
	return all
})

// FormatOf returns the format of a file, by its path from the folder that it would govern, or nil.
func FormatOf(name string) *Format {
	for _, format := range formats() {
		if format.name.MatchString(name) {
			return format
		}
	}
	return nil
}
