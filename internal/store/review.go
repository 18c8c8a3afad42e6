package store

// ReviewWorkflow names the runs of pear review.
const ReviewWorkflow = "review"

// FollowWorkflow names the runs that follow a pull request.
const FollowWorkflow = "follow"

// Implementer is the role that writes a task's code.
const Implementer = "implementer"

// Reviewer is the role that tries to break finished work.
const Reviewer = "reviewer"

// ReviewSubject is the subject of such a run that was not asked to mend anything.
const ReviewSubject = "only review"

// MayChange reports whether a run is of a kind that changes the project, and so one to undo or to deliver.
func (r Run) MayChange() bool { return r.Workflow != ReviewWorkflow || r.Subject != ReviewSubject }
