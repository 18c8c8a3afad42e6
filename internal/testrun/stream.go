package testrun

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Gradle and most runners for JavaScript, Python and Ruby load a reporter of Pear's, which
// appends events to a file beside itself. Unlike their own reports, this tells
// which test hung and what failed outside the tests, all in one format.
//
//go:embed reporters
var reporters embed.FS

// event is a line of that file.
type event struct {
	// Event is start or stop, of a test or a file; test, with its result;
	// unloaded, of a file; break, for any other failure; and lastly end.
	Event     string
	File      string
	Class     string   // in place of File, on the Java platform
	Titles    []string // of the groups around a test, and its own
	Line      int
	Status    Status
	Output    string
	Unreached bool
	Wildcard  string
	SkippedBy string `json:"skipped_by"`
}

// install puts a reporter in the session's folder and returns its path.
func (s *session) install(name string) (string, error) {
	source, err := reporters.ReadFile("reporters/" + name)
	if err != nil {
		return "", err
	}
	path := filepath.Join(s.temp, name)
	events := strconv.Quote(filepath.Join(s.temp, "events.jsonl"))
	return path, os.WriteFile(path, bytes.ReplaceAll(source, []byte("EVENTS_PATH"), []byte(events)), 0o600)
}

// readEvents records what the reporter wrote, and reports whether it got to the end.
func (s *session) readEvents() (complete bool, running []string) {
	file, err := os.Open(filepath.Join(s.temp, "events.jsonl"))
	if err != nil {
		return false, nil
	}
	defer file.Close()
	sources, classes := map[string]*literals{}, sync.OnceValue(s.classFiles)
	namesakes := map[string]int{}
	lines := &lineWriter{rest: io.Discard, read: func(line string) bool {
		var e event
		if json.Unmarshal([]byte(line), &e) != nil {
			return false
		}
		file, name := s.rel(e.File), strings.Join(e.Titles, " > ")
		id := strings.TrimSuffix(identify(cmp.Or(e.Class, file), name), "::")
		running = slices.DeleteFunc(running, func(other string) bool { return other == id })
		switch e.Event {
		case "start":
			running = append(running, id)
		case "test":
			if e.Class != "" {
				test := s.junitTest(junitCase{Class: e.Class, Name: name}, classes)
				test.Status, test.Output = e.Status, e.Output
				s.tests = append(s.tests, test)
				break
			}
			if _, known := sources[file]; !known {
				sources[file] = &literals{source: s.read(file)}
			}
			s.tests = append(s.tests, e.test(id, file, sources[file], namesakes[id]))
			namesakes[id]++
		case "unloaded":
			s.broke(file, DidNotLoad, withoutNoise(file, e.Output))
		case "break":
			s.broke(file, failedOutside, withoutNoise(file, e.Output))
		case "end":
			complete = true
		}
		return true
	}}
	_, err = io.Copy(lines, file)
	// A test that is still running says more than its file does.
	return complete && err == nil, slices.DeleteFunc(slices.Clone(running), func(id string) bool {
		return slices.ContainsFunc(running, func(other string) bool { return strings.HasPrefix(other, id+"::") })
	})
}

// test makes a result of an event, which follows so many others with its name.
func (e event) test(id, file string, source *literals, namesakes int) Test {
	test := Test{
		ID: id, Name: strings.Join(e.Titles, " > "), File: file, Line: e.Line, Status: Failed,
		Unreached: e.Unreached, Wildcard: e.Wildcard, SkippedBy: e.SkippedBy,
	}
	if e.Status == Passed || e.Status == Skipped {
		test.Status = e.Status
	} else {
		test.Output = withoutNoise(file, e.Output)
	}
	if filepath.Ext(file) == ".rb" {
		return test
	} else if filepath.Ext(file) == ".py" {
		if function, _, generated := strings.Cut(test.Name, "["); generated {
			test.Family = identify(file, function)
		}
		return test
	}
	line, literal := source.locate(e.Titles)
	if literal && e.Line == 0 && namesakes > 0 {
		line, _ = source.locate(append(e.Titles, slices.Repeat(e.Titles[len(e.Titles)-1:], namesakes)...))
	}
	if test.Line = max(test.Line, line); !literal {
		test.Family = file
	}
	return test
}
