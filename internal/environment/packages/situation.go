package packages

import "strings"

// situation is all that decides whether a root is installed. Nothing records what
// the user's packages were installed from, so their manifests and the packages themselves must tell.
type situation struct {
	tested  bool // a suite needs the root
	empty   bool // it declares nothing
	locked  bool
	changed bool // by the work

	usersHave      bool // packages for it
	rooted         bool // a copy of those would not work
	otherManifests bool // the user's are not the tree's
	newer          bool // the user's manifests were written after their packages
	fit                 // of the user's packages
	undeclared     []string

	agentInstalled bool
	shelved        bool // Pear has installed it before
}

// reason says why the root is installed, or returns "" if the user's packages serve.
func (s situation) reason() string {
	matters := s.tested || s.agentInstalled || s.changed && s.usersHave
	switch {
	case !matters:
		return ""
	case s.empty && !s.usersHave:
		return ""
	case len(s.undeclared) > 0:
		return "no manifest names " + strings.Join(s.undeclared, ", ")
	case s.otherManifests:
		return "your manifests are not this version's"
	case s.differs != "":
		return "you have another version of " + s.differs
	case s.rooted:
		return "a copy of yours would not work"
	case s.empty:
		return ""
	case s.lacks != "" && (s.newer || s.changed || s.agentInstalled):
		return "you do not have " + s.lacks
	case !s.usersHave && (s.agentInstalled || s.changed || s.shelved):
		return "you have not installed them"
	case s.newer && (s.changed || s.shelved):
		return "the manifests have changed since you installed yours"
	case s.changed && s.locked:
		return "the dependencies have changed"
	}
	return ""
}

// usersServe reports whether the user's packages are known to be right, so that an install only checks the lock file.
func (s situation) usersServe() bool {
	s.changed = false
	return s.usersHave && !s.newer && s.lacks == "" && s.reason() == ""
}
