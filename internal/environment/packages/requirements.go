package packages

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file reads pip's requirements files.

var requirementsName = regexp.MustCompile(`^(?:requirements(?:[-_./](\w+))?|(\w+)[-_./]requirements)\.txt$`)

// requirementFiles lists a folder's files for running the project and its tests, and not those for its documentation, say.
func requirementFiles(v view, dir string) (names []string) {
	var others []string
	for _, file := range v.under(dir) {
		if !strings.HasSuffix(file.Path, ".txt") {
			continue
		}
		name := strings.TrimPrefix(file.Path, dir+"/")
		match := requirementsName.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		switch purpose := match[1] + match[2]; {
		case forTests.MatchString(purpose), purpose == "":
			names = append(names, name)
		case slices.Contains([]string{"base", "common", "main", "local"}, match[1]):
			names = append(names, name)
		case strings.HasPrefix(match[1], "prod"):
			others = append(others, name)
		}
	}
	if len(names) == 0 {
		return others
	}
	return names
}

var (
	comment     = regexp.MustCompile(`(^|\s)#.*`)
	inclusion   = regexp.MustCompile(`^(-r|--requirement|-c|--constraint)[ =]*(\S+)`)
	requirement = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^]]*\])?\s*($|[<>=!~@;(].*|--hash.*)`)
	exactPin    = regexp.MustCompile(`^\(?===?\s*([\w.+!-]+)\s*($|[;)]|--hash)`)
	wheelName   = regexp.MustCompile(`(?:^|/)([\w.]+)-(\d[\w.+]*)-[^/]*\.whl\b`)
)

func requirementLines(contents string) (lines []string) {
	for line := range strings.Lines(strings.ReplaceAll(contents, "\\\n", " ")) {
		if line = strings.TrimSpace(comment.ReplaceAllString(line, "")); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r *root) readRequirements(v view, file string) {
	if _, seen := r.inputs[file]; seen {
		return
	}
	lines := requirementLines(v.read(".", file))
	if len(lines) == 0 {
		return
	}
	r.inputs[file] = strings.Join(lines, "\n")
	for _, line := range lines {
		match := inclusion.FindStringSubmatch(line)
		switch {
		case match == nil:
			r.require(line, false)
			r.declared[len(r.declared)-1].unlocked = true
			r.inputArchive(v, path.Join(r.dir, line))
		case strings.HasPrefix(strings.TrimLeft(match[1], "-"), "c"):
			constraints := path.Join(path.Dir(file), match[2])
			r.inputs[constraints+" as constraints"] = strings.Join(requirementLines(v.read(".", constraints)), "\n")
		default:
			r.readRequirements(v, path.Join(path.Dir(file), match[2]))
		}
	}
}

// readUncompiled reads a requirements.in, of which requirements.txt is the lock file.
func (r *root) readUncompiled(v view) {
	for i := range r.declared {
		r.declared[i].unlocked = true
	}
	lines := requirementLines(v.read(r.dir, "requirements.in"))
	r.input("requirements.in", lines)
	for _, line := range lines {
		d := parseRequirement(line)
		if d.name != "" && !d.optional && !r.declares(d.name) && !isTool(d.name) {
			r.declared = append(r.declared, d)
		}
	}
}

func (r *root) require(line string, optional bool) {
	d := parseRequirement(line)
	d.optional = d.optional || optional
	r.declared = append(r.declared, d)
}

// parseRequirement gives an option, a folder or an address no name.
func parseRequirement(line string) dependency {
	d := dependency{spec: line, optional: strings.Contains(line, ";")}
	if match := wheelName.FindStringSubmatch(line); match != nil {
		d.name, d.exact = canonical(match[1]), match[2]
		return d
	}
	match := requirement.FindStringSubmatch(line)
	if match == nil {
		return dependency{spec: line, optional: true, unlocked: true}
	}
	d.name = canonical(match[1])
	if pin := exactPin.FindStringSubmatch(match[2]); pin != nil {
		d.exact = pin[1]
	}
	return d
}
