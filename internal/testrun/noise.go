package testrun

import (
	"path"
	"regexp"
)

// A failure is read by a person, and by an agent that pays for each word. These
// match what a stack trace says of the runner rather than of the project.
const (
	goNoise     = `(?m)^(panic\(|(created by )?(testing|runtime)[./]).*\n\t.*\.(go|s):\d+.*\n| \+0x[0-9a-f]+$| \[recovered.*\]$`
	pythonNoise = `(?m)^ +[~^]+$\n?`
	scriptNoise = `(?m)^\s+at .*(/node_modules/|\bnode:|<anonymous>\)?$).*\n?`
)

// withoutNoise shortens the stack traces in the output of a file's tests.
func withoutNoise(file, output string) string {
	noise := scriptNoise
	switch path.Ext(file) {
	case ".go":
		noise = goNoise
	case ".py":
		noise = pythonNoise
	}
	return regexp.MustCompile(noise).ReplaceAllString(output, "")
}
