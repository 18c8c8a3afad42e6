package reach

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/workspace"
)

// This file says what a change to a file of code can affect. An edit inside a function
// affects the tests that reach it. A new function, import or constant affects only what
// names it, as does a plain Python function's signature. Any other edit affects every
// test that loads the file, which in Python is all.

func (s *selector) followCode(change workspace.Change) {
	name := change.Path
	was, is := s.record.Files[name], s.Next[name]
	if isGo(name) {
		s.edited = append(s.edited, name)
	}
	switch {
	case change.Old.Exists() && was == nil, change.New.Exists() && is == nil:
		s.everything(name + " is too large or too unusual to follow")
	case was == nil && isGo(name):
		s.followDefinitions(name, nil)
	case was == nil:
		s.followNewFile(name)
	case len(was.Loaded) == 0: // It may hold only types, or run where no probe can log.
		s.imported = append(s.imported, name)
		s.mentions = append(s.mentions, quoted(path.Base(name)))
	case is == nil:
		s.followWhole(name)
	default:
		s.followFunctions(name, was, is)
		s.followDefinitions(name, parse(name, s.Before(name)))
	}
}

func (s *selector) followFunctions(name string, was, is *File) {
	kept := is.byKey()
	for _, function := range was.Functions {
		if _, same := kept[function.Key]; !same {
			s.add(function.Reached, name)
			s.edited = append(s.edited, name)
		}
	}
}

// followWhole selects all that load a file. In Go, those are all that load its package.
func (s *selector) followWhole(name string) {
	if isGo(name) {
		s.imported = append(s.imported, name)
	}
	if strings.HasSuffix(name, "_test.go") {
		return
	}
	s.add(s.loaders(name), name)
}

func (s *selector) loaders(name string) (places []place) {
	for other, file := range s.record.Files {
		if other == name || homeOf(other) == homeOf(name) {
			places = append(places, file.Loaded...)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// followNewFile allows for a file that a framework finds by its place, as nothing imports it.
func (s *selector) followNewFile(name string) {
	importers := s.Importers([]string{name})
	isUser := func(other string) bool {
		return other != name && (s.record.Files[other] != nil || project.HoldsTests(other))
	}
	if !slices.ContainsFunc(importers, isUser) || project.LoadsByItself(name) {
		s.everything("nothing imports the new file " + name + ", so anything may find it")
		return
	}
	if loader := syntax.LanguageOf(name).Traits().Loader; loader != "" {
		s.finders = append(s.finders, loader)
	}
}

// followDefinitions compares what lies outside the functions. An old file of nil is an empty one.
func (s *selector) followDefinitions(name string, old *syntax.File) {
	now := parse(name, s.After(name))
	if now == nil || old == nil && s.record.Files[name] != nil {
		s.everything(name + " cannot be read")
		return
	}
	replaced := replacements(old, now)
	added, ok := additions(old, now, replaced)
	if !ok {
		s.followWhole(name)
		return
	}
	if len(added)+len(replaced) == 0 {
		return
	}
	s.replaced = append(s.replaced, replaced...)
	s.names = append(s.names, added...)
	s.edited = append(s.edited, name)
	if old != nil && now.Language != syntax.Go {
		s.MustLoad = append(s.MustLoad, name)
	}
	if byComputedName.MatchString(now.Root.Text) {
		s.addAllFunctions(name)
	}
}

// additions returns the names of the new functions, classes and exports, if nothing
// but harmless additions and some replaced functions lie between two versions.
func additions(old, now *syntax.File, replaced []replacement) (names []string, ok bool) {
	isReplaced := func(d syntax.Definition) bool {
		return slices.ContainsFunc(replaced, func(r replacement) bool { return r.name == d.Name })
	}
	var before []syntax.Definition
	var oldWords map[string]int
	if old != nil {
		before, oldWords = slices.DeleteFunc(old.Definitions(), isReplaced), old.Words()
	}
	words := now.Words()
	for _, d := range slices.DeleteFunc(now.Definitions(), isReplaced) {
		switch {
		case len(before) > 0 && before[0].Code == d.Code:
			before = before[1:]
		case old == nil && d.Code == packageClause(now):
		case d.Name == "", oldWords[d.Name] > 0:
			return nil, false
		case !d.Passive:
			names = append(names, d.Name)
		case words[d.Name] < 2 && now.Language != syntax.Go:
			return nil, false
		}
	}
	return names, len(before) == 0
}

func packageClause(file *syntax.File) string { return file.Definitions()[0].Code }

var byComputedName = regexp.MustCompile(`\b(globals|getattr|getmembers|vars)\(|this\[`)

// listsNames matches a test that may look at all that a module offers.
const listsNames = `__all__|getmembers\(|[^._[:alnum:]]dir\(|import \* as |Object\.keys\((await )?(import|require)\(`

// followNames selects what named a new definition before it was there, as that may now get another.
func (s *selector) followNames() {
	patterns := s.finders
	if len(s.names) > 0 {
		patterns = append(patterns, anyWord(s.names))
	}
	if len(s.names)+len(s.replaced) > 0 {
		for _, name := range s.Search(listsNames) {
			if project.HoldsTests(name) && !isGo(name) {
				s.addFile(name)
			}
		}
	}
	if len(patterns) == 0 {
		return
	}
	changed := workspace.Paths(s.Files)
	for _, name := range s.Search(strings.Join(patterns, "|")) {
		switch {
		case slices.Contains(changed, name):
		case isGo(name) && !slices.ContainsFunc(changed, func(other string) bool { return homeOf(other) == homeOf(name) }): // It has to say the package.
		case project.HoldsTests(name) && !isGo(name):
			s.addFile(name)
		default:
			s.addAllFunctions(name)
		}
	}
}

// anyWord matches any of some names, in git's syntax and in Go's.
func anyWord(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	return `(^|[^_[:alnum:]])(` + strings.Join(quoted, "|") + `)([^_[:alnum:]]|$)`
}

func (s *selector) addAllFunctions(name string) {
	if file := s.record.Files[name]; file != nil {
		for _, function := range file.Functions {
			s.add(function.Reached, name)
		}
	}
}

// loadEach sees to it that each edited file is compiled, even if no test reaches the edit.
func (s *selector) loadEach() {
	for _, name := range s.edited {
		if isGo(name) {
			s.files[path.Join(path.Dir(name), anyGoFile)] = true
			continue
		}
		file := s.record.Files[name]
		users := slices.Clone(file.Loaded)
		for _, function := range file.Functions {
			users = append(users, function.Reached...)
		}
		users = slices.DeleteFunc(users, func(each place) bool { return each == everywhere })
		if len(users) > 0 && !slices.ContainsFunc(users, func(each place) bool { return s.places[s.record.Places[each]] }) {
			s.add([]place{slices.Min(users)}, name)
		}
	}
}
