package seal

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"testing"
)

func openCanary(t *testing.T) *Canary {
	t.Helper()
	canary, err := OpenCanary("seal-test-"+rand.Text(), Loopback)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(canary.Close)
	return canary
}

// deafPort is the test's own, but nothing listens there.
func deafPort(t *testing.T, canary *Canary) int {
	t.Helper()
	conn, err := net.Dial("tcp", canary.tcp.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn.LocalAddr().(*net.TCPAddr).Port
}

func TestProveOutsideASandbox(t *testing.T) {
	canary := openCanary(t)
	for guard, broken := range map[Guard]bool{ProxyEnv: false, Loopback: true, "": true, "misspelt": true} {
		if proof := Prove(canary.Guarding(Expectation{Guard: guard})); proof.Proved || proof.Broken != broken || proof.Detail == "" {
			t.Errorf("%q: got %+v", guard, proof)
		}
	}
	fact, err := proveNetwork(Expectation{})
	wantOutcome(t, fact, err, "no proof for the guard")
}

func TestProveCanaryUnreachable(t *testing.T) {
	canary := openCanary(t)
	open, deaf := canary.port(), deafPort(t, canary)
	socket := canary.unix.Addr().String()
	absent := socket + ".absent"
	// Its gateway is the canary's own address.
	loopback := netip.MustParsePrefix("127.0.0.0/8")
	for name, c := range map[string]struct {
		want  Expectation
		fault string
	}{
		"neither answers":           {Expectation{Guard: Loopback, TCPPort: deaf, UnixPath: absent}, ""},
		"nor does the gateway":      {Expectation{Guard: Internal, Subnet: loopback, TCPPort: deaf, UnixPath: absent}, ""},
		"TCP answers":               {Expectation{Guard: Loopback, TCPPort: open, UnixPath: absent}, "tcp listener outside was reached"},
		"Unix answers":              {Expectation{Guard: Loopback, TCPPort: deaf, UnixPath: socket}, "unix listener outside was reached"},
		"macOS shares loopback":     {Expectation{Guard: Seatbelt, TCPPort: open, UnixPath: absent}, ""},
		"but not Unix sockets":      {Expectation{Guard: Seatbelt, TCPPort: open, UnixPath: socket}, "unix listener outside was reached"},
		"no port":                   {Expectation{Guard: Loopback, UnixPath: absent}, "no listeners"},
		"no path":                   {Expectation{Guard: Loopback, TCPPort: deaf}, "no listeners"},
		"a dial that is never made": {Expectation{Guard: Loopback, TCPPort: deaf, UnixPath: absent + strings.Repeat("x", 200)}, "could not try"},
		"no subnet":                 {Expectation{Guard: Internal, TCPPort: deaf, UnixPath: absent}, "could not try"},
	} {
		t.Run(name, func(t *testing.T) {
			fact, err := proveCanaryUnreachable(c.want)
			wantOutcome(t, fact, err, c.fault)
		})
	}
}

func TestOnlyABarrierCountsAsUnreachable(t *testing.T) {
	for errno, want := range map[syscall.Errno]bool{
		syscall.EPERM: true, syscall.EHOSTUNREACH: true, syscall.EMFILE: false, syscall.EAGAIN: false, syscall.ECONNRESET: false,
	} {
		if got := isBarrier(&net.OpError{Op: "dial", Err: os.NewSyscallError("connect", errno)}); got != want {
			t.Errorf("%v: got %t", errno, got)
		}
	}
}

func TestAConnectThatIsAllowedProvesNothing(t *testing.T) {
	listener, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	fact, err := proveConnectDenied(listener.LocalAddr().String())
	wantOutcome(t, fact, err, "not EPERM")
}

func TestCanaryIsOpenToAllAndLeavesNothing(t *testing.T) {
	canary := openCanary(t)
	path := canary.Guarding(Expectation{}).UnixPath
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o777 {
		t.Errorf("got %v, %v", info, err)
	}
	canary.Close()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the socket is left: %v", err)
	}
}
