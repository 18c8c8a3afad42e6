package forge

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// A description belongs to people. Pear writes only between its own marks, one pair for each run:
//
//	<!-- pear:begin k3f9 owns-draft needs-person -->
//	…
//	<!-- pear:end k3f9 -->

// longestDescription is within GitHub's limit of 65,536 characters.
const longestDescription = 65000

// part is a run's part of a description or, with no run, a stretch of people's text.
type part struct {
	run, text   string
	needsPerson bool
	ownsDraft   bool // the run opened the request, and no person has changed its draft state since
}

func (p part) String() string {
	if p.run == "" {
		return p.text
	}
	begin := "<!-- pear:begin " + p.run
	if p.ownsDraft {
		begin += " owns-draft"
	}
	if p.needsPerson {
		begin += " needs-person"
	}
	return begin + " -->\n" + p.text + "<!-- pear:end " + p.run + " -->"
}

// GitHub's editor ends lines with CRLF.
var mark = regexp.MustCompile(`(?m)^(<!-- pear:(begin|end) (\S+)([a-z -]*) -->)[ \t]*\r?$`)

// split cuts a description into its parts. A mark that has lost its other half is people's text, like all around it.
func split(description string) (parts []part) {
	done := 0
	marks := mark.FindAllStringSubmatchIndex(description, -1)
	group := func(match []int, n int) string { return description[match[2*n]:match[2*n+1]] }
	for i := 1; i < len(marks); i++ {
		begin, end := marks[i-1], marks[i]
		if group(begin, 2) != "begin" || group(end, 2) != "end" || group(begin, 3) != group(end, 3) {
			continue
		}
		flags := strings.Fields(group(begin, 4))
		parts = append(parts, part{text: description[done:begin[0]]}, part{
			run:         group(begin, 3),
			text:        description[begin[1]+1 : end[0]],
			needsPerson: slices.Contains(flags, "needs-person"),
			ownsDraft:   slices.Contains(flags, "owns-draft"),
		})
		done = end[3]
	}
	return append(parts, part{text: description[done:]})
}

func join(parts []part) string {
	var description strings.Builder
	for _, p := range parts {
		description.WriteString(p.String())
	}
	return description.String()
}

// revise puts a run's report in an open request's description, and says whether the request is to be a draft.
// A request that Pear opened is one while any of its runs needs a person, until a person decides otherwise.
func revise(description string, isDraft bool, p Pull) (revised string, draft, fits bool) {
	fresh := part{run: p.Run, text: p.Body, needsPerson: p.Draft}
	parts := split(description)
	owned, leftAsDraft, wanted := false, false, p.Draft
	for _, old := range parts {
		owned = owned || old.ownsDraft
		leftAsDraft = leftAsDraft || old.needsPerson
		if old.run == p.Run {
			fresh.ownsDraft = old.ownsDraft
		} else if old.needsPerson {
			wanted = true
		}
	}
	if !owned || isDraft != leftAsDraft {
		wanted, fresh.ownsDraft = isDraft, false
		for i := range parts {
			parts[i].ownsDraft = false
		}
	}
	revised, fits = withPart(join(parts), fresh)
	return revised, wanted, fits
}

// withPart replaces a run's part of a description, or adds it after Pear's other parts. To make room it
// shortens those, the oldest first, and then the new one. It reports whether there was room.
func withPart(description string, fresh part) (string, bool) {
	// An agent's words are in the text, and must make no mark.
	fresh.text = strings.ReplaceAll(strings.TrimSpace(fresh.text), "<!--", "<\u200b!--") + "\n"
	parts, at := place(split(description), fresh)
	for i, old := range parts {
		if excess(parts) > 0 && old.run != "" && i != at {
			parts[i] = old.shortened(0)
		}
	}
	if over := excess(parts); over > 0 {
		parts[at] = fresh.shortened(len(fresh.text) - over)
	}
	if excess(parts) > 0 {
		return description, false
	}
	return join(parts), true
}

// place returns parts with a run's part among them, and where it is.
func place(parts []part, fresh part) ([]part, int) {
	if i := slices.IndexFunc(parts, func(p part) bool { return p.run == fresh.run }); i >= 0 {
		parts[i] = fresh
		return parts, i
	}
	if last := len(parts) - 1; last > 0 { // Pear's last part comes just before people's last stretch.
		return slices.Insert(parts, last, part{text: "\n\n"}, fresh), last + 1
	}
	if parts[0].text != "" {
		parts = append(parts, part{text: "\n\n"})
	}
	return append(parts, fresh), len(parts)
}

// excess measures how far parts are past the limit. Pear's count by their bytes, which is never too little.
func excess(parts []part) int {
	size := 0
	for _, p := range parts {
		if p.run == "" {
			size += len(utf16.Encode([]rune(p.text)))
		} else {
			size += len(p.String())
		}
	}
	return size - longestDescription
}

// shortened cuts a part to whole lines within some bytes. It keeps what comes before the first heading: the issue and the verdict.
func (p part) shortened(limit int) part {
	note := "\n… `pear report " + p.run + " --full` has the rest.\n"
	lead := strings.Index(p.text, "\n#")
	if lead < 0 {
		return p
	}
	const twoFolds = 2 * len("\n</details>\n")
	room := max(limit-len(note)-twoFolds, 0)
	end := max(strings.LastIndexByte(p.text[:room], '\n')+1, lead)
	kept := p.text[:end]
	kept += strings.Repeat("\n</details>\n", max(strings.Count(kept, "<details>")-strings.Count(kept, "</details>"), 0)) // Or it would hide all that follows.
	if short := kept + note; len(short) < len(p.text) {
		p.text = short
	}
	return p
}
