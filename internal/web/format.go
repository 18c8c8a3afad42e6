package web

import (
	"fmt"
	"html/template"
	"math"
	"strings"
	"time"
	"unicode"

	"pear/internal/text"
)

// functions are what the templates may call.
func (b *Board) functions() template.FuncMap {
	return template.FuncMap{
		"link": b.link, "token": func() string { return b.token }, "markdown": b.markdown.render,
		"count": text.Count, "line": text.Line, "clean": text.Clean, "join": strings.Join,
		"label": label, "tone": tone, "isData": isData, "quoted": quoted,
		"nth": func(index int) int { return index + 1 },
		"ago": ago, "duration": duration, "amount": amount, "dollars": dollars, "percent": percent,
		"planned": plannedTrials, "seconds": seconds, "tokens": tokens,
	}
}

// tone is the colour of a status or verdict, as a class of the stylesheet.
func tone(status any) string {
	switch fmt.Sprint(status) {
	case "done", "verified", "approved", "completed", "passed", "converged":
		return "good"
	case "failed", "rejected", "blocked", "error":
		return "bad"
	case "waiting", "awaiting approval", "needs review", "unproven", "by hand", "changed", "weakened", "uncompared", "removed", "not converged":
		return "warn"
	case "running", "in progress":
		return "busy"
	case "red":
		return "red"
	}
	return "plain"
}

// label turns a name such as test-author into words that start with a capital.
func label(name any) string {
	words := []rune(strings.ReplaceAll(fmt.Sprint(name), "-", " "))
	if len(words) > 0 {
		words[0] = unicode.ToUpper(words[0])
	}
	return string(words)
}

// quoted sets the `commands` in one of Pear's own messages as code.
func quoted(message string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(message), "`")
	var html strings.Builder
	for ; len(parts) > 2; parts = parts[2:] {
		html.WriteString(parts[0] + "<code>" + parts[1] + "</code>")
	}
	return template.HTML(html.String() + strings.Join(parts, "`"))
}

// isData tells an answer in JSON from one in prose.
func isData(answer string) bool { return strings.HasPrefix(strings.TrimSpace(answer), "{") }

func ago(t time.Time) string {
	switch since := time.Since(t); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return text.Count(int(since.Minutes()), "minute") + " ago"
	case since < 24*time.Hour:
		return text.Count(int(since.Hours()), "hour") + " ago"
	}
	return t.Format("2 Jan 2006")
}

func duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// amount shortens a count of tokens. An agent that reports none gets a dash, not a zero.
func amount(n int64) string {
	switch {
	case n == 0:
		return "–"
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/1e3), ".0") + "k"
	}
	return fmt.Sprintf("%.2fM", float64(n)/1e6)
}

// tokens is amount for a mean.
func tokens(n float64) string { return amount(int64(n)) }

func seconds(s float64) string { return duration(time.Duration(s * float64(time.Second))) }

func dollars(usd float64) string {
	switch {
	case usd <= 0:
		return "–"
	case usd < 0.1: // Two digits tell small sums apart.
		return fmt.Sprintf("$%.*f", 1-int(math.Floor(math.Log10(usd))), usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
