package workspace

import "testing"

func TestPatternsAreSpelledInPOSIX(t *testing.T) {
	for pattern, want := range map[string]string{
		`^\s*import \w+\S\d`:      `^[[:space:]]*import [[:alnum:]_]+[^[:space:]][0-9]`,
		`a\\s\.\(\[\s\]`:          `a\\s\.\(\[[[:space:]]\]`,
		`[\s][^]\s][[:alpha:]\s]`: `[\s][^]\s][[:alpha:]\s]`,
		`\bword`:                  "",
		`word\>`:                  "",
		`(a)\1`:                   "",
	} {
		got, err := inPOSIX(pattern)
		if (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%s: got %s, %v; want %s", pattern, got, err, want)
		}
	}
}
