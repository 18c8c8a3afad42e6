package testrun

import (
	"path"
	"slices"
	"strings"
)

// goCommand is a call of `go test`, in words that keep their quotes.
type goCommand struct {
	start    []string // the program and its flags
	packages []string
	tail     []string // -args, and what follows
}

// goSwitches are the flags of `go test` that take no value.
var goSwitches = []string{
	"a", "artifacts", "asan", "benchmem", "buildvcs", "c", "cover", "failfast", "fullpath", "json", "linkshared", "modcacherw", "msan", "n", "race", "short", "trimpath", "v", "work", "x",
}

func startsGo(program string, rest []string) bool {
	listsOrBuilds := func(arg string) bool { return arg == "-c" || arg == "-list" || strings.HasPrefix(arg, "-list=") }
	return program == "go" && beginsWith(rest, "test") && !slices.ContainsFunc(rest, listsOrBuilds)
}

func readGoCommand(line string) (c goCommand) {
	all := words(line)
	at := slices.Index(all, "test") + 1
	if at == 0 {
		return goCommand{start: all}
	}
	c.start = slices.Clone(all[:at])
	for ; at < len(all); at++ {
		word := strings.Trim(all[at], `'"`)
		name := strings.TrimPrefix(strings.TrimLeft(word, "-"), "test.")
		switch {
		case name == word:
			c.packages = append(c.packages, all[at])
		case name == "args":
			c.tail = all[at:]
			return c
		case strings.Contains(name, "="), slices.Contains(goSwitches, name), at+1 == len(all), strings.HasPrefix(all[at+1], "-") && !strings.HasSuffix(name, "flags"):
			c.start = append(c.start, all[at])
		default:
			c.start = append(c.start, all[at], all[at+1])
			at++
		}
	}
	return c
}

// tags returns the build tags that the command sets.
func (c goCommand) tags() (tags []string) {
	for i, word := range c.start {
		name, value, joined := strings.Cut(strings.TrimLeft(strings.TrimPrefix(word, "GOFLAGS="), `'"-`), "=")
		if name == "tags" && !joined && i+1 < len(c.start) {
			value = c.start[i+1]
		}
		switch name {
		case "tags":
			tags = append(tags, strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(`, '"`, r) })...)
		case "race":
			tags = append(tags, name)
		}
	}
	return tags
}

// goSelects reports whether one of a command's patterns names the package in a folder.
func (s *session) goSelects(pattern, dir string) bool {
	pattern = strings.Trim(pattern, `'"`)
	if strings.ContainsAny(pattern, "$`") || pattern == "all" || pattern == "work" {
		return true
	}
	base, deep := strings.CutSuffix(pattern, "...")
	if path.Ext(base) == ".go" {
		base = "./" + path.Dir(base)
	}
	if strings.HasPrefix(base, ".") || path.IsAbs(base) {
		base = s.rel(base)
	} else {
		base = s.goDir(strings.TrimSuffix(base, "/"))
	}
	for deep && dir != base && dir != "." && !exists(s.Root, dir, "go.mod") { // A pattern stops at another module.
		dir = path.Dir(dir)
	}
	return dir == base
}
