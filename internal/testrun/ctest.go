package testrun

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"pear/internal/config"
)

// ctestRunner plants no canary, as nothing ties a test to a source file.
func ctestRunner() runner {
	return runner{
		name: "ctest", detect: detectCTest, run: runCTest, narrow: "-R NAME",
		usual: "cmake -S . -B build/pear && cmake --build build/pear --parallel 4 && ctest --test-dir build/pear",
	}
}

// detectCTest leaves out a project that other runners test, whose C is likely an extension.
func detectCTest(p Project) []config.Suite {
	enables := regexp.MustCompile(`(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest)`)
	return slices.DeleteFunc(p.outermost("ctest", func(file string) bool {
		return path.Base(file) == "CMakeLists.txt" && enables.MatchString(p.text(file))
	}, "CMakeLists.txt"), func(suite config.Suite) bool { return covered(p.taken, suite.Dir) })
}

func runCTest(ctx context.Context, s *session) error {
	err := s.runForJUnit(ctx, s.command(), "--output-junit", filepath.Join(s.temp, "junit.xml"), "--output-on-failure")
	for i, test := range s.tests {
		if test.Status == Failed {
			s.tests[i].Output += s.output
		}
	}
	return err
}
