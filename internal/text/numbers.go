package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Each kind of number is written here and nowhere else, so that the terminal, the board and the documents agree.

// Number writes a measured value to seven significant digits.
func Number(value float64) string { return Rounded(value, 7) }

// Rounded writes a value to some significant digits, with an exponent only if it is very large or small.
func Rounded(value float64, digits int) string {
	short := fmt.Sprintf("%.*g", digits, value)
	rounded, _ := strconv.ParseFloat(short, 64) // It was just printed.
	if size := math.Abs(rounded); size >= 1 && size < 1e9 {
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return short
}

// Mean writes the mean of some counts.
func Mean(value float64) string { return fmt.Sprintf("%.1f", value) }

// Percent writes a share of one.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Tokens shortens a count of tokens, or the mean of some.
func Tokens[N int64 | float64](count N) string {
	shorten := func(n float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") }
	switch n := math.Round(float64(count)); {
	case n < 1000:
		return shorten(n)
	case n < 999_950:
		return shorten(n/1e3) + "k"
	default:
		return shorten(n/1e6) + "M"
	}
}

// Dollars writes a sum in cents, or to two digits if it is small.
func Dollars(usd float64) string {
	if usd <= 0 || usd >= 0.0995 {
		return fmt.Sprintf("$%.2f", usd)
	}
	return fmt.Sprintf("$%.*f", 1-int(math.Floor(math.Log10(usd))), usd)
}

// Cost is Dollars for a sum that may leave out work of unknown price. It is empty if nothing was spent.
func Cost(usd float64, unpriced bool) string {
	switch {
	case usd > 0 && unpriced:
		return Dollars(usd) + " + unknown"
	case usd > 0:
		return Dollars(usd)
	case unpriced:
		return "unknown"
	}
	return ""
}

// Duration writes how long something took: as Clock does, but a short time in tenths of a second.
func Duration(d time.Duration) string {
	if d < 9950*time.Millisecond {
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	}
	return Clock(d)
}

// Seconds is Duration for a number of seconds.
func Seconds(seconds float64) string { return Duration(time.Duration(seconds * float64(time.Second))) }

// Clock writes a time that is still running in whole seconds, as "45s", "3m05s" or "2h10m".
func Clock(d time.Duration) string {
	switch s := int(max(d, 0).Round(time.Second).Seconds()); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
}
