package web

import (
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
)

// fileDiff is one file of a unified diff.
type fileDiff struct {
	Path           string
	OldPath        string // if it was renamed
	Status         string // new, deleted, renamed or none
	Added, Removed int
	Lines          []diffLine

	// On a run's files.
	remarks        // about the file as a whole, or lines that are not shown
	More    string // the link to the file alone, if it is not shown in full
	Large   bool   // it is shown only when a person asks
}

// The kinds of line, as the stylesheet names them.
const (
	added     = "add"
	removed   = "del"
	unchanged = "same"
	gitsNote  = "note"
)

// diffLine is a line with its numbers before and after; 0 is none.
type diffLine struct {
	Kind     string
	Old, New int
	Text     string

	HTML     template.HTML // Text with its colours and changed words, once it is painted
	Untested bool          // no test runs it
	remarks
}

// remarks are what the report and the person say of a place.
type remarks struct {
	Notes    []report.Item
	Comments []store.Comment
}

// Remarks counts them.
func (r remarks) Remarks() int { return len(r.Notes) + len(r.Comments) }

// AllRemarks counts those on a file and on its lines.
func (f *fileDiff) AllRemarks() int {
	count := f.Remarks()
	for _, line := range f.Lines {
		count += line.Remarks()
	}
	return count
}

func (f *fileDiff) size() (bytes int) {
	for _, line := range f.Lines {
		bytes += len(line.Text) + 1
	}
	return bytes
}

// paths are those that git needs to be given, to show the same file again.
func (f *fileDiff) paths() []string {
	if f.OldPath == "" {
		return []string{f.Path}
	}
	return []string{f.Path, f.OldPath}
}

// stretch is some lines that are shown, or folded away, together.
type stretch struct {
	Lines  []diffLine
	Folded bool
}

// Stretches folds the unchanged lines that are far from any change or remark.
func (f *fileDiff) Stretches() (stretches []stretch) {
	const context, fewestFolded = 3, 4
	near := make([]bool, len(f.Lines))
	for i, line := range f.Lines {
		if line.Kind == unchanged && line.Remarks() == 0 && !line.Untested {
			continue
		}
		for k := max(0, i-context); k <= min(i+context, len(near)-1); k++ {
			near[k] = true
		}
	}
	for start := 0; start < len(near); {
		length := slices.Index(near[start:], !near[start])
		if length < 0 {
			length = len(near) - start
		}
		stretches = append(stretches, stretch{f.Lines[start : start+length], !near[start] && length >= fewestFolded})
		start += length
	}
	return stretches
}

// parseDiff splits git's unified diff by file, and numbers its lines.
func parseDiff(unified string) []*fileDiff {
	var p diffParser
	for line := range strings.Lines(unified) {
		p.read(text.Clean(strings.TrimRight(line, "\r\n")))
	}
	return p.files
}

type diffParser struct {
	files         []*fileDiff
	file          *fileDiff // the last of them
	before, after int       // the numbers of the next line
	inHunk        bool
}

func (p *diffParser) begin(path string) {
	p.file, p.inHunk = &fileDiff{Path: path}, false
	p.files = append(p.files, p.file)
}

func (p *diffParser) note(words string) {
	p.file.Lines = append(p.file.Lines, diffLine{Kind: gitsNote, Text: words})
}

func (p *diffParser) read(line string) {
	if names, starts := strings.CutPrefix(line, "diff --git "); starts {
		p.begin(diffPath(names[len(names)/2:])) // Both names are there, and alike unless a later line says otherwise.
		return
	}
	if p.file == nil {
		p.begin("")
	}
	switch {
	case strings.HasPrefix(line, "[… "):
		p.readOmission(line)
	case strings.HasPrefix(line, "@@"):
		p.readHunkHeader(line)
	case p.inHunk:
		p.readCode(line)
	default:
		p.readHeader(line)
	}
}

func (p *diffParser) readOmission(line string) {
	var more, fewer int
	if _, err := fmt.Sscanf(line, text.DiffOmission, &more, &fewer); err != nil { // An older log lacks a diff's middle.
		p.begin("(a file whose name was left out)")
		p.inHunk = true
	}
	p.file.Added += more
	p.file.Removed += fewer
	p.note(line)
}

func (p *diffParser) readHunkHeader(line string) {
	ranges := append(strings.Fields(line), "", "")
	_, _ = fmt.Sscanf(ranges[1], "-%d", &p.before) // A header cut short only misnumbers lines.
	_, _ = fmt.Sscanf(ranges[2], "+%d", &p.after)
	if p.inHunk || max(p.before, p.after) > 1 { // The top of a file needs no signpost.
		p.note(line)
	}
	p.inHunk = true
}

func (p *diffParser) readCode(line string) {
	f := p.file
	switch mark, code := line[:min(1, len(line))], line[min(1, len(line)):]; mark {
	case "+":
		f.Lines = append(f.Lines, diffLine{Kind: added, New: p.after, Text: code})
		f.Added++
		p.after++
	case "-":
		f.Lines = append(f.Lines, diffLine{Kind: removed, Old: p.before, Text: code})
		f.Removed++
		p.before++
	case " ":
		f.Lines = append(f.Lines, diffLine{Kind: unchanged, Old: p.before, New: p.after, Text: code})
		p.before++
		p.after++
	default:
		p.note(line)
	}
}

func (p *diffParser) readHeader(line string) {
	word, rest, _ := strings.Cut(line, " ")
	switch {
	case word == "index", word == "similarity", word == "---", line == "+++ /dev/null":
	case word == "+++":
		p.file.Path = diffPath(rest)
	case strings.HasPrefix(line, "rename from "):
		p.file.OldPath, p.file.Status = unquotePath(strings.TrimPrefix(rest, "from ")), "renamed"
	case strings.HasPrefix(line, "rename to "):
		p.file.Path = unquotePath(strings.TrimPrefix(rest, "to "))
	case strings.HasPrefix(line, "deleted file "):
		p.file.Status = "deleted"
	case strings.HasPrefix(line, "new file "):
		p.file.Status = "new"
		if !strings.HasSuffix(line, " 100644") {
			p.note(line)
		}
	default:
		p.note(line)
	}
}

func diffPath(name string) string { return strings.TrimPrefix(unquotePath(name), "b/") }

func unquotePath(name string) string {
	name = strings.Trim(name, " \t")
	if !strings.HasPrefix(name, `"`) {
		return name
	}
	if plain, err := strconv.Unquote(name); err == nil {
		return plain
	}
	return strings.Trim(name, `"`)
}

// withoutSecrets blanks the secrets in code, and keeps its lines where they are. That must be done
// before the code is painted, since the page as a whole would no longer hold a secret in one piece.
func (b *Board) withoutSecrets(code string) string {
	const shortestPiece = 12
	keys := b.ws.Secrets()
	for _, secret := range keys.Find(code) {
		if !strings.Contains(secret, "\n") {
			continue
		}
		for line := range strings.Lines(secret) {
			if piece := strings.Trim(line, "+- \t\r\n"); len(piece) >= shortestPiece {
				code = strings.ReplaceAll(code, piece, "[redacted]")
			}
		}
	}
	return keys.Redact(code)
}

// showDiff makes a diff ready for a page, with as many of its files painted as a budget of bytes allows.
func (b *Board) showDiff(unified string, budget int) []*fileDiff {
	files := parseDiff(text.ClipDiff(b.withoutSecrets(unified), maxDocument))
	b.painter.paintFiles(files, budget)
	return files
}
