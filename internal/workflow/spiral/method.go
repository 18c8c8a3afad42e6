package spiral

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/text"
)

// Choice is a decision on method, with what it rests on.
type Choice struct {
	Choice string `json:"choice" jsonschema:"an equation, correlation, value or numerical method, and why"`
	Source string `json:"source" jsonschema:"the file name of the person's reference or brief that supports it, with the place in it; or else a full citation"`
}

func checkMethod(method []Choice) error {
	if len(method) == 0 || slices.ContainsFunc(method, func(c Choice) bool { return strings.TrimSpace(c.Source) == "" }) {
		return errors.New("the method needs at least one choice, and a source for each")
	}
	return nil
}

// methodTable writes choices up, and marks each source that names none of the person's files.
func (s *Spiral) methodTable(ctx context.Context, r *engine.Run, method []Choice) (string, error) {
	references, err := filesIn(ctx, r, s.path(referencesDir))
	references = append(references, s.Brief)
	var rows [][]string
	for _, choice := range method {
		if !slices.ContainsFunc(references, func(file string) bool { return cites(choice.Source, file) }) {
			choice.Source += " (unchecked)"
		}
		rows = append(rows, []string{choice.Choice, choice.Source})
	}
	return text.Table([]string{"Choice", "Source"}, rows), err
}

// cites reports whether a source names a file, by its name or by any tail of its path.
func cites(source, file string) bool {
	for more := true; more; _, file, more = strings.Cut(file, "/") {
		if named, _ := regexp.MatchString(`(?i)(^|[^\pL\pN_./-])`+regexp.QuoteMeta(file)+`\.?($|[^\pL\pN_./-])`, source); named {
			return true
		}
	}
	return false
}
