package process

import (
	"context"
	"fmt"
	"strings"
)

// keep is how many bytes an Output keeps from each end.
const keep = 32 << 10

// Output keeps the start and the end of a stream in bounded memory.
type Output struct {
	head, tail []byte
	total      int
}

func (o *Output) Write(p []byte) (int, error) {
	o.total += len(p)
	room := min(keep-len(o.head), len(p))
	o.head = append(o.head, p[:room]...)
	if o.tail = append(o.tail, p[room:]...); len(o.tail) > 2*keep {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-keep:]...)
	}
	return len(p), nil
}

func (o *Output) String() string {
	gap := ""
	if n := o.total - len(o.head) - len(o.tail); n > 0 {
		gap = fmt.Sprintf("\n[… %d bytes left out …]\n", n)
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(o.tail), "\uFFFD")
}

// Capture runs a program and returns both ends of its combined output.
func Capture(ctx context.Context, c Command) (string, Result, error) {
	var output Output
	c.Stdout, c.Stderr = &output, &output
	result, err := Run(ctx, c)
	return output.String(), result, err
}
