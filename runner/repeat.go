package runner

import (
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/sandbox/docker"
)

// repeat is the command that runs those features of a subject again, or makes that call, as o did. call is quoted already.
func repeat(o Options, h *harness.Harness, root, slug, command string, features []evidence.Feature, call string) string {
	argv := []string{"msp-verify", command}
	add := func(flag, value, usual string) {
		if value != usual {
			argv = append(argv, flag, value)
		}
	}
	switch {
	case o.Dir == "":
		add("--slug", slug, "")
	case o.standalone():
		argv = append(argv, "--dir", root, "--slug", slug)
	default:
		add("--dir", root, "")
	}
	argv = append(argv, o.request().Flags()...)
	var ids []string
	for _, feature := range features {
		ids = append(ids, feature.ID)
	}
	add("--features", strings.Join(ids, ","), "")
	add("--spec", o.Spec, "")
	if o.Repo != "." && o.Dir == "" && !o.standalone() {
		add("--repo", root, "")
	}
	if name := h.Runtime.Info().Name; name == guardProxyEnv {
		add("--egress-guard", name, "")
	} else {
		add("--runtime", name, "")
	}
	add("--network", o.Network, docker.NetworkNone)
	if h.Engine != nil {
		add("--base-image", o.BaseImage, "")
	}
	add("--step-timeout", o.StepTimeout.String(), limit.Step.String())
	line := strings.TrimSuffix(term.Command(argv...)+" "+call, " ")
	if len(o.Command) > 0 {
		line += " -- " + term.Command(o.Command...)
	}
	return line
}
