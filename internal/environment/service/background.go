package service

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"pear/internal/process"
)

// background is a program that runs until it is stopped. All that it started ends with it.
type background struct {
	cancel context.CancelFunc
	ended  chan struct{}

	sign   string
	signed chan struct{} // closed once the output has the sign
	mu     sync.Mutex
	output process.Output
}

var errEnded = errors.New("it ended")

// startInBackground returns once a program has printed a sign that it is ready. After an error it has been stopped.
func startInBackground(ctx context.Context, command process.Command, sign string, limit time.Duration) (*background, error) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	b := &background{cancel: cancel, ended: make(chan struct{}), sign: sign, signed: make(chan struct{})}
	command.Stdout, command.Stderr = b, b
	var unstarted error
	go func() {
		defer close(b.ended)
		_, unstarted = process.Run(lasting, command)
	}()
	var err error
	select {
	case <-b.signed:
		return b, nil
	case <-b.ended:
		err = errors.Join(errEnded, unstarted)
	case <-time.After(limit):
		err = errors.New("it was not ready after " + limit.String())
	case <-ctx.Done():
		err = ctx.Err()
	}
	b.stop()
	return b, err
}

func (b *background) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.sign == "" {
		return len(data), nil
	}
	n, err := b.output.Write(data)
	if strings.Contains(strings.ToLower(b.output.String()), b.sign) {
		b.sign = ""
		close(b.signed)
	}
	return n, err
}

// said returns what the program printed until it was ready.
func (b *background) said() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.output.String()
}

func (b *background) stop() {
	b.cancel()
	<-b.ended
}
