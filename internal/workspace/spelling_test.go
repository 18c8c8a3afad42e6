package workspace

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCaseRenames(t *testing.T) {
	disk := &speller{listings: map[string][]string{
		".":    {"Docs", "README", "cart.js", "lib", "same"},
		"Docs": {"a", "b"},
		"lib":  {"x"},
	}}
	var tracked []File
	for name := range strings.FieldsSeq("Cart.js Docs/a Lib/x README docs/b gone readme same") {
		tracked = append(tracked, File{Path: name})
	}
	want := map[File]string{{Path: "Cart.js"}: "cart.js", {Path: "Lib/x"}: "lib/x"}
	if diff := cmp.Diff(want, caseRenames(tracked, disk)); diff != "" {
		t.Error(diff)
	}
}
