package referee

import (
	"cmp"
	"context"

	"pear/internal/inspect"
)

func (t *trial) evaluateAssertions(ctx context.Context) error {
	if err := t.fill(ctx, t.Head); err != nil {
		return err
	}
	t.inspected = inspect.Evaluate(ctx, t.checkout.Dir, t.Assertions, nil)
	return ctx.Err()
}

// checkAssertions demands the structural facts that were promised. One that
// cannot be evaluated has not been shown, so it rejects too.
func checkAssertions(e *evidence, j *Judgement) {
	for i, result := range e.inspected {
		assertion := e.Assertions[i]
		f := Finding{Check: "assertions", Path: assertion.Target, Test: result.ID, Detail: result.Detail}
		switch promise := cmp.Or(assertion.Message, assertion.Type); result.Status {
		case inspect.Passed:
			continue
		case inspect.Failed:
			f.Message, f.Fix = result.ID+" does not hold: "+promise, "Change the code until it does."
		default:
			f.Message, f.Fix = result.ID+" cannot be evaluated: "+promise, "The assertion itself must be mended."
		}
		j.reject(f)
	}
}
