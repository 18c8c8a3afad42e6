package testrun

import (
	"fmt"
	"strings"
	"testing"
)

func TestNamedFindsTestsAsModelsNameThem(t *testing.T) {
	report := Report{Tests: []Test{
		{File: "cart/sum_test.go", Name: "TestSum", Status: Failed},
		{File: "cart/sum_test.go", Name: "TestSumAll"},
		{File: "cart/sum_test.go", Name: "TestSumAll/no_items"},
		{File: "tests/test_fee.py", Name: "TestFee::test_late[3-4]"},
		{File: "tests/test_fee.py", Name: "test_early"},
		{File: "test/tax.test.ts", Name: "tax > rounds up, and down"},
		{File: "test/tax.test.ts", Name: "tax > is whole"},
	}}
	for words, want := range map[string]string{
		"TestSum":                                "TestSum",
		"`TestSum` (cart/sum_test.go)":           "TestSum",
		"TestSum/never_started":                  "TestSum",
		"TestSumAll/no items":                    "TestSumAll/no_items",
		"TestSum, test_early":                    "TestSum|test_early",
		"tests/test_fee.py::TestFee::test_late":  "TestFee::test_late[3-4]",
		"TestFee.test_late":                      "TestFee::test_late[3-4]",
		"test/tax.test.ts > tax > is whole":      "tax > is whole",
		"tax rounds up, and down":                "tax > rounds up, and down",
		"tax.test.ts":                            "tax > rounds up, and down|tax > is whole",
		`"sum all"`:                              "TestSumAll|TestSumAll/no_items",
		`"tax.test.ts > tax > is whole"`:         "tax > is whole",
		`"is whole in euros"`:                    "",
		"TestSu":                                 "",
		"test_missing in tests/test_fee.py":      "",
		"tests/test_fee.py::TestFee::test_other": "",
		"":                                       "",
	} {
		var got []string
		for _, test := range report.Named(words) {
			got = append(got, test.Name)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q names %q, want %q", words, got, want)
		}
	}
}

// BenchmarkNamed looks up a long request's tests in a large suite.
func BenchmarkNamed(b *testing.B) {
	var report Report
	for i := range 20_000 {
		report.Tests = append(report.Tests, Test{File: fmt.Sprintf("test/%d.js", i/100), Name: fmt.Sprintf("parser > values > reads case %d", i)})
	}
	for b.Loop() {
		names := report.Names()
		for i := range 30 {
			names.Named(fmt.Sprintf("reads case %d", 10_000+i))
		}
	}
}
