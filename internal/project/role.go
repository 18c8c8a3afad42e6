// Package project says what each path of a project is. It does no I/O.
//
// Paths are from the repository's root, with forward slashes. RoleOf and the
// predicates go by the path alone. A Layout also knows the project's manifests,
// and so is surer about which folders are samples.
package project

import (
	"path"
	"strings"
	"sync"

	"pear/internal/syntax"
)

// Role is what a file is to its project.
type Role string

// The roles.
const (
	Source    Role = "source"    // the project's own code, and whatever has no other role
	Test      Role = "test"      // by its name, holds tests that some runner ought to run
	Support   Role = "support"   // serves tests: helpers, data, snapshots, type tests, and the tests of samples
	Settings  Role = "settings"  // a manifest, or a runner's settings
	Generated Role = "generated" // written by a tool
	Foreign   Role = "foreign"   // installed packages, and the code of samples
)

// roles remembers RoleOf, which a verdict asks several times of each file of each tree.
var roles sync.Map

// RoleOf says what a path is.
func RoleOf(name string) Role {
	if known, found := roles.Load(name); found {
		return known.(Role)
	}
	is := role(name, InSample)
	roles.Store(strings.Clone(name), is) // The name may be cut from a whole listing.
	return is
}

// role keeps a sample's tests and settings from being foreign, since a runner
// that was started further out may reach them. So they stay locked.
func role(name string, inSample func(name string) bool) Role {
	switch {
	case cacheFolder().MatchString(name):
		return Generated
	case IsInstalled(name):
		return Foreign
	case isSettings(name):
		return Settings
	case servesTests(name):
		if namesItsTests(name) && !inSample(name) {
			return Test
		}
		return Support
	case generatedName().MatchString(path.Base(name)):
		return Generated
	case inSample(name):
		return Foreign
	}
	return Source
}

// IsTest reports a test, or a test's helper or data: what a change may not edit unasked.
func IsTest(name string) bool {
	role := RoleOf(name)
	return role == Test || role == Support
}

// HoldsTests reports a file that by its name holds tests which some runner
// ought to run, whether or not Pear knows its language.
func HoldsTests(name string) bool { return RoleOf(name) == Test }

// MayHoldTests reports code that Pear can read, and in which a runner might find
// tests whatever its name. Rust keeps tests in any source file.
func MayHoldTests(name string) bool {
	switch syntax.LanguageOf(name) {
	case "":
		return false
	case syntax.Rust:
		return true
	}
	return IsTest(name) && !strings.Contains(name, "testdata/")
}

// IsTestCode reports tests and helpers that Pear can read, unlike code that is only a test's input.
func IsTestCode(name string) bool {
	return IsTest(name) && syntax.LanguageOf(name) != "" && !InDataFolder(name)
}

// IsSetting reports a manifest, or a runner's settings.
func IsSetting(name string) bool { return RoleOf(name) == Settings }

// IsSource reports a file that is the project's own, and neither serves tests nor was generated.
func IsSource(name string) bool { return RoleOf(name) == Source }

// IsOwn reports a file, of any role, that lies neither in an installed package nor in a sample.
func IsOwn(name string) bool { return !IsInstalled(name) && !InSample(name) }
