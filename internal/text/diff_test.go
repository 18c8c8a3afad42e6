package text

import (
	"strings"
	"testing"
)

func TestClipDiffKeepsEveryFileAndCountsWhatItLeavesOut(t *testing.T) {
	file := func(name, lines string) string {
		return "diff --git a/" + name + " b/" + name + "\n@@ -1 +1 @@\n" + lines
	}
	small := file("small", "-a\n+b\n")
	diff := file("first", strings.Repeat("+new\n", 100)) + small + file("last", "-"+strings.Repeat("x", 900)+"\n")
	want := file("first", strings.Repeat("+new\n", 2)+"[… the rest of this file is left out: +98 −0 …]\n") + small +
		file("last", "[… the rest of this file is left out: +0 −1 …]\n")
	if got := ClipDiff(diff, len(small)+2*52); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if ClipDiff(diff, len(diff)) != diff {
		t.Error("a diff that fits was changed")
	}
}
