package confine

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's seccomp_data, on a little-endian machine.
const (
	callNumber    = 0
	architecture  = 4
	firstArgument = 16
)

// x32Calls is where amd64's second set of call numbers starts.
const x32Calls = 0x40000000

var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// filterCalls closes what no namespace does: the caller's keyrings, and socket families such
// as vsock, which reaches a virtual machine's host. io_uring would open sockets unseen.
func filterCalls() error {
	native, ok := architectures[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("the native sandbox is for amd64 and arm64, not %s: use --runtime docker", runtime.GOARCH)
	}
	allow, absent := answer(unix.SECCOMP_RET_ALLOW), refuse(unix.ENOSYS)
	filter := []unix.SockFilter{
		load(architecture), skipIf(unix.BPF_JEQ, native), absent,
		load(callNumber), skipUnless(unix.BPF_JGE, x32Calls), absent,
	}
	for _, call := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP} {
		filter = append(filter, skipUnless(unix.BPF_JEQ, call), absent)
	}
	filter = append(filter, skipIf(unix.BPF_JEQ, unix.SYS_SOCKET), allow, load(firstArgument))
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK} {
		filter = append(filter, skipUnless(unix.BPF_JEQ, family), allow)
	}
	filter = append(filter, refuse(unix.EAFNOSUPPORT))

	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return step("filter system calls", errno)
	}
	return nil
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skipIf(test uint16, value uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: 1}
}

func skipUnless(test uint16, value uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: 1}
}

func answer(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func refuse(errno unix.Errno) unix.SockFilter { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }
