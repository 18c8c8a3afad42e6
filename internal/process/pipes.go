package process

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// pipes carries a child's streams. With pipes of its own, os/exec would wait
// for every grandchild that inherited one before Run could end them.
type pipes struct {
	childEnds []*os.File
	ourEnds   []*os.File
	copying   sync.WaitGroup
}

func connect(cmd *exec.Cmd, c Command, heard func()) (*pipes, error) {
	p := &pipes{}
	var err error
	if c.Stdin != nil {
		if cmd.Stdin, err = p.input(c.Stdin); err != nil {
			return p, err
		}
	}
	if cmd.Stdout, err = p.output(c.Stdout, heard); err != nil {
		return p, err
	}
	if c.Stderr == c.Stdout {
		cmd.Stderr = cmd.Stdout
		return p, nil
	}
	cmd.Stderr, err = p.output(c.Stderr, heard)
	return p, err
}

func (p *pipes) input(from io.Reader) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.childEnds, p.ourEnds = append(p.childEnds, r), append(p.ourEnds, w)
	go func() {
		_, _ = io.Copy(w, from) // A child need not read its input.
		w.Close()
	}()
	return r, nil
}

func (p *pipes) output(to io.Writer, heard func()) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if to == nil {
		to = io.Discard
	}
	p.childEnds, p.ourEnds = append(p.childEnds, w), append(p.ourEnds, r)
	p.copying.Go(func() {
		buffer := make([]byte, 32<<10)
		for {
			n, err := r.Read(buffer)
			if err != nil {
				return
			}
			heard()
			_, _ = to.Write(buffer[:n]) // The child must not block on a writer that gave up.
		}
	})
	return w, nil
}

// drain delivers the rest of the output. The deadline is for a process that
// escaped both its group and its mark, and still holds a pipe.
func (p *pipes) drain() {
	for _, end := range p.childEnds {
		end.Close()
	}
	for _, end := range p.ourEnds {
		_ = end.SetDeadline(time.Now().Add(5 * grace))
	}
	p.copying.Wait()
	for _, end := range p.ourEnds {
		end.Close()
	}
}
