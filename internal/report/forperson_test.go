package report

import (
	"slices"
	"testing"

	"pear/internal/referee"
)

func TestAPersonGetsTheFindingsAndNoInstructions(t *testing.T) {
	found := referee.Finding{Check: "census", Message: "tax still fails", Fix: "Change the code,\nnot the test.", Detail: "0 != 8", Trace: "a.zip"}
	got := ForPerson([]string{"Your changes were taken back.\n  Start again.", found.String()})
	if want := []string{"tax still fails [census]\n  Trace: a.zip\n  | 0 != 8"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
