package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// This file keeps, beside a run's log, the claim and the evidence that each step was judged on.

func evidenceFile(step int) string { return fmt.Sprintf("step-%d.json.gz", step) }

// KeepEvidence stores what a step's verdict follows from, in place of any that it had.
func (s *Store) KeepEvidence(run string, step int, record any) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(s.keys.Redact(encode(record)))) // A buffer takes all.
	_ = writer.Close()
	return s.failure(os.WriteFile(filepath.Join(s.logDir(run), evidenceFile(step)), packed.Bytes(), 0o600))
}

// Evidence reads what KeepEvidence stored. The error is fs.ErrNotExist for a step that has none.
func (s *Store) Evidence(run string, step int, record any) error {
	file, err := os.Open(filepath.Join(s.logDir(run), evidenceFile(step)))
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(reader).Decode(record)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", file.Name(), err)
	}
	return nil
}
