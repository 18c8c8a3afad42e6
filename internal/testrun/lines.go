package testrun

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"time"

	"pear/internal/process"
	"pear/internal/syntax"
)

// lineLimit is how much of one line is read. No report's line comes near it.
const lineLimit = 256 << 10

// smallWrite is far less than a pipe holds.
const smallWrite = 8 << 10

// lineWriter hands a stream to a reader line by line, in bounded memory.
// Lines that the reader declines go to rest.
type lineWriter struct {
	read func(string) bool
	rest io.Writer
	line []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for chunk := range bytes.Lines(p) {
		part, whole := bytes.CutSuffix(chunk, []byte("\n"))
		w.line = append(w.line, part[:min(len(part), lineLimit-len(w.line))]...)
		if whole {
			w.deliver()
		}
	}
	// Some runners write each line by itself. To wake for each would cost more than to read it.
	if len(p) < smallWrite {
		time.Sleep(time.Millisecond)
	}
	return len(p), nil
}

// flush delivers a last line that has no end.
func (w *lineWriter) flush() {
	if len(w.line) > 0 {
		w.deliver()
	}
}

func (w *lineWriter) deliver() {
	if !w.read(string(w.line)) {
		_, _ = w.rest.Write(append(w.line, '\n')) // It is memory, which takes everything.
	}
	w.line = w.line[:0]
}

// outputs keeps both ends of what each test printed.
type outputs map[string]*process.Output

func (o outputs) add(test, text string) {
	if o[test] == nil {
		o[test] = &process.Output{}
	}
	_, _ = io.WriteString(o[test], text) // It is memory, which takes everything.
}

func (o outputs) of(test string) string {
	if o[test] == nil {
		return ""
	}
	return o[test].String()
}

// withoutNoise shortens the stack traces in the output of a file's tests. A person
// reads them, and so does an agent that pays for each word.
func withoutNoise(file, output string) string {
	language := cmp.Or(syntax.LanguageOf(file), syntax.JavaScript) // Its runners take any file, such as a .vue.
	return regexp.MustCompile(language.Traits().Noise).ReplaceAllString(output, "")
}
