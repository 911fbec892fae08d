// This agent stands where the real one does, and tries whatever a test asks of it.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"msp-verify/runner/internal/sandbox/native/confine"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/wire"
)

func main() {
	confine.Enter()
	conn := wire.NewConn(os.Stdin, os.Stdout)
	for {
		message, err := conn.Receive()
		if err != nil {
			break
		}
		if conn.Send(answer(*message.Job)) != nil {
			break
		}
	}
	if os.Getpid() != 1 {
		_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL) // with no PID namespace, ending the children is the agent's job
	}
}

func answer(job wire.Job) wire.Message {
	if job.Shell == nil {
		return wire.Message{Result: &wire.Result{Seal: seal.Prove(job.Seal)}}
	}
	output, err := try(job.Shell.Argv[0], job.Shell.Argv[1:])
	result := &wire.Result{}
	if err != nil {
		result.ShellExit, output = 1, fmt.Sprint(output, err)
	}
	result.Probe.Notes = []string{output}
	return wire.Message{Result: result}
}

func try(name string, args []string) (string, error) {
	if attempt, ok := attempts[name]; ok {
		return attempt(args)
	}
	output, err := exec.Command(name, args...).CombinedOutput()
	return string(output), err
}
