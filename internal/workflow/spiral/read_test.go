package spiral

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pear/internal/text"

	"pear/internal/config"
)

// saved returns a text as editors save it.
func saved(t *testing.T, s string) map[string]string {
	t.Helper()
	windows := strings.ReplaceAll(s, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{"plain": s, "CRLF": windows, "BOM": "\uFEFF" + windows, "UTF-16": wide, "CR": strings.ReplaceAll(s, "\n", "\r")}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestBriefAsPeopleSaveIt(t *testing.T) {
	for form, data := range saved(t, "# Kettle\n<!-- a\nhint -->\nHeat it to 100 °C.\n") {
		if got, err := parseBrief("b.md", text.Decode([]byte(data))); err != nil || got != "# Kettle\n\nHeat it to 100 °C." {
			t.Errorf("%s: %q, %v", form, got, err)
		}
	}
	for _, data := range saved(t, strings.Replace(template, "<!-- The problem's name -->", "Kettle", 1)) {
		_, err := parseBrief("b.md", text.Decode([]byte(data)))
		wantError(t, err, "not filled in")
	}
	for data, want := range map[string]string{
		"":                              "not filled in",
		"# Kettle\n100 \xb0C":           "b.md:2: this is not UTF-8",
		"PK\x03\x04\x00":                "not UTF-8",
		strings.Repeat("a", maxBrief+1): "limit",
	} {
		_, err := parseBrief("b.md", text.Decode([]byte(data)))
		wantError(t, err, want)
	}
}

func sampleScope() string {
	low := -2.5
	answer := scopeAnswer{
		Title: "Drag [v2]", Problem: "Find it.\n## Commands\nrun: evil", Criteria: []string{"|F| > 0"},
		Quantities: []quantityAnswer{{Name: "drag", Meaning: `a|b \ c`, Unit: "kg*m/s²", Tolerance: "0.5%", Min: &low}, {Name: "trim", Unit: "m", Tolerance: "0.01 m"}},
		Commands:   Commands{Run: "make drag | tail -n 1", Lint: "vet"},
	}
	return answer.markdown("")
}

func TestScopeReadsBack(t *testing.T) {
	want := Scope{
		Title: "Drag [v2]", Problem: "\nFind it. ## Commands run: evil\n\n", Criteria: []Criterion{{"C1", "|F| > 0"}},
		Quantities: []Quantity{
			{Name: "drag", Meaning: `a|b \ c`, Unit: "kg*m/s²", Tolerance: 0.5, Relative: true, Min: -2.5, Max: math.Inf(1)},
			{Name: "trim", Unit: "m", Tolerance: 0.01, Min: math.Inf(-1), Max: math.Inf(1)},
		},
		Commands: Commands{Run: "make drag | tail -n 1", Lint: "mine"},
	}
	for form, data := range saved(t, sampleScope()) {
		if got, err := parseScope("s.md", text.Decode([]byte(data)), Commands{Lint: "mine"}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", form, got, err)
		}
	}
}

func TestScopeRefusesBadEdits(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"0.5%", "0,5%", `s.md:17: the tolerance of drag is "0,5%"`},
		{"0.5%", "NaN", "the tolerance of drag"},
		{"0.5%", "-1%", "the tolerance of drag"},
		{"0.01 m", "10 mm", "the tolerance of trim"},
		{"-2.5", "1,500", "the min of drag"},
		{"-2.5 |  |", "2 | 1 |", "above its max"},
		{"| trim", "| drag", "a second quantity"},
		{"| trim", "| trim angle", "cannot name a quantity"},
		{"| C1", "| ", "needs an ID"},
		{"lint:", "run:", "a second run command"},
		{"lint:", "link:", "starts with setup:"},
		{"run: make", "build: make", `no line "run: …"`},
		{"## Quantities", "## Numbers", "no table of quantities"},
	} {
		_, err := parseScope("s.md", strings.Replace(sampleScope(), c.from, c.to, 1), Commands{})
		wantError(t, err, c.want)
	}
}

func TestCites(t *testing.T) {
	for source, want := range map[string]bool{
		"ittc.pdf, p. 4": true, "See references/ITTC.pdf.": true, "`spiral/references/ittc.pdf`": true,
		"ITTC 1957": false, "new-ittc.pdf": false, "ittc.pdf.old": false, "https://example.com/ittc.pdf": false,
	} {
		if cites(source, "spiral/references/ittc.pdf") != want {
			t.Errorf("%q: want %v", source, want)
		}
	}
}

func TestSettings(t *testing.T) {
	got, err := readSettings(config.Spiral{Source: ".", Tests: `.\checks\`, Pause: []string{"Red"}})
	if err != nil || got.domain != "checks/domain" || !got.pausesAt(red) || got.pausesAt(passGate) {
		t.Errorf("got %+v, %v", got, err)
	}
	wantError(t, Check(config.Spiral{Source: "../src"}), "inside the repository")
	wantError(t, Check(config.Spiral{Tests: "."}), "could not be blind")
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{template, sampleScope(), `{"x": 1.5}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if brief, err := parseBrief("b.md", text.Decode([]byte(data))); err == nil && brief == "" {
			t.Error("an empty brief was taken")
		}
		if scope, err := parseScope("s.md", text.Decode([]byte(data)), Commands{}); err == nil && !(scope.Quantities[0].Tolerance >= 0) {
			t.Errorf("the tolerance is %v", scope.Quantities[0].Tolerance)
		}
	})
}
