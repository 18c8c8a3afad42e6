package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"pear/internal/event"
	"pear/internal/text"
)

// Log keeps a run's events in files beside the database, which so stays small
// enough to back up often. Losing a line of it loses no state.
type Log struct {
	dir    string
	events *os.File
	keys   text.Redactor
}

func (s *Store) logDir(run string) string { return filepath.Join(s.dir, "logs", run) }

// Log opens a run's log for adding to.
func (s *Store) Log(run string) (*Log, error) {
	dir := s.logDir(run)
	if err := makeDirs(s.dir, filepath.Dir(dir), dir); err != nil {
		return nil, s.failure(err)
	}
	events, err := os.OpenFile(filepath.Join(dir, "events.jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	return &Log{dir, events, s.keys}, s.failure(err)
}

// Show adds an event. Of progress lists, only the latest is kept.
func (l *Log) Show(e event.Event) {
	switch e.Kind {
	case event.Busy:
	case event.Progress:
		if fresh := filepath.Join(l.dir, "progress.new"); os.WriteFile(fresh, []byte(l.keys.Redact(encode(e.Items))), 0o600) == nil {
			_ = os.Rename(fresh, filepath.Join(l.dir, "progress.json"))
		}
	default:
		_, _ = l.events.WriteString(l.keys.Redact(encode(e)) + "\n")
	}
}

// Close closes the log.
func (l *Log) Close() { l.events.Close() }

// Events returns a run's events from a position, at first 0, and the position
// of those still to come.
func (s *Store) Events(run string, from int64) ([]event.Event, int64, error) {
	file, err := os.Open(filepath.Join(s.logDir(run), "events.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, from, nil
	} else if err != nil {
		return nil, from, err
	}
	defer file.Close()
	if _, err := file.Seek(from, io.SeekStart); err != nil {
		return nil, from, err
	}
	var events []event.Event
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return events, from, nil // The rest of the line is still being written.
		}
		from += int64(len(line))
		if e := (event.Event{}); json.Unmarshal([]byte(s.keys.Redact(string(line))), &e) == nil {
			events = append(events, e)
		}
	}
}

// Progress returns a run's latest progress list, if it has one.
func (s *Store) Progress(run string) (items []event.Item) {
	data, _ := os.ReadFile(filepath.Join(s.logDir(run), "progress.json"))
	_ = json.Unmarshal(data, &items)
	return items
}
