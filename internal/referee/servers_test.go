package referee_test

import (
	"testing"

	"pear/internal/environment"
	. "pear/internal/referee" //nolint:revive // The tables read better so.
)

func TestAServerFromTheUsersTree(t *testing.T) {
	beside := func(exposed string, files ...string) func(Experiment, *Result) {
		return func(x Experiment, r *Result) {
			if x.Action == RunTests {
				r.Servers = []environment.Server{{Port: 3000, Program: "node", PID: 7, Exposed: exposed, Tests: files}}
			}
		}
	}
	const exposed, hidden = "there is no sandbox", ""
	red, green := tests{fail("page", "AssertionError")}, tests{pass("page")}
	unserved := fail("home", "connect ECONNREFUSED 127.0.0.1:3000")
	judgeAll(t, []verdictCase{
		{"hidden, a pass counts", world{base: red, head: green, answer: beside(hidden)}, Verified, ""},
		{"hidden, a failure counts", world{base: green, head: red, answer: beside(hidden)}, Rejected, "page"},
		{"exposed, a pass proves nothing", world{base: red, head: green, answer: beside(exposed)}, Unproven, "port 3000 (node, process 7)"},
		{"exposed, a failure is nobody's", world{base: green, head: red, answer: beside(exposed)}, Undecided, "port 3000"},
		{"exposed to the failing file", world{base: red, head: red, answer: beside(exposed, "test_cart.py")}, Undecided, "port 3000"},
		{"exposed to another file", world{base: green, head: red, answer: beside(exposed, "test_web.py")}, Rejected, "page"},
		{
			"hidden from a test that starts none",
			world{claim: Claim{Failing: Excused}, base: append(tests{unserved}, red...), head: append(tests{unserved}, green...), answer: beside(hidden)},
			Unproven, "home finds no server",
		},
	})
}
