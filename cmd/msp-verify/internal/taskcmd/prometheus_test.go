package taskcmd

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"msp-verify/evidence/tasks"
	"msp-verify/internal/proc"
	"msp-verify/internal/testtime"
)

// TestAgainstPrometheus runs its scripts against a real server, which scrapes a service of the test's own.
func TestAgainstPrometheus(t *testing.T) {
	testtime.Slow(t)
	if _, err := exec.LookPath("prometheus"); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("NOT TESTED: runtime check and task observe need Prometheus (apt-get install prometheus): %v", err)
	}
	t.Parallel()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		_, _ = io.WriteString(w, "error_rate{zone=\"a\"} 0.01\nerror_rate{zone=\"b\"} 0.5\n")
	}))
	t.Cleanup(service.Close)
	runScripts(t, "testdata/prometheus", "PROMETHEUS="+startPrometheus(t, service.Listener.Addr()), "NOT_PROMETHEUS="+service.URL)
}

func startPrometheus(t *testing.T, target net.Addr) string {
	dir := t.TempDir()
	config := "scrape_configs: [{job_name: service, scrape_interval: 1s, static_configs: [{targets: ['" + target.String() + "']}]}]\n"
	if err := os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := probe.Addr().String()
	probe.Close()
	server, err := proc.Start(t.Context(), proc.Spec{Dir: dir, Argv: []string{
		"prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=" + address,
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Stop(0) })
	for deadline := time.Now().Add(3 * time.Minute); !server.Exited(200*time.Millisecond) && time.Now().Before(deadline); {
		if _, series, _ := tasks.QueryMetric(t.Context(), "http://"+address, "error_rate"); series == 2 {
			return "http://" + address
		}
	}
	t.Fatalf("Prometheus scraped nothing:\n%s", server.Stop(0).Stderr)
	return ""
}
