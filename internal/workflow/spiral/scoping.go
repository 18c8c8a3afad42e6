package spiral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/task"
	"pear/internal/text"
)

// scopeAnswer is the scoper's answer, from which Pear writes the scope.
type scopeAnswer struct {
	Title       string           `json:"title" jsonschema:"the problem's name, in a few words"`
	Problem     string           `json:"problem" jsonschema:"the problem in one paragraph, with the known values"`
	Method      []Choice         `json:"method"`
	Assumptions []string         `json:"assumptions"`
	Criteria    []string         `json:"criteria" jsonschema:"acceptance criteria, each one line that a test can check"`
	Checks      []string         `json:"sanity_checks" jsonschema:"rough estimates and limits that a right answer must agree with"`
	Quantities  []quantityAnswer `json:"quantities"`
	Passes      []string         `json:"passes" jsonschema:"the scope and fidelity of each pass, from the first; at least two"`
	Commands    Commands         `json:"commands"`
}

type quantityAnswer struct {
	Name      string   `json:"name" jsonschema:"its key in the program's output, such as drain_time"`
	Meaning   string   `json:"meaning"`
	Unit      string   `json:"unit" jsonschema:"empty if it has none"`
	Tolerance string   `json:"tolerance" jsonschema:"the change between two passes that counts as converged: relative, as 0.5%, or a plain number in the quantity's unit"`
	Min       *float64 `json:"min,omitempty" jsonschema:"the least value that could be right"`
	Max       *float64 `json:"max,omitempty" jsonschema:"the greatest value that could be right"`
}

func (a *scopeAnswer) Validate() error {
	if len(a.Passes) < 2 {
		return errors.New("convergence needs at least two passes")
	}
	if slices.ContainsFunc(a.Commands.fields(), func(f commandField) bool { return strings.Contains(*f.value, "\n") }) {
		return errors.New("each command must be one line")
	}
	_, err := parseScope("the scope", a.markdown(""), Commands{})
	return cmp.Or(err, checkMethod(a.Method))
}

func (a *scopeAnswer) markdown(method string) string {
	bound := func(value *float64) string {
		if value == nil {
			return ""
		}
		return strconv.FormatFloat(*value, 'g', -1, 64)
	}
	var criteria, quantities, passes [][]string
	for i, criterion := range a.Criteria {
		criteria = append(criteria, []string{fmt.Sprint("C", i+1), criterion})
	}
	for _, q := range a.Quantities {
		quantities = append(quantities, []string{q.Name, q.Meaning, q.Unit, q.Tolerance, bound(q.Min), bound(q.Max)})
	}
	for i, pass := range a.Passes {
		passes = append(passes, []string{fmt.Sprint(i + 1), pass})
	}
	return "# " + text.Inline(a.Title) + "\n" +
		text.Section("Problem", text.Inline(a.Problem)) +
		text.Section("Method", method) +
		text.Section("Assumptions", text.Bullets(a.Assumptions)) +
		text.TableSection("Acceptance criteria", []string{"ID", "Criterion"}, criteria) +
		text.Section("Sanity checks", text.Bullets(a.Checks)) +
		text.TableSection("Quantities", []string{"Name", "Meaning", "Unit", "Tolerance", "Min", "Max"}, quantities) +
		text.TableSection("Passes", []string{"Pass", "Scope and fidelity"}, passes) +
		text.Section("Commands", a.Commands.markdown())
}

func (s *Spiral) readScope(ctx context.Context, r *engine.Run) (Scope, error) {
	data, err := r.Work.ReadText(ctx, r.Workspace.Abs(s.path(scopeFile)))
	if err != nil {
		return Scope{}, err
	}
	scope, err := parseScope(s.path(scopeFile), data, configured(r))
	if err != nil {
		return scope, fault.New(fault.Input, "%w", err).Hint("Correct the file, then `pear resume`.")
	}
	return scope, nil
}

// draftScope is pass 0, which writes no code.
func (s *Spiral) draftScope(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s.announce(r)
	var answer scopeAnswer
	given := prompt.Section{Title: "Commands that the person has set, which stay as they are", Body: configured(r).markdown()}
	if err := s.consult(ctx, r, scoper, &answer, given); err != nil {
		return "", err
	}
	answer.Commands = configured(r).over(answer.Commands)
	method, err := s.methodTable(ctx, r, answer.Method)
	if err != nil {
		return "", err
	}
	return scopeGate, r.Work.Write(ctx, task.Documents(r, map[string]string{s.path(scopeFile): answer.markdown(method)}))
}

// approveScope shows the scope, and with it every command, before any is run.
func (s *Spiral) approveScope(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	file := r.Workspace.Abs(s.path(scopeFile))
	shown, _ := r.Work.ReadText(ctx, file) // Reading the scope reports what is wrong with it.
	r.Preface(ctx, text.Newlines(shown))
	scope, problem := s.readScope(ctx, r)
	if problem != nil && !r.Options.Yes && !r.Answered(ctx) {
		r.WarnInPassing("The scope cannot be used as it is: %v", problem)
	}
	if problem != nil || s.settings.pausesAt(scoping) || scope.Commands != configured(r) {
		answer, err := r.Ask(ctx, event.Gate{
			Question: "Approve the scope in " + s.path(scopeFile) + ", and let Pear run its commands?", File: file,
			Choices: []event.Choice{engine.Approve, {Name: "refine", Help: engine.Modify.Help, Asks: engine.Modify.Asks}, engine.Edit, engine.Quit},
		}, engine.Approve.Name)
		if err != nil || answer.Choice == engine.Edit.Name {
			return scopeGate, err
		} else if answer.Choice == "refine" {
			s.hear(answer.Text)
			return scoping, nil
		}
	}
	scope, problem = s.readScope(ctx, r) // It may have been edited while the gate was open.
	if problem != nil && r.Options.Yes {
		return "", problem
	} else if problem != nil {
		return scopeGate, nil
	}
	r.Savepoint(Savepoint(0))
	return s.nextPass(), cmp.Or(r.Retitle(ctx, scope.Title), task.LandDocuments(ctx, r, "Pass 0: scope "+text.Line(scope.Title, 60), nil))
}
