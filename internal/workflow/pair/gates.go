package pair

import (
	"context"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/testrun"
)

// askApproval puts the usual gate. Edit opens file, if there is one.
func askApproval(ctx context.Context, r *engine.Run, question, file, backTo string, more ...event.Choice) (event.Answer, error) {
	choices := slices.Concat([]event.Choice{engine.Approve}, more, []event.Choice{engine.Modify})
	if file != "" {
		edit := engine.Edit
		edit.Help = "open " + r.Workspace.Display(file) + " in $EDITOR"
		choices = append(choices, edit)
	}
	return r.Ask(ctx, event.Gate{Question: question, File: file, Choices: append(choices, back(backTo), engine.Quit)}, "approve")
}

func back(to string) event.Choice {
	return event.Choice{Name: "back", Help: "to " + to + "; your work is kept"}
}

// first returns the absolute path of the first of some files, if there are any.
func first(r *engine.Run, files []string) string {
	if len(files) == 0 {
		return ""
	}
	return r.Workspace.Abs(files[0])
}

// known reports whether a name that the person typed is one of names, and lists them if not.
func known(ctx context.Context, r *engine.Run, kind, typed string, names []string) bool {
	found := slices.ContainsFunc(names, func(name string) bool { return testrun.NameKey(name) == testrun.NameKey(typed) })
	if !found && !r.Answered(ctx) {
		r.WarnInPassing("There is no %s %q. The %ss are: %s.", kind, strings.TrimSpace(typed), kind, strings.Join(names, ", "))
	}
	return found
}
