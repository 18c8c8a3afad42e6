package address

import (
	"regexp"
	"slices"
	"strings"

	"pear/internal/text"
)

// Layer is one place in which variables are set: the environment, a file or a command line.
type Layer struct {
	Label string // as a sentence names it
	// Below lists the layers that supply what this one leaves out, the strongest first.
	Below []*Layer
	// Above lists the layers whose values are used in place of its own, the strongest first.
	Above     []*Layer
	Variables []*Variable

	text   string
	closed bool // its text has no place for a new variable
}

// Variable is one assignment.
type Variable struct {
	Name  string
	Value string // with other variables filled in
	Layer *Layer

	start, end int  // of the value in the layer's text, within its quotes
	literal    bool // no variable is filled in
	added      bool // it is Pear's, and the layer did not have it
	edits      []text.Edit
}

const assigned = `(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|` + "`([^`]*)`" + `|`

var (
	inFile    = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*[=:][ \t]*` + assigned + `([^\r\n]*?)(?:[ \t]+#[^\r\n]*|[ \t]*)\r?$)`)
	inCommand = regexp.MustCompile(`(?:^|[\s;&(])([A-Za-z_]\w*)=` + assigned + `([^\s;&|)]*))`)
	// inScripts also takes make's forms, and the quotes of shell that is within JSON.
	inScripts = regexp.MustCompile(`(?:^|[\s;&("@])([A-Za-z_]\w*) *[:?]?= *(?:\\"([^"\\]*)\\"|'([^']*)'|"([^"\s]*)"|((?:\$\(\w+\)|[^\s;&|)"\\])*))`)
	reference = regexp.MustCompile(`\$\{(\w+)(?::?-([^}]*))?\}|\$([A-Za-z_]\w*)`)
)

// FromFile reads a file such as .env.
func FromFile(label, contents string) *Layer { return parse(label, contents, inFile) }

// FromCommand reads the assignments in a line of shell.
func FromCommand(label, line string) *Layer { return parse(label, line, inCommand) }

// FromScripts reads the assignments in a package.json, a Makefile or a shell script. It can be given no new variable.
func FromScripts(label, contents string) *Layer {
	l := parse(label, contents, inScripts)
	l.closed = true
	return l
}

func parse(label, contents string, assignment *regexp.Regexp) *Layer {
	const singleQuoted = 3
	l := &Layer{Label: label, text: contents}
	// A lone carriage return ends a line too. Every offset stays as it is.
	lines := strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(contents)
	for _, at := range assignment.FindAllStringSubmatchIndex(lines, -1) {
		group := 2
		for at[2*group] < 0 {
			group++
		}
		v := &Variable{Name: contents[at[2]:at[3]], Layer: l, start: at[2*group], end: at[2*group+1], literal: group == singleQuoted}
		v.Value = v.raw()
		l.Variables = append(l.Variables, v)
	}
	return l
}

// FromEnviron reads variables as os.Environ gives them. Of two with one name, the later counts.
func FromEnviron(label string, environ []string) *Layer {
	l := &Layer{Label: label}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if earlier := l.Own(name); earlier != nil {
			earlier.Value = value
			continue
		}
		l.Variables = append(l.Variables, &Variable{Name: name, Value: value, Layer: l, literal: true})
	}
	return l
}

// Own returns the layer's last assignment to a name, or nil.
func (l *Layer) Own(name string) *Variable {
	for _, v := range slices.Backward(l.Variables) {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// lookUp finds a variable that is not empty, here or below.
func (l *Layer) lookUp(name string) *Variable {
	for _, layer := range append([]*Layer{l}, l.Below...) {
		if v := layer.Own(name); v != nil && v.Value != "" {
			return v
		}
	}
	return nil
}

// expand fills in the variables that a value names, as most readers of .env do.
func (v *Variable) expand() {
	if v.literal {
		return
	}
	written := v.Value
	v.Value, v.literal = "", true // So ${NAME:-default} finds the NAME below, and no chain goes round in a circle.
	v.Value = reference.ReplaceAllStringFunc(written, func(match string) string {
		groups := reference.FindStringSubmatch(match)
		if named := v.Layer.lookUp(groups[1] + groups[3]); named != nil {
			named.expand()
			return named.New()
		}
		if groups[3] != "" { // It may be a part of a password.
			return match
		}
		return groups[2]
	})
}

func (v *Variable) raw() string { return v.Layer.text[v.start:v.end] }

// add sets a variable that the layer lacks.
func (l *Layer) add(name string) *Variable {
	v := &Variable{Name: name, Layer: l, literal: true, added: true}
	l.Variables = append(l.Variables, v)
	return v
}

// edit replaces a span of the value. A later edit of the same span replaces an earlier one.
func (v *Variable) edit(change text.Edit) {
	v.edits = slices.DeleteFunc(v.edits, func(e text.Edit) bool { return e.Start == change.Start && e.End == change.End })
	v.edits = append(v.edits, change)
}

// Set replaces the whole value. If it comes before Find, the values that name this one follow it.
func (v *Variable) Set(value string) {
	v.edits, v.literal = []text.Edit{{End: len(v.Value), With: value}}, true
}

// Overridden reports whether a layer above has a value in place of this one.
func (v *Variable) Overridden() bool {
	return slices.ContainsFunc(v.Layer.Above, func(l *Layer) bool { return l.Own(v.Name) != nil })
}

// Changed reports whether the variable has been given another value.
func (v *Variable) Changed() bool { return v.New() != v.Value }

// New returns the value that programs are to get.
func (v *Variable) New() string {
	if len(v.edits) == 0 {
		return v.Value
	}
	return string(text.Splice([]byte(v.Value), v.edits...))
}

// newRaw returns the new value as the layer's text would have it. Where only the end changes, the
// rest stays as it was written, since readers differ in how they quote and fill in a password.
func (v *Variable) newRaw() string {
	first := slices.MinFunc(v.edits, func(a, b text.Edit) int { return a.Start - b.Start }).Start
	if kept, found := strings.CutSuffix(v.raw(), v.Value[first:]); found && first > 0 {
		return kept + v.New()[first:]
	}
	return v.New()
}

// Changes lists the variables that have another value, as os.Environ would.
func (l *Layer) Changes() (environ []string) {
	for _, v := range l.Variables {
		if v.Changed() {
			environ = append(environ, v.Name+"="+v.New())
		}
	}
	return environ
}

// Edits returns what turns the layer's text into one with the new values.
func (l *Layer) Edits() (edits []text.Edit) {
	for _, v := range l.Variables {
		switch {
		case !v.Changed(), v.added && l.closed:
		case v.added:
			edits = append(edits, text.Edit{Start: len(l.text), End: len(l.text), With: v.addedLine()})
		default:
			edits = append(edits, text.Edit{Start: v.start, End: v.end, With: v.newRaw()})
		}
	}
	return edits
}

func (v *Variable) addedLine() string { return "\n" + v.Name + "=" + v.New() + "\n" }

// Undo returns what takes the new values out of a later version of the file, and leaves other changes alone.
func (l *Layer) Undo(contents string) (edits []text.Edit) {
	for _, now := range FromFile("", contents).Variables {
		i := slices.IndexFunc(l.Variables, func(v *Variable) bool {
			return v.Name == now.Name && v.Changed() && !v.added && v.newRaw() == now.raw()
		})
		if i >= 0 {
			edits = append(edits, text.Edit{Start: now.start, End: now.end, With: l.Variables[i].raw()})
		}
	}
	for _, v := range l.Variables {
		if i := strings.Index(contents, v.addedLine()); v.added && i >= 0 {
			edits = append(edits, text.Edit{Start: i, End: i + len(v.addedLine()), With: lineBreakAt(contents, i, i+len(v.addedLine()))})
		}
	}
	return edits
}

// lineBreakAt returns what must stand in place of a span, so that the lines around it stay apart.
func lineBreakAt(contents string, start, end int) string {
	if end == len(contents) || strings.HasSuffix(contents[:start], "\n") {
		return ""
	}
	return "\n"
}
