package probe

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"pear/internal/syntax"
)

// This file holds the probes that go in every function of a project. Each logs
// only once for a test, and is otherwise no more than a look at a flag.

// RecordMark is in the name of all that a Recorder plants.
const RecordMark = "_pear_"

// Recorder adds those probes.
type Recorder struct {
	Log string // an absolute path; see Logs

	quotedPython string // which each file holds
}

// NewRecorder returns one that logs to an absolute path.
func NewRecorder(log string) Recorder {
	r := Recorder{Log: log}
	r.quotedPython = strconv.Quote(r.Python())
	return r
}

// Logs lists the files that must exist, and be empty, before a run.
func (r Recorder) Logs() []string { return []string{r.Log, r.Log + ".children"} }

// FileID is the short name under which a file's probes log.
func FileID(name string) string { return fmt.Sprintf("%.5x", sha256.Sum256([]byte(name))) }

// helperSlot stands in the sites for a helper, which is too long to keep with each file.
const helperSlot = "\x00"

// SitesOf returns the places for a probe in each body, numbered from 1, and for one that fires on loading.
// They can be kept, which spares a later run the parsing.
func SitesOf(name string, source []byte, file *syntax.File, bodies []syntax.Body) (sites []Insertion) {
	id := FileID(name)
	for i, body := range bodies {
		sites = append(sites, enter(file.Language, source, body.Node, recordCall(name, i+1, body))...)
	}
	switch file.Language {
	case syntax.Go:
		return append(sites, Insertion{file.Root.Child("Name").End, helperSlot})
	case syntax.Python:
		load := fmt.Sprintf(`(hasattr(__import__("builtins"), "_pear_reach") or exec(%s, {}), _pear_reach.load(%q, %d))[1]`, helperSlot, id, len(bodies)+1)
		return append(openBlock(source, file.Root, load), sites...)
	}
	return sites
}

// recordCall returns the code of one probe.
func recordCall(name string, number int, body syntax.Body) string {
	language, id := syntax.LanguageOf(name), FileID(name)
	helper := recordName(language, id)
	switch language {
	case syntax.Python:
		return fmt.Sprintf("(%s[%d] and _pear_reach.hit(%q, %d, %d))", helper, number, id, number, body.Keeps)
	case syntax.Go:
		return goTestCall(name, helper, body) + goCall(helper, id, number, body.Keeps)
	}
	return fmt.Sprintf("%s(%d)", helper, number)
}

func goCall(helper, id string, number int, keeps syntax.Keeping) string {
	return fmt.Sprintf(`%s.At(&%s_[%d], "%s:%d", %d)`, helper, helper, number, id, number, keeps)
}

// goTestCall returns the statement by which a test says that it begins, or "" for any other function.
func goTestCall(name, helper string, body syntax.Body) string {
	switch test, parameter := body.GoTest(); {
	case test == "" || !strings.HasSuffix(name, "_test.go"):
		return ""
	case parameter == "":
		return fmt.Sprintf("defer %s.Enter(%q)();", helper, test)
	default:
		return fmt.Sprintf("%s.Test(%q, %s);", helper, test, parameter)
	}
}

// GoHelper is where in each module the probes' package goes. Patterns such as ./... pass over its folder.
const GoHelper = RecordMark + "reach/reach.go"

// Go returns the source of that package.
func (r Recorder) Go() []byte { return []byte(fill("reach.go.txt", "LOG", strconv.Quote(r.Log))) }

// recordName names a file's helper. Jest lets a mock's factory use only names that begin with "mock".
func recordName(language syntax.Language, id string) string {
	if language.Script() {
		return "mock" + RecordMark + id
	}
	return RecordMark + id
}

// Insertions completes the sites of a file that has so many bytes and functions, and in Go lies in a module.
func (r Recorder) Insertions(name, module string, size, functions int, sites []Insertion) (all []Insertion) {
	language, id := syntax.LanguageOf(name), FileID(name)
	helper := recordName(language, id)
	var slot, end string
	switch language {
	case syntax.Go:
		slot = fmt.Sprintf("; import %s %q", helper, path.Dir(path.Join(module, GoHelper)))
		end = fmt.Sprintf("\n\nvar %s_ [%d]uint32\n\nfunc init() { %s }\n", helper, functions+1, goCall(helper, id, Loaded, syntax.KeepsNothing))
	case syntax.Python:
		slot = r.quotedPython
	default:
		end = scriptHelper(fill("reach.js", "MARK", helper, "FILE", id, "SIZE", strconv.Itoa(functions+1), "LOG", strconv.Quote(r.Log)))
	}
	all = make([]Insertion, 0, len(sites)+1)
	for _, site := range sites {
		all = append(all, Insertion{site.At, strings.Replace(site.Text, helperSlot, slot, 1)})
	}
	return append(all, Insertion{size, end})
}

// Python returns the code that defines the built-in _pear_reach, whose method enter a runner calls with each test's place.
func (r Recorder) Python() string { return fill("reach.py", "LOG", strconv.Quote(r.Log)) }

// ReadRecord returns the probes that fired from each place, as a FileID, a colon and a number.
// A place is the absolute path of a test file or a Go package, perhaps with "::" and the name of
// a test or a class. Any other place, the empty one included, stands for every test.
func ReadRecord(log io.Reader) (map[string]map[string]bool, error) {
	fired := map[string]map[string]bool{}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		place, probes, _ := strings.Cut(lines.Text(), "\t")
		if fired[place] == nil {
			fired[place] = map[string]bool{}
		}
		for name := range strings.FieldsSeq(probes) {
			fired[place][name] = true
		}
	}
	places := map[string]map[string]bool{}
	for place, names := range fired {
		if !strings.HasPrefix(place, "@") {
			places[place] = withStandIns(names, fired)
		}
	}
	return places, lines.Err()
}

// withStandIns adds what ran on behalf of a function that keeps its results, or in a child process.
// The log has that under "@" and the name of the probe or the process.
func withStandIns(names map[string]bool, fired map[string]map[string]bool) map[string]bool {
	var waiting []string
	for name := range names {
		waiting = append(waiting, name)
	}
	for len(waiting) > 0 {
		last := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		for name := range fired["@"+last] {
			if !names[name] {
				names[name] = true
				waiting = append(waiting, name)
			}
		}
	}
	return names
}
