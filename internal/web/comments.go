package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
)

// longestComment keeps many comments within what one command can be given.
const longestComment = 8 << 10

// addComment stores a comment, and goes to it.
func (b *Board) addComment(r *http.Request) (string, error) {
	h, err := b.findHead(r, "")
	if err != nil {
		return "", err
	}
	comment := store.Comment{Path: field(r, "path"), InBase: field(r, "side") == "old", Text: strings.TrimSpace(text.Clean(field(r, "text")))}
	switch {
	case comment.Text == "":
		return "", fault.New(fault.Input, "the comment is empty").Hint("Say what should change.")
	case len(comment.Text) > longestComment:
		return "", fault.New(fault.Input, "the comment is longer than %d KiB", longestComment>>10).Hint("Shorten it, or name a file of the project that has the rest.")
	}
	part := shownPart{page: b.link("runs", h.ID, "files"), from: h.Landed.From, to: h.Landed.To}
	file, err := b.commentedFile(r, part, comment.Path)
	if err != nil {
		return "", err
	}
	if number := field(r, "line"); number != "" {
		comment.Line, _ = strconv.Atoi(number) // No line has any other number.
		line := file.line(comment.Line, comment.InBase)
		if line == nil {
			return "", fault.New(fault.Input, "the diff of %s has no line %s", comment.Path, number).Hint("Copy your text, and reload the page.")
		}
		comment.Code = text.Line(line.Text, 200)
	}
	err = b.changeComments(h.ID, func(all []store.Comment) []store.Comment {
		comment.ID = 1
		if len(all) > 0 {
			comment.ID += all[len(all)-1].ID
		}
		return append(all, comment)
	})
	return fmt.Sprintf("%s&added=%d", part.linkTo(file), comment.ID), err
}

func (b *Board) commentedFile(r *http.Request, part shownPart, path string) (*fileDiff, error) {
	files, err := b.changedFiles(r.Context(), part.from, part.to)
	i := slices.IndexFunc(files, func(f *fileDiff) bool { return f.Path == path })
	if i < 0 {
		return nil, cmp.Or[error](err, fault.New(fault.Input, "the run has landed no change to %q", path).Hint("Copy your text, and reload the page."))
	}
	b.addContext(r.Context(), part, files[i:i+1])
	return files[i], nil
}

func (b *Board) removeComment(r *http.Request) (string, error) {
	run, err := b.store.Run(r.Context(), r.PathValue("run"))
	if err != nil {
		return "", err
	}
	return "", b.changeComments(run.ID, func(all []store.Comment) []store.Comment {
		return slices.DeleteFunc(all, func(c store.Comment) bool { return fmt.Sprint(c.ID) == r.PathValue("comment") && c.SentIn == "" })
	})
}

func (b *Board) changeComments(run string, change func([]store.Comment) []store.Comment) error {
	b.commenting.Lock()
	defer b.commenting.Unlock()
	all, err := b.store.Comments(run)
	if err != nil {
		return err
	}
	return b.store.SaveComments(run, change(all))
}

// sendComments starts a follow-up of all the comments that wait. If none starts, they go on waiting.
func (b *Board) sendComments(r *http.Request) (string, error) {
	h, err := b.findHead(r, "")
	if err != nil {
		return "", err
	}
	unsent := h.Unsent()
	if len(unsent) == 0 {
		return "", fault.New(fault.Input, "run %s has no comment to send", h.ID).Hint("Under Files changed, click a line's number to write one.")
	}
	next, err := b.launcher.start(r.Context(), []string{"do", "--after", h.ID}, followUp(h.Title, unsent))
	if next == "" {
		return "", err
	}
	return b.link("runs", next), b.changeComments(h.ID, func(all []store.Comment) []store.Comment {
		for i, c := range all {
			if slices.Contains(unsent, c) {
				all[i].SentIn = next
			}
		}
		return all
	})
}

// followUp words comments as a request in which each is an acceptance criterion, so that none can be set aside as background.
func followUp(runTitle string, comments []store.Comment) string {
	title := fmt.Sprintf("Address %s on %q", text.Count(len(comments), "review comment"), text.Line(runTitle, 40))
	if len(comments) == 1 {
		first, _, _ := strings.Cut(comments[0].Text, "\n")
		title = label(text.Shorten(strings.TrimSuffix(first, "."), 70))
	}
	var request strings.Builder
	request.WriteString("# " + title + "\n\n## Acceptance criteria\n\n")
	for _, c := range comments {
		request.WriteString("- " + placeOf(c) + ": " + strings.ReplaceAll(c.Text, "\n", "\n  ") + "\n")
		if c.Code != "" {
			request.WriteString("  > " + text.Span(c.Code) + "\n")
		}
	}
	return request.String()
}

func placeOf(c store.Comment) string {
	file := "In " + text.Span(text.Line(c.Path, 500))
	switch {
	case c.Line == 0:
		return file
	case c.InBase:
		return fmt.Sprintf("%s, at the removed line %d", file, c.Line)
	}
	return fmt.Sprintf("%s, at line %d", file, c.Line)
}
