package confine

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxPlan is ample for a plan's few paths.
const maxPlan = 64 << 10

// KeeperAttributes start a keeper, or a rehearsal.
func KeeperAttributes() *syscall.SysProcAttr { return namespaces(unix.CLONE_NEWNET) }

// namespaces keeps every id as it is, and lends the capabilities that setting up takes.
func namespaces(more uintptr) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{
		Setsid:      true,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | more,
		UidMappings: []syscall.SysProcIDMap{same(os.Getuid(), 1)},
		GidMappings: []syscall.SysProcIDMap{same(os.Getgid(), 1)},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SYS_RESOURCE, unix.CAP_SETPCAP},
	}
	if os.Getuid() == 0 {
		// Up to nobody, so that root still passes through other users' folders on its way
		// to scratch. In two parts, as a rootless container has them.
		ids := []syscall.SysProcIDMap{same(0, 1), same(1, 65534)}
		attributes.UidMappings, attributes.GidMappings, attributes.GidMappingsEnableSetgroups = ids, ids, true
	}
	return attributes
}

func same(first, count int) syscall.SysProcIDMap {
	return syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: count}
}

// keep runs until the runner closes the socket or dies. The keeper is PID 1 above
// all boxes, so the kernel then ends every process in them.
func keep() error {
	if err := prepareCell(); err != nil {
		return err
	}
	plan, rights := make([]byte, maxPlan), make([]byte, unix.CmsgSpace(3*4))
	for {
		n, rightsLen, _, _, err := unix.Recvmsg(unix.Stdin, plan, rights, unix.MSG_CMSG_CLOEXEC)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n == 0 {
			return step("hear from the runner", err)
		}
		streams, err := receivedStreams(rights[:rightsLen])
		if err != nil {
			return step("receive a box's streams", err)
		}
		startBox(string(plan[:n]), streams)
	}
}

func prepareCell() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return step("make the mounts private", err)
	}
	// A box's id maps are written through /proc, under the pid that the keeper knows.
	if err := unix.Mount("proc", "/proc", "proc", inert, ""); err != nil {
		return step("mount /proc", err)
	}
	if err := raiseLoopback(); err != nil {
		return step("bring up loopback", err)
	}
	// The simulator's DNS server needs port 53, and has no capability.
	return os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func receivedStreams(rights []byte) ([]*os.File, error) {
	messages, err := unix.ParseSocketControlMessage(rights)
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(err, errors.New("none came"))
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != 3 {
		return nil, errors.Join(err, fmt.Errorf("%d of 3 came", len(fds)))
	}
	var streams []*os.File
	for _, fd := range fds {
		streams = append(streams, os.NewFile(uintptr(fd), "stream"))
	}
	return streams, nil
}

// startBox gives the box a user namespace of its own, so that it never has a
// capability over the sandbox's network, and its tasks are counted apart.
func startBox(plan string, streams []*os.File) {
	box, err := os.StartProcess("/proc/self/exe", []string{os.Args[0], plan}, &os.ProcAttr{
		Env: append(os.Environ(), boxStage), Files: streams, Sys: namespaces(unix.CLONE_NEWIPC | unix.CLONE_NEWUTS),
	})
	streams[0].Close()
	streams[1].Close()
	stderr := streams[2]
	if err != nil {
		fmt.Fprintln(stderr, "make the box's namespaces:", err)
		stderr.Close()
		return
	}
	go func() {
		defer stderr.Close()
		// An agent that the kernel killed, for want of memory, cannot say so itself.
		if state, err := box.Wait(); err == nil && !state.Exited() {
			fmt.Fprintln(stderr, "the agent ended with", state)
		}
	}()
}
