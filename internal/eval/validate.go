package eval

import (
	"context"
	"os"

	"pear/internal/config"
	"pear/internal/testrun"
	"pear/internal/text"
)

// Validation says whether an eval can tell a solution from none.
type Validation struct {
	Name   string `json:"name"`
	Valid  bool   `json:"valid"`
	Status string `json:"status"` // valid, untested, starts green, no reference, reference fails or error
	Detail string `json:"detail"`
}

// Validate proves that an eval's start fails its hidden tests, and that its reference passes them.
func Validate(ctx context.Context, e *Eval, c config.Config) (Validation, error) {
	vault, err := tempDir("pear-validate-")
	if err != nil {
		return Validation{}, err
	}
	defer os.RemoveAll(vault)
	status, detail, err := newExaminer(ctx, e, vault, c).validate()
	if err != nil {
		status, detail = string(Errored), text.Clean(err.Error())
	}
	return Validation{e.Name, status == "valid", status, detail}, ctx.Err()
}

func (x *examiner) validate() (status, detail string, err error) {
	if reason, err := x.untested(); err != nil || reason != "" {
		return string(Untested), reason, err
	}
	if start, err := x.atStart(); err != nil || passes(start) {
		return "starts green", "its hidden tests pass before any work", err
	}
	if len(x.reference) == 0 {
		return "no reference", "nothing shows that its hidden tests can pass", nil
	}
	reference, err := x.atReference()
	if err != nil || !passes(reference) {
		return "reference fails", trouble(reference), err
	}
	return "valid", "the start fails, and the reference passes " + text.Count(reference.Count(testrun.Passed), "hidden test"), nil
}
