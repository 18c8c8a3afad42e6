package web

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"

	"pear/internal/report"
	"pear/internal/text"
)

// functions are what the templates may call.
func (b *Board) functions() template.FuncMap {
	return template.FuncMap{
		"link": b.link, "token": func() string { return b.token }, "markdown": b.markdown.render,
		"count": text.Count, "line": text.Line, "clean": text.Clean, "join": strings.Join,
		"label": label, "tone": tone, "isData": isData, "quoted": quoted,
		"advice": advice, "anchor": anchor, "noteAnchor": noteAnchor, "kind": report.Label, "gist": report.Gist, "within": within, "slug": slug, "byKind": byKind,
		"inline": inlineMarkdown(), "sentence": sentence,
		"nth": func(index int) int { return index + 1 },
		"ago": ago, "planned": plannedTrials, "amount": amount, "tokens": tokens, "cost": cost,
		"duration": text.Duration, "seconds": text.Seconds, "dollars": text.Dollars, "percent": text.Percent, "mean": text.Mean,
	}
}

// tone is the colour of a status or verdict, as a class of the stylesheet.
func tone(status any) string {
	word, _, _ := strings.Cut(fmt.Sprint(status), " (") // A reason may follow.
	switch word, _, _ = strings.Cut(strings.ToLower(word), ","); word {
	case "proven", "mended":
		return "good"
	case "open", "confirmed":
		return "bad"
	case "disputed":
		return "warn"
	case "done", "verified", "approved", "completed", "passed", "converged":
		return "good"
	case "failed", "rejected", "blocked", "error", "failing", "reverted":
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

func slug(title string) string { return strings.ReplaceAll(strings.ToLower(title), " ", "-") }

// scoped hands a template a value together with the page's own.
type scoped struct{ Page, It any }

func within(page, value any) scoped { return scoped{page, value} }

// byKind gathers a part's items of each kind, in the order in which the kinds first come.
func byKind(items []report.Item) (groups [][]report.Item) {
	place := map[string]int{}
	for _, item := range items {
		if _, known := place[item.Kind]; !known {
			place[item.Kind] = len(groups)
			groups = append(groups, nil)
		}
		groups[place[item.Kind]] = append(groups[place[item.Kind]], item)
	}
	return groups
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

// none stands in a table for a figure that the agent did not report.
const none = "–"

func amount(n int64) string { return tokens(float64(n)) }

func tokens(n float64) string {
	if n == 0 {
		return none
	}
	return text.Tokens(n)
}

// cost takes a run's count of unpriced tokens, or an eval's word that there are some.
func cost(usd float64, unpriced any) string {
	some, _ := template.IsTrue(unpriced)
	return cmp.Or(text.Cost(usd, some), none)
}
