package experiment_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pear/internal/referee"
	"pear/internal/toolchain"
)

func TestOnlyAFailingTestRunsAgainSlow(t *testing.T) {
	toolchain.Slow(t)
	isolate(t)
	for _, runner := range []string{"go", "pytest"} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			project := recordedProjects()[runner]
			toolchain.Need(t, project.needs)
			s := newTurns(t, project.files)
			s.claim = referee.Claim{Kind: referee.Whole, Base: s.claim.Base}

			j, _ := s.after(project.source, "return 20", "return 21")
			want(t, "verdict", j.Verdict, referee.Rejected)
			runs, err := os.ReadFile(s.runs)
			s.must(err)
			want(t, "runs of a test that passes", strings.Count(string(runs), "a"), 2)
			want(t, "runs of the test that fails, with its second chance", strings.Count(string(runs), "b"), 3)
		})
	}
}

func TestAFailureThatNeedsAnotherTestIsNotFlakySlow(t *testing.T) {
	toolchain.Slow(t)
	toolchain.Need(t, "python3")
	isolate(t)
	s := newTurns(t, files{
		"pyproject.toml": "[tool.pytest.ini_options]\n",
		"cart.py":        "EMPTY = []\n\n\ndef new():\n    return list(EMPTY)\n",
		"test_a.py":      "import cart\n\n\ndef test_adds():\n    cart.new().append(1)\n",
		"test_b.py":      "import cart\n\n\ndef test_is_empty():\n    assert cart.new() == []\n",
	})

	j, _ := s.after("cart.py", "list(EMPTY)", "EMPTY")
	want(t, "verdict", j.Verdict, referee.Rejected)
	want(t, "failures", j.Counts.Failed, 1)
	want(t, "called flaky", slices.ContainsFunc(j.Warnings, func(f referee.Finding) bool { return strings.Contains(f.Message, "flaky") }), false)
}
