package plan

import (
	"regexp"
	"strings"
)

const (
	// codedID matches ids that cannot be mistaken for a word such as UTF-8.
	codedID = `(?:T-?|TASK-|US-)\d+(?:\.\d+)*[a-z]?`
	anyID   = `(?:[A-Z]{1,6}-?)?\d+(?:\.\d+)*[a-z]?`
	noun    = `(?i:tasks?|iterations?)\s*#?`
	through = `(?:\s*(?:[-–—]|\.\.|to|through)\s*(?:` + noun + `)?(` + anyID + `))?`
)

var (
	// bareReference is a whole item; namedReference can stand amid prose.
	bareReference  = regexp.MustCompile(`^#?(\d+(?:\.\d+)*[a-z]?|[A-Z]{1,6}-\d{3,})` + through + `\.?(?:$|:|\s+[-–—]\s)`)
	namedReference = regexp.MustCompile(`(?:\b` + noun + `(` + anyID + `)|\b(` + codedID + `))` + through + `\b`)
	separator      = regexp.MustCompile(`[,;&+]|\band\b`)
	noReference    = regexp.MustCompile(`(?i)^\W*(none|nothing|n/a|no)\b`)
	inlineClause   = regexp.MustCompile(`(?i)\b(?:depends on|blocked by):?\s+([^)]+)|\(after\s+([^)]+)`)

	unmarked = strings.NewReplacer("*", "", "`", "", "_", "", "[", "", "]", " ")
)

// references reads a list such as "Task 1, Tasks 3-5 and T007 (for the parser)".
func references(list string, line int) (found []reference) {
	list = strings.TrimSpace(unmarked.Replace(list))
	if noReference.MatchString(list) {
		return nil
	}
	found = append(found, reference{id: oneLine(list), byTitle: true, line: line})
	for _, item := range separator.Split(aside.ReplaceAllString(list, ""), -1) {
		item = oneLine(item)
		found = append(found, reference{id: item, byTitle: true, line: line})
		if match := bareReference.FindStringSubmatch(item); match != nil {
			found = append(found, reference{id: match[1], through: match[2], line: line})
			continue
		}
		for _, match := range namedReference.FindAllStringSubmatch(item, -1) {
			found = append(found, reference{id: match[1] + match[2], through: match[3], line: line})
		}
	}
	return found
}

// inlineReferences reads a title's "(depends on T005, T006)".
func inlineReferences(title string, line int) (found []reference) {
	if lower := strings.ToLower(title); !strings.Contains(lower, "depends") && !strings.Contains(lower, "blocked") && !strings.Contains(lower, "(after") {
		return nil // The search is slow, and most titles have no clause.
	}
	for _, match := range inlineClause.FindAllStringSubmatch(title, -1) {
		found = append(found, references(match[1]+match[2], line)...)
	}
	return found
}
