package engine

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// style is how a repository writes the first line of its commits.
type style string

const (
	sentence     style = "sentence"     // Add totals
	lowerCase    style = "lower-case"   // add totals
	conventional style = "conventional" // feat: add totals
)

var conventionalSubject = regexp.MustCompile(`^(feat|fix|docs|test|refactor|chore|perf|style|build|ci|revert)(\([^)]*\))?!?: `)

// styleOf returns the style of most of some subjects.
func styleOf(subjects []string) style {
	typed, lower := 0, 0
	for _, subject := range subjects {
		if first, _ := utf8.DecodeRuneInString(subject); conventionalSubject.MatchString(subject) {
			typed++
		} else if unicode.IsLower(first) && !strings.Contains(subject, ": ") {
			lower++
		}
	}
	switch {
	case 2*typed > len(subjects):
		return conventional
	case 2*lower > len(subjects) && len(subjects) >= 5:
		return lowerCase
	}
	return sentence
}

// typeOf guesses a change's Conventional Commits type from the words of its title.
func typeOf(title string) string {
	for _, each := range [][2]string{
		{"fix", `^(fix|mend|correct|repair|bug)|\b(bug|crash(es)?|fails?|wrong(ly)?|incorrect(ly)?|regression)\b`},
		{"refactor", `^(refactor|rename|move|extract|simplify|remove|clean)`},
		{"docs", `^(document|describe)|\b(readme|docs|documentation)\b`},
	} {
		if regexp.MustCompile("(?i)" + each[1]).MatchString(title) {
			return each[0]
		}
	}
	return "feat"
}

// word writes a commit's message by the user's template, or else in a style.
func (c Commit) word(s style, template, issue string) string {
	title, body, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	body, typed := text.Wrap(strings.TrimSpace(body), 72), conventionalSubject.MatchString(title)
	kind := cmp.Or(c.Type, typeOf(title))
	if issue != "" {
		body += "\n\nRefs: " + issue
	}
	lower := title
	if word, _, _ := strings.Cut(title, " "); word != "" && !strings.ContainsFunc(word[1:], func(r rune) bool { return unicode.IsUpper(r) || r == '(' }) || s == conventional {
		first, size := utf8.DecodeRuneInString(title)
		lower = string(unicode.ToLower(first)) + title[size:]
	}
	switch {
	case template != "":
		return strings.NewReplacer("{title}", title, "{body}", body, "{type}", kind).Replace(template)
	case s == conventional && !typed:
		title = kind + ": " + strings.TrimRight(text.Shorten(regexp.MustCompile(`(?i)^`+kind+`\b:?\s+`).ReplaceAllString(lower, ""), 70-len(kind)), ".")
	case s == lowerCase:
		title = lower
	}
	return title + "\n\n" + body
}

// commitInStyle commits with a message like those of the branch. If a hook refuses
// that, it tries Conventional Commits, which is what most such hooks want.
func (w *Work) commitInStyle(ctx context.Context, c Commit, commit func(message string) (workspace.Head, error)) (workspace.Head, error) {
	s, template := w.state, w.run.Config.Git.Message
	if s.Style == "" {
		subjects, _ := w.ws.Git(ctx, "log", "--no-merges", "-30", "--format=%s", cmp.Or(s.Start, "HEAD"), "--") // A new repository has none.
		s.Style = styleOf(strings.FieldsFunc(subjects, func(r rune) bool { return r == '\n' }))
	}
	var refusal *workspace.HookError
	for _, each := range slices.Compact([]style{s.Style, conventional}) {
		made, err := commit(c.word(each, template, s.Options.Issue))
		if err == nil {
			s.Style = each
		}
		if !errors.As(err, &refusal) || !refusal.Message {
			return made, err
		} else if template != "" {
			break
		}
	}
	return workspace.Head{}, fault.New(fault.Environment, "a git hook refuses Pear's commit message:\n%s", text.Clip(refusal.Output, 2000)).
		Hint("%s", `Set git.message in .pear/config.toml, such as "PROJ-1 {title}\n\n{body}". The accepted work waits, and `+"`pear resume` lands it.")
}
