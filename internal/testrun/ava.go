package testrun

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

func avaRunner() runner {
	return runner{
		name: "ava", run: runAVA, canary: avaCanaryIn, language: syntax.JavaScript, usual: "ava", narrow: "FILE",
		settings: []settingsFile{{`ava(\.\w+)?\.config\.[cm]?[jt]s`, setting.RunnerScript}},
		starts:   func(program string, _ []string) bool { return program == "ava" },
	}
}

var (
	tapResult = regexp.MustCompile(`^(not )?ok \d+ - (.*?)( # (SKIP|TODO))?$`)
	avaImport = regexp.MustCompile(`(?:import|const|var|let)\s+(\w+)[^;\n]*["']ava["']`)
	// avaFault matches the lines that look like a failed test, and are about a whole file.
	avaFault = regexp.MustCompile(`^(Uncaught exception|Unhandled rejection|No tests found|Exited because|Timed out|Internal error)|exited (with|due to)|^(\S+ › )*(before|after)(Each|\.always|Each\.always)? hook|\d+ tests? remaining in `)
)

// runAVA reads AVA's TAP, as it takes no reporter.
func runAVA(ctx context.Context, s *session) error {
	s.prepend("PATH", packageBins(s.dir)...)
	s.env = append(s.env, "CI=true") // Otherwise a missing snapshot is written, and passes.
	var results []event
	var details *string
	complete := false
	read := func(line string) bool {
		match := tapResult.FindStringSubmatch(line)
		switch {
		case match != nil:
			status := map[bool]Status{true: Failed, false: Passed}[match[1] != ""]
			if match[3] != "" {
				status = Skipped
			}
			results = append(results, event{Titles: strings.Split(match[2], " › "), Status: status})
			details = &results[len(results)-1].Output
		case strings.HasPrefix(line, "  ") && details != nil:
			*details += line + "\n"
		default:
			complete = complete || strings.HasPrefix(line, "# fail ")
			return false
		}
		return true
	}
	line := without(s.command(), "--watch", "-w", "--update-snapshots", "-u", "--fail-fast", "--verbose", "-v", "--tap", "-t")
	if err := s.start(ctx, line, append([]string{"--tap", "--no-fail-fast"}, s.wanted()...), read); err != nil {
		return err
	}
	sources := s.avaSources()
	for _, e := range results {
		if name := strings.Join(e.Titles, " › "); e.Status == Failed && (avaFault.MatchString(name) || e.Output == "") {
			s.broke("", failedOutside, name+"\n"+e.Output+s.output)
		} else {
			s.addAVATest(e, sources)
		}
	}
	s.conclude(complete, nil)
	return nil
}

// avaSources reads the files that import AVA.
func (s *session) avaSources() map[string]*literals {
	sources := map[string]*literals{}
	_ = filepath.WalkDir(s.dir, func(name string, entry fs.DirEntry, err error) error { // What cannot be listed holds no test.
		file := s.rel(name)
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		} else if syntax.LanguageOf(file).Script() && (s.Files == nil || slices.Contains(s.Files, file)) {
			if source := s.read(file); strings.Contains(source, "'ava'") || strings.Contains(source, `"ava"`) {
				sources[file] = &literals{source: source}
			}
		}
		return nil
	})
	return sources
}

// addAVATest finds a result's file. Of several files, AVA puts parts of the path before the title.
func (s *session) addAVATest(e event, sources map[string]*literals) {
	title, prefix := e.Titles[len(e.Titles)-1], e.Titles[:len(e.Titles)-1]
	best, most := s.Suite.Dir, 0
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		points := 1
		if _, literal := sources[file].locate([]string{title}); literal {
			points++
		}
		stem, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "test-"), ".")
		if len(prefix) > 0 && strings.Split(prefix[len(prefix)-1], ".")[0] == stem {
			points += 2
			if len(prefix) > 1 && path.Base(path.Dir(file)) == prefix[len(prefix)-2] {
				points += 2
			}
		}
		if points > most {
			best, most = file, points
		}
	}
	e.Titles = []string{title}
	s.tests = append(s.tests, e.test(identify(best, title), best, cmp.Or(sources[best], &literals{}), 0))
}

func avaCanaryIn(c *Canary, _ Job, source string) {
	match := avaImport.FindStringSubmatch(source)
	if match == nil {
		return
	}
	code := "TEST('MARK_" + Control + "', t => t.pass());"
	for _, test := range [][2]string{{"is", "t.is(1001, 1002)"}, {"deepEqual", "t.deepEqual([1], [2])"}, {"true", "t.true(false)"}, {"throws", "t.throws(() => {})"}} {
		c.Kinds, code = append(c.Kinds, test[0]), code+" TEST('MARK_"+test[0]+"', t => { "+test[1]+" });"
	}
	c.Source = []byte(source + "\n\n// @ts-ignore\n;" + strings.NewReplacer("TEST", match[1], "MARK", c.Mark).Replace(code) + "\n")
}
