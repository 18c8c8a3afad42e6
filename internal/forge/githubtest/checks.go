package githubtest

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// job is one attempt of a check on a commit. Each is a workflow run of its own, with the id of its first attempt.
type job struct {
	id, run         int
	name, commit    string
	conclusion, log string
}

func (g *Server) addChecks() {
	g.handle("GET "+calc+"/commits/{commit}/check-runs", func(c call) any {
		return object{"check_runs": g.paged(c, g.checkRuns(c.PathValue("commit")))}
	})
	g.handle("GET "+calc+"/commits/{commit}/status", func(call) any { return object{"state": "pending", "statuses": []object{}} })
	g.handle("GET "+calc+"/actions/runs", func(call) any { return object{"workflow_runs": []object{}} })
	g.handle("POST "+calc+"/actions/runs/{id}/rerun-failed-jobs", func(c call) any {
		first := g.job(c.Request)
		g.start(first.name, first.commit).run = first.run
		return object{}
	})
	g.routes.HandleFunc("GET "+calc+"/actions/jobs/{id}/logs", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://logs.github.localhost/logs/"+r.PathValue("id"), http.StatusFound)
	})
	g.routes.HandleFunc("GET /logs/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, g.job(r).log)
	})
}

func (g *Server) job(r *http.Request) *job {
	id, _ := strconv.Atoi(r.PathValue("id"))
	return g.jobs[id-1]
}

// checkRuns starts the checks of a commit when it is first asked for them.
func (g *Server) checkRuns(commit string) (runs []object) {
	scripts, _ := os.ReadDir(filepath.Join(g.dir, "ci"))
	for _, script := range scripts {
		var latest *job
		for _, j := range slices.Backward(g.jobs) {
			if j.name == script.Name() && j.commit == commit {
				latest = j
				break
			}
		}
		if latest == nil {
			latest = g.start(script.Name(), commit)
		}
		run := object{
			"id": latest.id, "name": latest.name, "status": "in_progress", "check_suite": object{"id": latest.run},
			"details_url": fmt.Sprintf("%s/actions/runs/%d/job/%d", page, latest.run, latest.id),
		}
		if latest.conclusion != "" {
			run["status"], run["conclusion"] = "completed", latest.conclusion
		}
		runs = append(runs, run)
	}
	return runs
}

func (g *Server) start(name, commit string) *job {
	j := &job{id: len(g.jobs) + 1, run: len(g.jobs) + 1, name: name, commit: commit}
	g.jobs = append(g.jobs, j)
	go func() {
		conclusion, log := g.runScript(name, commit)
		g.mu.Lock()
		defer g.mu.Unlock()
		j.conclusion, j.log = conclusion, log
	}()
	return j
}

// runScript writes its log as GitHub Actions does: with times, colours and the runner's own lines.
func (g *Server) runScript(name, commit string) (conclusion, log string) {
	const inCopy = `copy=$(mktemp -d "$GITHUB_DIR/job.XXXXXX"); trap 'rm -rf "$copy"' EXIT; cd "$copy"
git -C "$GITHUB_DIR/remote.git" archive "$GITHUB_SHA" | tar -x && sh "$GITHUB_DIR/ci/$GITHUB_JOB"`
	script := exec.Command("sh", "-c", inCopy)
	script.Env = append(os.Environ(), "GITHUB_DIR="+g.dir, "GITHUB_SHA="+commit, "GITHUB_JOB="+name)
	output, err := script.CombinedOutput()
	conclusion, said := "success", "\x1b[36;1mRun "+name+"\x1b[0m\n"+string(output)
	if err != nil {
		conclusion, said = "failure", said+"##[error]Process completed with exit code 1.\n"
	}
	for line := range strings.Lines(said + "Post job cleanup.\n") {
		log += time.Now().UTC().Format("2006-01-02T15:04:05.0000000Z ") + line
	}
	return conclusion, log
}
