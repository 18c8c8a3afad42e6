// Package reach keeps the record of which tests reach which functions, and
// says from it which tests a change can affect. It does no I/O.
//
// A place is what runs alone as it does among the others: a test file or a Go package's
// folder, and in Python and Go also a class or a test in it, after "::".
package reach

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"pear/internal/probe"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Record is what is known of one suite on one tree.
type Record struct {
	Tree   workspace.Tree
	Report testrun.Report
	Files  map[string]*File // those that take probes
	Places []string         // the first is everywhere
	// Unsure lists the test files that went otherwise beside the probes, so that they may reach anything.
	Unsure []string

	numbers map[string]place
}

// place is an index in Record.Places.
type place = int32

// everywhere is the place of code that ran for no test in particular, such as on import.
const everywhere place = 0

// File is one version of a source file.
type File struct {
	Blob      string
	Size      int // in the checkout, where git's filters may have changed it
	Sites     []probe.Insertion
	Loaded    []place
	Functions []Function // a probe's number is its function's index plus one
}

// Function is one version of a function.
type Function struct {
	Key     [12]byte // see syntax.Body
	Start   int      // the offset of its body
	Reached []place
	// Witnesses are what the referee's own probe saw, if Witnessed. See probe.Read.
	Witnesses []string
	Witnessed bool
}

// New returns a record in which nothing has run yet.
func New(tree workspace.Tree, files map[string]*File) *Record {
	return &Record{Tree: tree, Files: files, Places: []string{""}}
}

// TakesProbes reports whether a file is code that tests run, rather than a test or something that
// tools read. In Go a test takes them too, as no runner says where it begins.
func TakesProbes(name string) bool {
	switch {
	case !syntax.LanguageOf(name).Traits().Probed, strings.HasSuffix(name, ".pyi"):
		return false
	case project.HoldsTests(name) && !isGo(name), project.IsSetting(name), project.IsMigration(name), project.IsIncidental(name):
		return false
	}
	return project.IsOwn(name) && !project.InDataFolder(name)
}

// Outline reads a version of a file, and returns nil if that cannot be done whole.
func Outline(name, blob string, source []byte) *File {
	parsed := parse(name, source)
	if parsed == nil {
		return nil
	}
	bodies := parsed.Bodies()
	file := &File{Blob: blob, Size: len(source), Sites: probe.SitesOf(name, source, parsed, bodies)}
	for _, body := range bodies {
		file.Functions = append(file.Functions, Function{Key: body.Key, Start: body.Start})
	}
	return file
}

// mostBytes is the size past which a file is generated or copied.
const mostBytes = 512 << 10

func parse(name string, source []byte) *syntax.File {
	if len(source) > mostBytes {
		return nil
	}
	parsed := syntax.Parse(name, source)
	if parsed == nil || parsed.Broken {
		return nil
	}
	return parsed
}

// Is reports whether the outline, which may be nil, is of some contents.
func (f *File) Is(blob string, source []byte) bool {
	return f != nil && f.Blob == blob && f.Size == len(source)
}

// Blank returns the record without what any run saw.
func (r *Record) Blank() *Record {
	files := make(map[string]*File, len(r.Files))
	for name, file := range r.Files {
		files[name] = file.Blank()
	}
	return New(r.Tree, files)
}

// Blank returns the file without what any run saw of it.
func (f *File) Blank() *File {
	blank := &File{Blob: f.Blob, Size: f.Size, Sites: f.Sites}
	for _, function := range f.Functions {
		blank.Functions = append(blank.Functions, Function{Key: function.Key, Start: function.Start})
	}
	return blank
}

// Inherit gives a new record, whose files are blank, what an earlier one knows of the functions that are still the same.
func (r *Record) Inherit(earlier *Record) {
	r.Places, r.Unsure = slices.Clone(earlier.Places), slices.Clone(earlier.Unsure)
	for name, file := range r.Files {
		was := earlier.Files[name]
		if was == nil {
			continue
		}
		file.Loaded = slices.Clone(was.Loaded)
		known := was.byKey()
		for i, function := range file.Functions {
			if same, found := known[function.Key]; found {
				same.Start, same.Reached = function.Start, slices.Clone(same.Reached)
				file.Functions[i] = same
			}
		}
	}
}

func (f *File) byKey() map[[12]byte]Function {
	functions := make(map[[12]byte]Function, len(f.Functions))
	for _, function := range f.Functions {
		functions[function.Key] = function
	}
	return functions
}

// Function finds one by the start of its body, or returns nil.
func (r *Record) Function(name string, start int) *Function {
	file := r.Files[name]
	if file == nil {
		return nil
	}
	at := slices.IndexFunc(file.Functions, func(f Function) bool { return f.Start == start })
	if at < 0 {
		return nil
	}
	return &file.Functions[at]
}

// Add notes what a run in the checkout at root has logged, and returns the files that it loaded. The report must be set.
// Nothing is taken away: a place that no longer reaches a function costs only time, until the next whole run.
func (r *Record) Add(fired map[string]map[string]bool, root string) (loaded map[string]bool) {
	names := map[string]string{}
	for name := range r.Files {
		names[probe.FileID(name)] = name
	}
	known := r.testHomes()
	loaded, touched := map[string]bool{}, map[*[]place]bool{}
	for _, logged := range slices.Sorted(maps.Keys(fired)) {
		from := r.numberOf(placeIn(root, logged, known))
		for each := range fired[logged] {
			id, digits, _ := strings.Cut(each, ":")
			number, _ := strconv.Atoi(digits) // Only a probe has a file.
			file := r.Files[names[id]]
			if file == nil || number < 0 || number > len(file.Functions) {
				continue
			}
			list := &file.Loaded
			if number != probe.Loaded {
				list = &file.Functions[number-1].Reached
			}
			*list = append(*list, from)
			loaded[names[id]], touched[list] = true, true
		}
	}
	for list := range touched {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return loaded
}

// testHomes returns the files and the Go packages that have tests.
func (r *Record) testHomes() map[string]bool {
	homes := map[string]bool{}
	for _, test := range r.Report.Tests {
		homes[homeOf(test.File)] = true
	}
	return homes
}

// homeOf returns the widest place that holds a file's tests.
func homeOf(file string) string {
	if isGo(file) {
		return path.Dir(file)
	}
	return file
}

func isGo(file string) bool { return strings.HasSuffix(file, ".go") }

// placeIn makes a logged place relative, or returns "" if it is none of the suite's.
func placeIn(root, logged string, known map[string]bool) string {
	place, inside := strings.CutPrefix(logged, root+"/")
	if test, atRoot := strings.CutPrefix(logged, root+"::"); atRoot {
		place, inside = ".::"+test, true
	} else if logged == root {
		place, inside = ".", true
	}
	file, _, _ := strings.Cut(place, "::")
	if inside && (known[file] || project.HoldsTests(file)) { // A file may have been skipped as a whole.
		return place
	}
	return ""
}

func (r *Record) numberOf(name string) place {
	if r.numbers == nil {
		r.numbers = map[string]place{}
		for i, each := range r.Places {
			r.numbers[each] = place(i)
		}
	}
	if _, known := r.numbers[name]; !known {
		r.numbers[name] = place(len(r.Places))
		r.Places = append(r.Places, name)
	}
	return r.numbers[name]
}

// TellsApart reports whether the probes could see single tests at all. They cannot
// where tests share their modules, run in a browser, or use an installed copy of the code.
func (r *Record) TellsApart() bool { return len(r.Places) > 1 }
