package drive

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/redact"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

// Scheme is what the vendor must speak for a connector to reach it.
func Scheme(c subject.Subject) vendorsim.Scheme {
	switch {
	case c.HTTPSOnly:
		return vendorsim.HTTPS
	case len(c.VendorHosts()) > 0, slices.ContainsFunc(c.Variables, func(v subject.Variable) bool { return v.Kind == subject.VendorHost }):
		return vendorsim.Both
	}
	return vendorsim.HTTP
}

// Loopback is the address of a port on this box's loopback.
func Loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// VendorURL is the simulated vendor's origin.
func (s *Session) VendorURL() string {
	if s.https {
		return "https://" + Loopback(s.Ports.Vendor)
	}
	return "http://" + Loopback(s.Ports.Vendor)
}

// InstallDir is where the installer puts the binaries.
func (s *Session) InstallDir() string { return filepath.Join(s.Home, ".local", "bin") }

func (s *Session) wireEnvironment(scheme vendorsim.Scheme, extra map[string]string) {
	s.Env = map[string]string{}
	launch := cmp.Or(s.Subject.Launch, &subject.Launch{})
	maps.Copy(s.Env, launch.Env)
	for _, v := range s.Subject.Variables {
		if v.InCommand {
			continue
		}
		switch v.Kind {
		case subject.TokenURL, subject.VendorURL:
			s.Env[v.Name] = s.VendorURL() + v.Value
		case subject.VendorHost:
			s.Env[v.Name] = Loopback(s.Ports.Vendor)
		default:
			s.Env[v.Name] = s.fill(v.Value)
		}
	}
	s.Env["PATH"] = strings.Join(slices.Concat(launch.Path, []string{s.InstallDir(), s.Paths.Bin, "/usr/bin:/bin:/usr/sbin:/sbin"}), ":")
	if launch.Uncompiled {
		s.Env["PYTHONPYCACHEPREFIX"] = filepath.Join(s.Paths.Tmp, "pycache") // or each start would compile them all
	}
	s.Env["HOME"], s.Env["TMPDIR"] = s.Home, s.Tmp
	for kind, folder := range map[string]string{"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state", "CACHE": ".cache"} {
		dir := filepath.Join(s.Home, folder)
		s.Env["XDG_"+kind+"_HOME"] = dir
		s.Must("make a home", os.MkdirAll(dir, 0o700))
	}
	proxy := "http://" + Loopback(s.Ports.Proxy)
	for name, value := range map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "ALL_PROXY": proxy, "NO_PROXY": "127.0.0.1,localhost,::1"} {
		s.Env[name], s.Env[strings.ToLower(name)] = value, value
	}
	if cli := s.Subject.CLI; cli != nil && cli.PathVar != "" {
		s.Env[cli.PathVar] = s.CLI()
	}
	if scheme != vendorsim.HTTP {
		s.trustVendor()
	}
	maps.Copy(s.Env, extra)
}

func (s *Session) trustVendor() {
	path := s.WriteFile(filepath.Join(s.Tmp, "vendor-ca.pem"), s.Certificate.CertPEM, 0o600)
	s.Env["SSL_CERT_FILE"] = path
	if s.Subject.Standalone() {
		for _, name := range []string{"NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "DENO_CERT", "AWS_CA_BUNDLE", "HTTPLIB2_CA_CERTS"} {
			s.Env[name] = path
		}
	}
	if name := s.Subject.CACertVar; name != "" {
		s.Env[name] = path
	}
}

// WriteFile puts a file where a connector will find it, and returns its path.
func (s *Session) WriteFile(path string, data []byte, mode os.FileMode) string {
	_ = os.Remove(path) // it could be a pipe or a link; the write reports any real trouble
	if s.Must("make a folder", os.MkdirAll(filepath.Dir(path), 0o700)) {
		s.Must("write a file", os.WriteFile(path, data, mode))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.planted[path] = true
	return path
}

// Environ is Env as a process takes it.
func (s *Session) Environ() []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		entries = append(entries, name+"="+s.Env[name])
	}
	return entries
}

// maskedEnv hides a credential whole, since only a part of a key or a JWT is random.
func (s *Session) maskedEnv() map[string]string {
	env := maps.Clone(s.Env)
	for name, value := range env {
		if len(s.Secrets.Find([]byte(value))) > 0 {
			env[name] = redact.Mask
		}
	}
	return env
}
