package referee_test

import (
	"testing"

	. "pear/internal/referee" //nolint:revive // The tables read better so.
	"pear/internal/referee/removed"
	"pear/internal/testrun"
)

func TestRemovedCode(t *testing.T) {
	removing := func(claim Claim) world {
		return world{claim: claim, base: tests{fail("new", "")}, head: tests{pass("new")}, answer: func(x Experiment, r *Result) {
			if x.Action == FindRemoved {
				r.Removed = []removed.Code{{Path: "cart.py", Name: "Cart.refund", Uses: []removed.Use{{Path: "main.py", Line: 3}}}}
			}
		}}
	}
	const says = "Cart.refund is gone, but is still used in main.py:3"
	judgeAll(t, []verdictCase{
		{"it goes back", removing(Claim{Kind: Direct}), Rejected, says},
		{"in a conversation too", removing(Claim{Interim: true}), Rejected, says},
		{"a note leaves it to a person", removing(Claim{Kind: Direct, Explained: "refund comes from a plugin"}), Unproven, says},
		{"a note on another thing", removing(Claim{Kind: Direct, Explained: "refunds are slow"}), Rejected, says},
		{"finished work has it under Look at", removing(Claim{}), Verified, ""},
	})
}

func TestGeneratedFiles(t *testing.T) {
	file := []string{"cart.py"}
	generating := func(head, base Result) world {
		return world{claim: Claim{Kind: Direct}, base: tests{fail("new", "")}, head: tests{pass("new")}, answer: func(x Experiment, r *Result) {
			switch {
			case x.Action == FindGenerated:
				r.Generated = []Generated{{Path: "cart.py", Generator: testrun.Check{Dir: ".", Command: "make gen"}}}
			case x.Action == Regenerate && x.Version.Code == "head":
				*r = head
			case x.Action == Regenerate:
				*r = base
			}
		}}
	}
	const says = "`make gen` undoes the edit"
	judgeAll(t, []verdictCase{
		{"by hand", generating(Result{Restored: file}, Result{}), Rejected, says},
		{"partly by hand", generating(Result{Written: file}, Result{Restored: file}), Rejected, says},
		{"by its generator", generating(Result{}, Result{}), Verified, ""},
		{"a generator that writes the date", generating(Result{Written: file}, Result{Written: file}), Verified, ""},
		{"a generator that fails", generating(Result{Problem: "exited with 127"}, Result{}), Verified, ""},
	})
}
