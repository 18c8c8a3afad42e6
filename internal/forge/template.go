package forge

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"pear/internal/text"
	"pear/internal/workspace"
)

// A new request's description starts as the repository's template. Pear adds its report under the template's own
// headings, in up to three parts. It removes nothing and ticks no box, since a box is a person's word.

// templatePaths are where GitHub looks for the template, in its order. A folder of them has no default, unless it holds only one.
var templatePaths = []*regexp.Regexp{
	regexp.MustCompile(`(?i)^\.github/pull_request_template(\.md|\.markdown|\.txt)?$`),
	regexp.MustCompile(`(?i)^pull_request_template(\.md|\.markdown|\.txt)?$`),
	regexp.MustCompile(`(?i)^docs/pull_request_template(\.md|\.markdown|\.txt)?$`),
	regexp.MustCompile(`(?i)^(\.github/|docs/)?pull_request_template/[^/]+\.md$`),
}

// template returns the base's template, or "". It is not the branch's, which an agent may have written.
func (r *Route) template(ctx context.Context) string {
	const longest = 20 << 10
	base, err := r.FetchBase(ctx)
	if err != nil || base == "" {
		return ""
	}
	tree, err := r.ws.TreeOf(ctx, base)
	if err != nil {
		return ""
	}
	files, _ := r.ws.Files(ctx, tree) // A request is worth more than its template.
	for _, path := range templatePaths {
		found := slices.DeleteFunc(slices.Clone(files), func(f workspace.File) bool { return !path.MatchString(f.Path) })
		if len(found) == 1 {
			contents, _ := r.ws.ReadText(ctx, tree, found[0].Path)
			return text.Clip(strings.TrimSpace(text.Newlines(contents)), longest)
		}
	}
	return ""
}

// The parts that a run may have beside its main one end in these.
const (
	issuePart = ".issue"
	proofPart = ".proof"
)

var (
	asksForTests   = regexp.MustCompile(`(?i)\btest(s|ed|ing)?\b|verif|validat|\bQA\b`)
	asksForIssue   = regexp.MustCompile(`(?i)\b(issues?|tickets?|fixes|closes)\b`)
	asksForSummary = regexp.MustCompile(`(?i)summary|descri|overview|\bwhat\b|\bchanges?\b|purpose|motivation|context`)
	asksForTicks   = regexp.MustCompile(`(?i)check ?list|\b(types?|kind) of\b|breaking`)

	atxHeading = regexp.MustCompile(`^(#{1,6})\s+(.*)`)
	boldLabel  = regexp.MustCompile(`^\*\*[^*]+\*\*:?\s*$`)
	issueLine  = regexp.MustCompile(`^(Closes|Part of) \S+\n+`)
)

// section is a stretch of Markdown from one heading to the next.
type section struct {
	title, text string
	level       int // 0 before the first heading, and under a bold label
}

// sectionsOf passes over headings in code and in comments.
func sectionsOf(markdown string) []section {
	sections := []section{{}}
	var inCode, inComment bool
	for line := range strings.Lines(markdown) {
		heading := atxHeading.FindStringSubmatch(line)
		switch {
		case inComment:
		case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
			inCode = !inCode
		case inCode:
		case heading != nil:
			sections = append(sections, section{title: strings.TrimSpace(heading[2]), level: len(heading[1])})
		case boldLabel.MatchString(line):
			sections = append(sections, section{title: line})
		}
		if opens, closes := strings.LastIndex(line, "<!--"), strings.LastIndex(line, "-->"); opens != closes && !inCode {
			inComment = opens > closes
		}
		sections[len(sections)-1].text += line
	}
	return sections
}

// fromTemplate returns a template with a run's parts in their places, still empty.
func fromTemplate(template string, p Pull) string {
	if template == "" {
		return ""
	}
	sections := sectionsOf(template)
	taken := map[int]bool{}
	claim := func(asks *regexp.Regexp, name string) bool {
		for i, s := range sections {
			if !taken[i] && asks.MatchString(s.title) && !asksForTicks.MatchString(s.title) {
				taken[i] = true
				sections[i].text = strings.TrimSpace(s.text) + "\n\n" + part{run: name}.String() + "\n\n"
				return true
			}
		}
		return false
	}
	claim(asksForTests, p.Run+proofPart)
	placed := claim(asksForSummary, p.Run)
	if issueLine.MatchString(p.Body) {
		claim(asksForIssue, p.Run+issuePart)
	}
	var description strings.Builder
	if !placed {
		description.WriteString(part{run: p.Run}.String() + "\n\n")
	}
	for _, s := range sections {
		description.WriteString(s.text)
	}
	return strings.TrimSpace(description.String())
}

// spread moves a report's issue and proof into the parts that a description has for them. It returns the rest for the run's main part.
func spread(description string, p Pull) (string, Pull) {
	has := func(name string) bool {
		return slices.ContainsFunc(split(description), func(old part) bool { return old.run == name })
	}
	fill := func(name, contents string) {
		description, _ = withPart(description, part{run: name, text: contents})
	}
	if line := issueLine.FindString(p.Body); line != "" && has(p.Run+issuePart) {
		fill(p.Run+issuePart, line)
		p.Body = p.Body[len(line):]
	}
	if has(p.Run + proofPart) {
		rest, proof := takeProof(p.Body)
		if len(p.Body)+len(withoutRun(description, p.Run)) > longestDescription-1000 { // Only the main part can be shortened well.
			rest, proof = p.Body, ""
		}
		fill(p.Run+proofPart, cmp.Or(proof, "Pear's report has the tests."))
		line := issueLine.FindString(rest)
		p.Body = line + strings.TrimSpace(p.Summary+"\n\n"+rest[len(line):])
	}
	if !has(p.Run) {
		description = besideMainParts(description, p.Run)
	}
	p.Body = nested(p.Body, levelAbove(description, p.Run))
	return description, p
}

// besideMainParts makes a place for a later run's part, after those of the earlier runs and not among their tests.
func besideMainParts(description, run string) string {
	parts := split(description)
	for i, p := range slices.Backward(parts) {
		if p.run != "" && !strings.HasSuffix(p.run, issuePart) && !strings.HasSuffix(p.run, proofPart) {
			return join(slices.Insert(parts, i+1, part{text: "\n\n"}, part{run: run}))
		}
	}
	return description
}

func withoutRun(description, run string) string {
	return join(slices.DeleteFunc(split(description), func(p part) bool { return p.run == run || p.run == run+proofPart }))
}

// takeProof splits off the report's section of that name, without its heading.
func takeProof(body string) (rest, proof string) {
	for _, s := range sectionsOf(body) {
		if s.title == "Proof" {
			_, proof, _ = strings.Cut(s.text, "\n")
		} else {
			rest += s.text
		}
	}
	return rest, strings.TrimSpace(proof)
}

// levelAbove returns the level of the people's heading under which a run's part stands, or 0.
func levelAbove(description, run string) int {
	level := 0
	for _, p := range split(description) {
		if p.run == run {
			return level
		}
		if sections := sectionsOf(p.text); p.run == "" && len(sections) > 1 {
			level = sections[len(sections)-1].level
		}
	}
	return 0
}

// nested moves a report's headings below a level.
func nested(body string, under int) (moved string) {
	for _, s := range sectionsOf(body) {
		if s.level > 0 && s.level <= under {
			moved += strings.Repeat("#", min(under+1, 6)-s.level)
		}
		moved += s.text
	}
	return moved
}
