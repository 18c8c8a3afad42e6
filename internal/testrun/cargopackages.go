package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/process"
)

// cargoPackage is a member of a workspace. Its folders are from the repository's root.
type cargoPackage struct {
	name, dir string
	needs     []string
}

// cargoPackages asks cargo for the members of a job's workspace, the innermost first. It returns none if cargo cannot say.
func cargoPackages(ctx context.Context, job Job) (packages []cargoPackage) {
	var metadata struct {
		Packages []struct {
			Name         string
			Manifest     string `json:"manifest_path"`
			Dependencies []struct{ Path string }
		}
	}
	var output strings.Builder
	_, _ = process.Run(ctx, process.Command{ // A failure prints no JSON.
		Args: []string{"cargo", "metadata", "--no-deps", "--format-version=1", "--offline"},
		Dir:  filepath.Join(job.Root, job.Suite.Dir), Env: job.Env, Stdout: &output, Timeout: time.Minute,
	})
	if json.Unmarshal([]byte(output.String()), &metadata) != nil {
		return nil
	}
	s := session{Job: job}
	for _, member := range metadata.Packages {
		p := cargoPackage{name: member.Name, dir: path.Dir(s.rel(member.Manifest))}
		for _, dependency := range member.Dependencies {
			if dependency.Path != "" {
				p.needs = append(p.needs, s.rel(dependency.Path))
			}
		}
		packages = append(packages, p)
	}
	slices.SortStableFunc(packages, func(a, b cargoPackage) int { return depth(b.dir) - depth(a.dir) })
	return packages
}

// cargoOwners returns the packages that hold some files, by their folders. It is not ok if a file is in none.
func cargoOwners(packages []cargoPackage, files []string) (owners map[string]string, ok bool) {
	owners = map[string]string{}
	for _, file := range files {
		i := slices.IndexFunc(packages, func(p cargoPackage) bool { return Within(p.dir, file) })
		if i < 0 {
			return nil, false
		}
		owners[packages[i].dir] = packages[i].name
	}
	return owners, true
}

func cargoDependents(ctx context.Context, job Job, files []string) ([]string, bool) {
	packages := cargoPackages(ctx, job)
	owners, ok := cargoOwners(packages, files)
	dirs := slices.Sorted(maps.Keys(owners))
	for i := 0; i < len(dirs); i++ {
		for _, p := range packages {
			if slices.Contains(p.needs, dirs[i]) && !slices.Contains(dirs, p.dir) {
				dirs = append(dirs, p.dir)
			}
		}
	}
	return dirs, ok
}

// cargoCommand narrows the usual command to the packages that hold the files of interest.
func (s *session) cargoCommand(ctx context.Context) string {
	if s.command() != cargoUsual || len(s.Files) == 0 {
		return s.command()
	}
	packages := cargoPackages(ctx, s.Job)
	owners, ok := cargoOwners(packages, s.Files)
	if !ok || len(owners) == len(packages) {
		return cargoUsual
	}
	return "cargo test -p " + strings.Join(slices.Sorted(maps.Values(owners)), " -p ")
}

// cargoFilter narrows the usual command to the tests of interest. Each example in the documentation is compiled anew in every run.
func (s *session) cargoFilter() []string {
	if s.command() != cargoUsual || s.Names == nil {
		return nil
	}
	var parts []string
	examples := 0
	for _, name := range s.Names {
		item, isExample := strings.CutSuffix(name, docExample)
		if isExample {
			examples++
		}
		first, _, _ := strings.Cut(item, " ") // rustdoc splits its arguments at spaces.
		parts = append(parts, cmp.Or(first, ".rs"))
	}
	kinds := map[int][]string{0: {"--tests"}, len(s.Names): {"--doc"}}
	return slices.Concat(kinds[examples], []string{"--"}, parts)
}
