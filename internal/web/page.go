package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/text"
)

//go:embed static templates
var files embed.FS

// glance is the shortest time between two looks at the store for an open page.
const glance = 300 * time.Millisecond

// page is what a view has read from the store.
type page struct {
	Template string
	Section  string // its place in the navigation
	Title    string
	Data     any
	Still    bool // it does not follow the store
}

// view reads a page.
type view func(*http.Request) (page, error)

// action acts on a form, and returns the link to go to. An empty one stays on the page.
type action func(*http.Request) (next string, err error)

// parsePages joins each page's template to the layout and the shared parts.
func (b *Board) parsePages() (map[string]*template.Template, error) {
	shared, err := template.New("layout.html").Funcs(b.functions()).ParseFS(files, "templates/shared/*.html")
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(files, "templates/*.html")
	pages := map[string]*template.Template{}
	for _, name := range names {
		clone, err := shared.Clone()
		if err != nil {
			return nil, err
		}
		if pages[strings.TrimSuffix(path.Base(name), ".html")], err = clone.ParseFS(files, name); err != nil {
			return nil, err
		}
	}
	return pages, err
}

func (b *Board) render(r *http.Request, view view) ([]byte, error) {
	p, err := view(r)
	if err != nil {
		return nil, err
	}
	waiting, _ := b.waitingRuns(r.Context()) // The page that reports a broken store needs no count.
	var html bytes.Buffer
	err = b.pages[p.Template].Execute(&html, struct {
		page
		Project string
		Waiting int
		Notice  string
	}{p, filepath.Base(b.ws.Root), len(waiting), noticeOf(r)})
	return []byte(b.ws.Secrets().Redact(html.String())), err // A page may show any file.
}

// show serves a view as a page, or as a stream of pages to an EventSource.
func (b *Board) show(view view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if isStream(r) {
			b.stream(w, r, view)
		} else if html, err := b.render(r, view); err != nil {
			b.refuse(w, r, err, http.StatusNotFound)
		} else {
			writePage(w, http.StatusOK, html)
		}
	}
}

// stream sends the page whenever it has changed. Other processes write to the
// store and cannot tell the board, so it looks, for a tenth of its time at most.
func (b *Board) stream(w http.ResponseWriter, r *http.Request, view view) {
	w.Header().Set("Content-Type", "text/event-stream")
	var sent []byte
	for {
		began := time.Now()
		html, err := b.render(r, view)
		if err != nil {
			html, _ = b.render(r, problem(err))
		}
		if !bytes.Equal(html, sent) {
			line, _ := json.Marshal(string(html)) // Every string has a JSON form.
			fmt.Fprintf(w, "data: %s\n\n", line)
			if sent = html; http.NewResponseController(w).Flush() != nil {
				return
			}
		}
		select {
		case <-r.Context().Done():
			return
		case <-time.After(max(glance, 9*time.Since(began))):
		}
	}
}

// do serves an action.
func (b *Board) do(action action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var next string
		err := readForm(w, r)
		if err == nil {
			next, err = action(r)
		}
		if err != nil {
			b.refuse(w, r, err, http.StatusBadRequest)
			return
		}
		if next == "" {
			next = b.back(r)
		}
		http.Redirect(w, r, next, http.StatusSeeOther)
	}
}

func isStream(r *http.Request) bool { return r.Header.Get("Accept") == "text/event-stream" }

// back returns the link to the page that sent a form.
func (b *Board) back(r *http.Request) string {
	if !strings.HasPrefix(r.Referer(), "http://"+r.Host+"/") {
		return b.link()
	}
	link, _, _ := strings.Cut(r.Referer(), noticeParameter)
	return link
}

const noticeParameter = "&notice="

// withNotice has a link's page say once what came of an action.
func withNotice(link, words string) string {
	return link + noticeParameter + url.QueryEscape(text.Line(words, 600))
}

func noticeOf(r *http.Request) string {
	if isStream(r) {
		return ""
	}
	return text.Clean(r.URL.Query().Get("notice"))
}

func readForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, text.MaxFile)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(text.MaxFile)
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return fault.New(fault.Input, "the form cannot be read: %w", err).Hint("It may hold up to %d MiB.", text.MaxFile>>20)
	}
	return nil
}

// field returns what was typed in a form, without the line ends that browsers add.
func field(r *http.Request, name string) string {
	return strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n")
}

// refuse reports an error, with the given status if the request is at fault.
func (b *Board) refuse(w http.ResponseWriter, r *http.Request, cause error, status int) {
	if fault.KindOf(cause) == fault.Environment {
		status = http.StatusInternalServerError
	}
	html, _ := b.render(r, problem(cause)) // It reads nothing that could fail.
	writePage(w, status, html)
}

func problem(err error) view {
	return func(*http.Request) (page, error) {
		data := struct{ Message, Hint string }{text.Clean(err.Error()), text.Clean(fault.HintOf(err))}
		return page{Template: "problem", Title: "That did not work", Data: data, Still: true}, nil
	}
}

func notFound(r *http.Request) (page, error) {
	return page{}, fault.New(fault.Input, "the board has no page %s", r.URL.Path)
}

func writePage(w http.ResponseWriter, status int, html []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(html) // A browser that has left needs no page.
}
