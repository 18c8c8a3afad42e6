package locked

import "strings"

// Source returns the code of the edited test and of what it became. Both are empty if no one test is concerned.
func (e Edit) Source() (before, after string) {
	if e.is != nil {
		return e.was.text, e.is.text
	} else if e.old == nil {
		return "", ""
	}
	var successors []string
	for _, u := range e.successors {
		successors = append(successors, u.Source)
	}
	return e.old.Source, strings.Join(successors, "\n\n")
}
