package engine

import (
	"slices"

	"pear/internal/event"
	"pear/internal/experiment"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
)

// Artifacts returns the folder of the run's screenshots and traces. Its agents may read that.
func (r *Run) Artifacts() string { return experiment.ArtifactsOf(r.Workspace).OfRun(r.ID) }

// keepArtifacts moves what a judgement's findings name to where the agent that gets them can look.
func (f *Referee) keepArtifacts(j *referee.Judgement) {
	const most = 20 // No more findings are put in words.
	artifacts := experiment.ArtifactsOf(f.run.Workspace)
	for i := range j.Findings[:min(len(j.Findings), most)] {
		finding := &j.Findings[i]
		finding.Screenshot = artifacts.Keep(f.run.ID, finding.Screenshot)
		finding.Trace = artifacts.Keep(f.run.ID, finding.Trace)
	}
}

// keepPictures keeps the screenshots of accepted work, and of a rejection's failures, for the run's report.
func (f *Referee) keepPictures(j referee.Judgement) (pictures []event.Picture) {
	if j.Verdict == referee.Rejected {
		for _, finding := range j.Findings {
			if finding.Trace != "" {
				pictures = append(pictures, event.Picture{Test: finding.Test, After: finding.Screenshot, Trace: finding.Trace})
			}
		}
		return pictures[:min(len(pictures), 20)]
	}
	artifacts := experiment.ArtifactsOf(f.run.Workspace)
	for _, p := range j.Pictures {
		if after := artifacts.Keep(f.run.ID, p.After); after != "" {
			pictures = append(pictures, event.Picture{Test: p.Test, Before: artifacts.Keep(f.run.ID, p.Before), After: after})
		}
	}
	return pictures
}

// picturesOf lists the pictures of each task's accepted work, or else those of its last failure.
func picturesOf(steps []store.Step) (pictures []report.Picture) {
	for _, step := range steps {
		if step.Ruling == nil {
			continue
		}
		pictures = slices.DeleteFunc(pictures, func(p report.Picture) bool { return p.Task == step.Task && p.Failed() })
		for _, p := range step.Ruling.Pictures {
			pictures = slices.DeleteFunc(pictures, func(old report.Picture) bool { return old.Task == step.Task && old.Test == p.Test })
			pictures = append(pictures, report.Picture{Task: step.Task, Picture: p})
		}
	}
	return pictures
}
