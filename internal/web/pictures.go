package web

import (
	"net/http"
	"os"
	"path/filepath"

	"pear/internal/experiment"
	"pear/internal/report"
)

// stillKept gives each picture's files by their names, without those that have made room for newer ones.
func stillKept(pictures []report.Picture) (kept []report.Picture) {
	name := func(file string) string {
		if _, err := os.Stat(file); err != nil {
			return ""
		}
		return filepath.Base(file)
	}
	for _, p := range pictures {
		p.Before, p.After = name(p.Before), name(p.After)
		if p.After != "" || name(p.Trace) != "" {
			kept = append(kept, p)
		}
	}
	return kept
}

// servePicture sends one of a run's screenshots. A test made the file, so it is never taken for a page.
func (b *Board) servePicture(w http.ResponseWriter, r *http.Request) {
	run, err := b.store.Run(r.Context(), r.PathValue("run"))
	name := r.PathValue("file")
	if err != nil || filepath.Ext(name) != ".png" || name != filepath.Base(name) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "image/png")
	http.ServeFileFS(w, r, os.DirFS(experiment.ArtifactsOf(b.ws).OfRun(run.ID)), name)
}
