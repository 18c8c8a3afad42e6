package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Comment is what a person has said of a line of a run's diff. Comments are kept beside the run's log.
type Comment struct {
	ID   int    `json:"id"`
	Path string `json:"path"`
	Line int    `json:"line,omitempty"` // 0 is the whole file
	// InBase says that the run removed the line, which is counted in the file as it was before.
	InBase bool   `json:"in_base,omitempty"`
	Code   string `json:"code,omitempty"` // the line
	Text   string `json:"text"`
	SentIn string `json:"sent_in,omitempty"` // the run that follows it up
}

func (s *Store) commentsFile(run string) string { return filepath.Join(s.logDir(run), "comments.json") }

// Comments lists a run's comments in the order that they were made.
func (s *Store) Comments(run string) (comments []Comment, err error) {
	data, err := os.ReadFile(s.commentsFile(run))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &comments)
	}
	return comments, s.failure(err)
}

// SaveComments replaces a run's comments.
func (s *Store) SaveComments(run string, comments []Comment) error {
	dir := s.logDir(run)
	if err := makeDirs(s.dir, filepath.Dir(dir), dir); err != nil {
		return s.failure(err)
	}
	return s.failure(renameio.WriteFile(s.commentsFile(run), []byte(s.keys.Redact(encode(comments))), 0o600))
}
