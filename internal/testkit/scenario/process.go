package scenario

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// process is the binary, left running from one line of a script to the next.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr *stream
	exited         chan struct{}
}

func startProcess(dir string, env, args []string) (p *process, err error) {
	p = &process{cmd: exec.Command(binary, args...), exited: make(chan struct{})}
	if p.stdout, err = newStream(); err != nil {
		return nil, err
	}
	if p.stderr, err = newStream(); err != nil {
		return nil, errors.Join(err, p.stdout.pipe.Close())
	}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, env, p.stdout.pipe, p.stderr.pipe
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(err, p.stdout.pipe.Close(), p.stderr.pipe.Close())
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState says how it ended
		close(p.exited)
	}()
	return p, nil
}

// exitCode is -1 while the process runs.
func (p *process) exitCode() int {
	select {
	case <-p.exited:
		return p.cmd.ProcessState.ExitCode()
	default:
		return -1
	}
}

// stop ends the process, if it has not ended, as a runner ends a cancelled job.
func (p *process) stop() error {
	if p.cmd.Process.Signal(os.Interrupt) != nil {
		_ = p.cmd.Process.Kill() // it has ended, or this is Windows
	}
	<-p.exited
	return errors.Join(p.stdout.pipe.Close(), p.stderr.pipe.Close())
}

// stream collects what a process writes to stdout or stderr.
type stream struct {
	pipe    *os.File      // the end that is written to
	grew    chan struct{} // holds a token while there may be something to take
	flushed chan struct{}

	mu   sync.Mutex
	text strings.Builder
}

// flushMark follows a process's output down the pipe, to show when all of that has come through.
const flushMark = "\x00flush\x00\n"

func newStream() (*stream, error) {
	from, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &stream{pipe: to, grew: make(chan struct{}, 1), flushed: make(chan struct{})}
	go s.collect(from)
	return s, nil
}

func (s *stream) collect(from io.ReadCloser) {
	defer from.Close()
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		line, marked := strings.CutSuffix(line, flushMark)
		s.mu.Lock()
		s.text.WriteString(line)
		s.mu.Unlock()
		if marked {
			s.flushed <- struct{}{}
			continue
		}
		select {
		case s.grew <- struct{}{}:
		default:
		}
	}
}

// take returns all that has been written since the last call.
func (s *stream) take() (string, error) {
	if _, err := io.WriteString(s.pipe, flushMark); err != nil {
		return "", err
	}
	<-s.flushed
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.text.Reset()
	return s.text.String(), nil
}
