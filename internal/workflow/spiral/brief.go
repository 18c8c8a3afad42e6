package spiral

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pear/internal/fault"
	"pear/internal/text"
)

// DefaultBrief is where the brief is, unless the command line names another.
const DefaultBrief = "spiral/BRIEF.md"

// maxBrief keeps the brief to a size that every prompt can hold whole.
const maxBrief = 128 << 10

const template = `# <!-- The problem's name -->

<!-- Write under each heading, outside these comments. Only the problem is required. -->

## Problem

<!-- What is to be worked out, and what the answer is for. -->

## Known values

<!-- Dimensions, materials, rates and conditions, each with its unit. -->

## Wanted

<!-- The quantities to report, and how closely: "the draining time, to 0.5%". -->

## Constraints

<!-- The language, methods to use or avoid, and what may be neglected. -->

## References

<!-- Put papers, tables and notes in the folder references, beside this file, and say here what each is good for. -->
`

// Init writes a brief to fill in, and makes a folder for references beside it, which it returns.
func Init(path string) (references string, err error) {
	if _, err := os.Lstat(path); err == nil {
		return "", fault.New(fault.Input, "%s exists already", path).Hint("Fill it in and run `pear spiral`, or name another: pear spiral init DIR/BRIEF.md")
	}
	references = filepath.Join(filepath.Dir(path), referencesDir)
	if err := os.MkdirAll(references, 0o755); err != nil {
		return "", err
	}
	return references, os.WriteFile(path, []byte(template), 0o644)
}

// ReadBrief returns a brief's text, without its comments.
func ReadBrief(path string) (string, error) {
	data, err := text.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.New(fault.Input, "there is no brief at %s", path).Hint("`pear spiral init` writes one to fill in.")
	} else if err != nil {
		return "", err
	}
	return parseBrief(path, data)
}

func parseBrief(path, data string) (string, error) {
	brief := text.Newlines(data)
	if len(brief) > maxBrief {
		return "", fault.New(fault.Input, "%s is over a brief's limit of %d KiB", path, maxBrief>>10).Hint("Move its data and sources to the folder %s.", referencesDir)
	}
	if at := strings.IndexAny(brief, "\x00\uFFFD"); at >= 0 {
		return "", fault.New(fault.Input, "%s:%d: this is not UTF-8 text", path, 1+strings.Count(brief[:at], "\n")).Hint("Save the brief as plain text, in UTF-8.")
	}
	brief = text.Clean(regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAllString(brief, ""))
	for line := range strings.Lines(brief) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			return strings.TrimSpace(brief), nil
		}
	}
	return "", fault.New(fault.Input, "%s is not filled in: it has only headings and comments", path).Hint("Describe the problem under its heading, outside <!-- and -->.")
}
