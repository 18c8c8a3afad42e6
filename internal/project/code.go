package project

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// notCode matches the names of prose, pictures and fonts.
var notCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc|txt|pdf|png|jpe?g|gif|svg|ico|webp|woff2?|ttf)$|^(readme|licen[cs]e|copying|notice|authors|changelog|changes|codeowners)$`)
})

// IsCode reports a file that may decide what the project's program does, in any language. Documents and tools' hidden files do not.
func IsCode(name string) bool {
	hidden := strings.Contains("/"+name, "/.")
	return !hidden && !IsTest(name) && !IsSetting(name) && !notCode().MatchString(path.Base(name))
}
