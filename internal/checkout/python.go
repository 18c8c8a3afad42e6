package checkout

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/process"
	"pear/internal/workspace"
)

// pythonLayer is where pip installs for a Python that the checkout has no copy of,
// such as the system's. Only its counterparts exist.
const pythonLayer = "/pear-python"

//go:embed sitecustomize.py
var siteCustomize string

// redirectPython has every Python, even one that Pear did not copy, import the checkout's
// code where an editable install points at the source's, and install into the checkout.
func (c *Checkout) redirectPython() error {
	settings, _ := json.Marshal(map[string]any{ // Strings always have a JSON form.
		"checkout": c.Dir, "origins": append([]string{c.source.Dir}, c.source.Earlier...),
		"slot": c.slot, "layer": c.counterpart(pythonLayer), "taken": c.file(originFile),
	})
	script := fmt.Appendf(nil, "PEAR = %s\n%s", settings, siteCustomize)
	file := c.file("python/sitecustomize.py")
	if written, _ := os.ReadFile(file); bytes.Equal(written, script) {
		return nil
	}
	return errors.Join(os.RemoveAll(filepath.Dir(file)), os.Mkdir(filepath.Dir(file), 0o755), os.WriteFile(file, script, 0o644))
}

// withPython returns an environment in which redirectPython takes effect.
func (c *Checkout) withPython(environ []string) []string {
	// Left to itself, uv makes hard links, through which a write reaches the user's packages.
	return append(environ, "UV_LINK_MODE=copy", prepended(environ, "PYTHONPATH", c.file("python")), prepended(environ, "PATH", c.counterpart(pythonLayer+"/bin")))
}

// prepended returns the entry of an environment that puts a folder first in a search path.
func prepended(environ []string, variable, dir string) string {
	rest := slices.DeleteFunc(filepath.SplitList(process.Getenv(environ, variable)), func(other string) bool { return other == dir })
	return variable + "=" + strings.Join(append([]string{dir}, rest...), string(filepath.ListSeparator))
}

// SharedPython lists the folders of the packages that python3 has, unless they are the
// checkout's. A sandbox keeps from them the installers that cannot be redirected, such as conda.
func (p *Private) SharedPython(ctx context.Context) []string {
	const script = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')"
	if !p.askedPython && hasPython(p.files) {
		var output strings.Builder
		_, _ = process.Run(ctx, process.Command{ // Without a Python there is nothing to guard.
			Args: process.Shell("python3 -c", script), Dir: p.Dir, Env: p.Environ(), Stdout: &output, Timeout: 10 * time.Second,
		})
		p.askedPython, p.sharedPython = true, strings.Split(strings.TrimSpace(output.String()), "\n")
		if base := process.Getenv(p.source.Env, "CONDA_PREFIX"); base != "" {
			p.sharedPython = append(p.sharedPython, filepath.Join(base, "conda-meta"))
		}
	}
	return slices.DeleteFunc(slices.Clone(p.sharedPython), func(dir string) bool { return workspace.Within(p.slot, dir) })
}

func hasPython(files []workspace.File) bool {
	return slices.ContainsFunc(files, func(f workspace.File) bool { return strings.HasSuffix(f.Path, ".py") })
}
