package text_test

import (
	"testing"
	"time"

	"pear/internal/text"
)

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{text.Number(1234567.89), "1234568"},
		{text.Number(-0.000012345678), "-1.234568e-05"},
		{text.Number(2e12), "2e+12"},
		{text.Rounded(1234.5, 3), "1230"},
		{text.Percent(0.345678), "35%"},
		{text.Tokens(int64(999)), "999"},
		{text.Tokens(999.6), "1k"},
		{text.Tokens(int64(12_345)), "12.3k"},
		{text.Tokens(int64(999_950)), "1M"},
		{text.Dollars(2.5), "$2.50"},
		{text.Dollars(0.0999), "$0.10"},
		{text.Dollars(0.00214), "$0.0021"},
		{text.Cost(0.25, true), "$0.25 + unknown"},
		{text.Cost(0, true), "unknown"},
		{text.Cost(0, false), ""},
		{text.Seconds(1.26), "1.3s"},
		{text.Seconds(9.97), "10s"},
		{text.Duration(185 * time.Second), "3m05s"},
		{text.Clock(130 * time.Minute), "2h10m"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
