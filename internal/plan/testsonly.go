package plan

import (
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
)

const testKind = `(?:(?:failing|new|more|missing|unit|contract|integration|acceptance|regression|end-to-end|e2e|property|property-based|table|table-driven|smoke)(?:,| and)? )`

var (
	asksForTests = regexp.MustCompile(`(?i)^(?:(?:write|add|create) (?:an? |the )?` + testKind + `*(?:tests?|test cases?)(?:$|:| \(| (?:for|of|in|that|covering|first)\b)|` + testKind + `+tests?\b|tests for\b)`)
	startsTest   = regexp.MustCompile(`(?i)^test `)
	fileName     = regexp.MustCompile(`[\w./-]+\.\w+`)
	testsHeading = regexp.MustCompile(`(?i)^\W*tests for\b|\btests first\b`)
	mentionsTest = regexp.MustCompile(`(?i)\btests?\b`)

	asksForMore = regexp.MustCompile(`(?i)(?:\band|\bthen|[,;&+])\s+(?:the |its |their )?(?:implement\w*|fix|add|make|get|build|create|refactor|update|write the code)\b|` +
		`\btests? (?:framework|runner|harness|set-?up|infrastructure|config\w*|helpers?|fixtures?|command|support|environment)\b`)
	codeStep = regexp.MustCompile(`(?i)^(?:implement|fix|add|make|build|create|refactor|update|write|define|change|remove)\b`)
)

// onlyTests reports whether a task asks for tests and nothing else. In doubt
// it does not, since such a task is ticked without any code being written.
func onlyTests(title, under string, steps []string) bool {
	if !strings.Contains(strings.ToLower(title+under), "test") {
		return false // Every pattern needs the word, and they are slow.
	}
	namesFile, underTests := namesTestFile(title), testsHeading.MatchString(under)
	asks := asksForTests.MatchString(title) ||
		startsTest.MatchString(title) && (namesFile || underTests) ||
		namesFile && underTests && !codeStep.MatchString(title)
	return asks && !asksForMore.MatchString(title) && !slices.ContainsFunc(steps, func(step string) bool {
		return codeStep.MatchString(step) && (!mentionsTest.MatchString(step) || asksForMore.MatchString(step))
	})
}

// namesTestFile reports whether a title mentions a test file. Plans often leave out its folder.
func namesTestFile(title string) bool {
	return slices.ContainsFunc(fileName.FindAllString(title, -1), func(name string) bool {
		return project.SuggestsTests(name) || project.HoldsTests("test/"+name)
	})
}
