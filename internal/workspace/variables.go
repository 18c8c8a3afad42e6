package workspace

import (
	"slices"
	"strings"
)

// SetsVariables reports whether a file's name is one such as .env or .env.example, and whether it is such a sample.
func SetsVariables(name string) (sets, sample bool) {
	sets = setsVariables(name)
	return sets, sets && sampleFile.MatchString(name)
}

// VariableNames lists, in order, the variables that a file such as .env sets.
func VariableNames(file string) (names []string) {
	for _, variable := range readVariables(file) {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
