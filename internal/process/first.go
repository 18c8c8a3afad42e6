package process

import "bytes"

// FirstBytes keeps the start of what is written to it, and drops the rest.
type FirstBytes struct {
	Buffer *bytes.Buffer
	Limit  int
}

func (w *FirstBytes) Write(data []byte) (int, error) {
	w.Buffer.Write(data[:min(len(data), w.Limit-w.Buffer.Len())])
	return len(data), nil
}
