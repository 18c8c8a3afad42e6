package project

import (
	"path"
	"slices"
	"strings"
)

var (
	cacheFolder   = lazy(`(^|/)__pycache__/`)
	generatedName = lazy(`\.(pyc|lock|min\.js|pb\.go)$|_pb2(_grpc)?\.py$|^(package-lock\.json|pnpm-lock\.yaml)$`)
)

// folders lists the names of the folders around a file, outermost first.
func folders(name string) []string {
	parts := strings.Split(name, "/")
	return parts[:len(parts)-1]
}

// IsInstalled reports the files of dependencies, and an interpreter's cache.
func IsInstalled(name string) bool {
	dirs := folders(name)
	for i, dir := range dirs {
		switch dir {
		case "node_modules", "site-packages", "__pycache__":
			return true
		case "vendor":
			if !amongPackages(dirs[:i]) {
				return true
			}
		}
	}
	return false
}

// InSample reports a file among samples, fixtures, copied code or a tool's hidden
// files. Pear looks for no suite there, and demands nothing of the code.
func InSample(name string) bool {
	return inSample(name, func(dir string) bool { return looksLikePackage(dir, name) })
}

// inSample asks isPackage about each folder, by its path, that is named like a folder of samples.
func inSample(name string, isPackage func(dir string) bool) bool {
	dirs := folders(name)
	for i, dir := range dirs {
		switch {
		case startsJavaPackage(dirs[:i]):
			return false
		case neverOwn(dir):
			return true
		case !namedForSamples(dir):
		case InTestFolder(path.Join(dirs[:i]...) + "/"):
			if dir == "fixtures" {
				return true
			}
			// The tests of a package called templates are in tests/templates.
			if len(dirs) > i+1 {
				return true
			}
		case !isPackage(path.Join(dirs[:i+1]...)):
			return true
		}
	}
	return false
}

func neverOwn(dir string) bool {
	switch dir {
	case "third_party", "testdata", "__fixtures__":
		return true
	}
	return dir != "." && strings.HasPrefix(dir, ".")
}

func namedForSamples(dir string) bool {
	return slices.Contains([]string{"example", "examples", "fixtures", "samples", "templates"}, dir)
}

// startsJavaPackage reports folders such as src/main/java. What follows names a package, such as com.example.
func startsJavaPackage(dirs []string) bool {
	n := len(dirs)
	if n < 3 || dirs[n-3] != "src" {
		return false
	}
	return slices.Contains([]string{"java", "kotlin", "scala", "groovy"}, dirs[n-1])
}

// looksLikePackage guesses, from the path of one file in it, whether a folder is a real package.
func looksLikePackage(dir, name string) bool {
	if amongPackages(folders(dir)) {
		return true
	}
	// In Go every folder is a package, and a sample has a folder of its own.
	return path.Ext(name) == ".go" && path.Dir(name) == dir
}

// amongPackages reports whether the last of some folders is where monorepos keep their packages.
func amongPackages(dirs []string) bool {
	if len(dirs) == 0 {
		return false
	}
	last := dirs[len(dirs)-1]
	if strings.HasPrefix(last, "@") { // an npm scope
		return true
	}
	return slices.Contains([]string{"packages", "apps", "crates", "services"}, last)
}
