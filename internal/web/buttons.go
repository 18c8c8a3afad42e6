package web

import (
	"html/template"
	"regexp"
	"strings"
)

// button is a control that does what a command does.
type button struct {
	command *regexp.Regexp // the whole of it: one with other flags has no button
	name    string
}

func buttonFor(command, name string) button {
	return button{regexp.MustCompile(`^pear ` + command + `$`), name}
}

const runID = `( [a-z0-9]{4})?`

var buttons = []button{
	buttonFor(`resume`+runID, "Resume"),
	buttonFor(`pr`+runID, "Open the pull request"),
	buttonFor(`review --fix`, "Mend the findings"),
	buttonFor(`log`+runID+`( --full)?`, "Activity"),
	buttonFor(`status`, "Runs"),
	buttonFor(`(story list|sprint show)`, "Board"),
	buttonFor(`story add( TITLE)?`, "Add a story…"),
	buttonFor(`story import( PLAN)?`, "Import…"),
	buttonFor(`sprint create`, "Create a sprint"),
	buttonFor(`sprint plan`, "Plan the sprint"),
	buttonFor(`sprint approve`, "Specify and approve"),
	buttonFor(`sprint run`, "Run all stories"),
	buttonFor(`sprint work (STORY|\d+)`, "Guide each step"),
	buttonFor(`sprint close`, "Close the sprint"),
	buttonFor(`sprint history`, "History"),
	buttonFor(`eval history`, "Evals"),
}

// runIt ends the words before a command that tell a person to run it.
var runIt = regexp.MustCompile(`\b([Rr]un|[Tt]hen) $`)

// advice is quoted for one of Pear's own errors or hints, with the board's button in place of each command that has one.
func advice(message string) template.HTML {
	parts := strings.Split(strings.ReplaceAll(message, "Running the same command again", "`pear resume`"), "`")
	var html strings.Builder
	for ; len(parts) > 2; parts = parts[2:] {
		before, command := template.HTMLEscapeString(parts[0]), parts[1]
		name := buttonName(command)
		if name == "" || strings.HasPrefix(parts[2], " in a terminal") {
			html.WriteString(before + "<code>" + template.HTMLEscapeString(command) + "</code>")
			continue
		}
		before = runIt.ReplaceAllStringFunc(before, strings.NewReplacer("Run ", "Press ", "run ", "press ", "hen ", "hen press ").Replace)
		html.WriteString(before + "<kbd>" + name + "</kbd>")
	}
	return template.HTML(html.String() + template.HTMLEscapeString(strings.Join(parts, "`")))
}

func buttonName(command string) string {
	for _, b := range buttons {
		if b.command.MatchString(command) {
			return b.name
		}
	}
	return ""
}
