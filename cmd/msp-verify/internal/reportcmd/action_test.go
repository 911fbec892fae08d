package reportcmd_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"msp-verify/evidence/baseline"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

type step struct {
	ID, Name, If, Uses, Run string
	Env, With               map[string]string
}

// job plays GitHub's runner for the action: it runs the shell steps, and keeps artifacts in a folder.
type job struct {
	t                          *testing.T
	workspace, temp, artifacts string
	// context holds the values of expressions, such as inputs.shard.
	context map[string]string
	// used names the other actions that the job called, and attested has the files that GitHub would vouch for.
	used, attested []string
	log            string
	code           int
}

var (
	expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)
	comparison = regexp.MustCompile(`([\w.-]+) (==|!=) '(.*?)'`)
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runAction takes the inputs as name=value.
func runAction(t *testing.T, workspace, artifacts string, inputs ...string) *job {
	dir, err := filepath.Abs("../../../../.github/actions/msp-verify")
	must(t, err)
	text, err := os.ReadFile(filepath.Join(dir, "action.yml"))
	must(t, err)
	var a action
	must(t, yaml.Unmarshal(text, &a))

	j := &job{t: t, workspace: workspace, temp: t.TempDir(), artifacts: artifacts, context: map[string]string{}}
	for name, input := range a.Inputs {
		j.context["inputs."+name] = j.expand(input.Default)
	}
	for _, input := range inputs {
		name, value, _ := strings.Cut(input, "=")
		j.context["inputs."+name] = value
	}
	for _, s := range a.Runs.Steps {
		if j.takes(s) {
			j.run(s, dir)
		}
	}
	return j
}

func (j *job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(match string) string {
		if comparison.MatchString(match) {
			return strconv.FormatBool(j.holds(match))
		}
		return j.context[strings.Trim(match, "${ }")]
	})
}

// holds knows comparisons with && and || between them.
func (j *job) holds(condition string) bool {
	fails := func(parts []string) bool { return (j.context[parts[1]] == parts[3]) != (parts[2] == "==") }
	return slices.ContainsFunc(strings.Split(condition, "||"), func(all string) bool {
		return !slices.ContainsFunc(comparison.FindAllStringSubmatch(all, -1), fails)
	})
}

func (j *job) takes(s step) bool {
	return j.holds(s.If) && (j.code == 0 || strings.Contains(s.If, "!cancelled()"))
}

func (j *job) run(s step, actionDir string) {
	script := s.Run
	uses, _, _ := strings.Cut(s.Uses, "@")
	j.used = append(j.used, uses)
	switch {
	case strings.Contains(s.Run, "${{"):
		j.t.Fatalf("%s puts an expression into shell code", s.Name)
	case strings.HasPrefix(s.Run, "go build"):
		script = `ln -s "$(command -v msp-verify)" "$WORK/msp-verify"`
	case uses == "actions/upload-artifact":
		script, s.Env = `mkdir -p "$STORE/$name" && cp -R "$path" "$STORE/$name"`, s.With
	case uses == "actions/attest":
		j.attested, _ = filepath.Glob(j.expand(s.With["subject-path"])) // a bad pattern matches nothing
	case uses == "actions/download-artifact":
		script, s.Env = `find "$STORE" -path "$STORE/$pattern/*" -type f -exec cp {} "$path" ';'`, s.With
	}
	outputs := filepath.Join(j.t.TempDir(), "outputs")
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir = j.workspace
	cmd.Env = append(os.Environ(), "STORE="+j.artifacts, "GITHUB_ACTION_PATH="+actionDir, "GITHUB_OUTPUT="+outputs, "GITHUB_WORKSPACE="+j.workspace,
		"GITHUB_STEP_SUMMARY="+filepath.Join(j.temp, "summary"), "RUNNER_TEMP="+j.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64")
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+j.expand(value))
	}
	log, _ := cmd.CombinedOutput() // a step that did not start has the code -1
	j.log += string(log)
	if j.code == 0 {
		j.code = cmd.ProcessState.ExitCode()
	}
	written, _ := os.ReadFile(outputs) // most steps have none
	for line := range strings.SplitSeq(string(written), "\n") {
		name, value, _ := strings.Cut(line, "=")
		j.context["steps."+s.ID+".outputs."+name] = value
	}
}

func (j *job) want(code int, inLog string) {
	j.t.Helper()
	if j.code != code || !regexp.MustCompile(inLog).MatchString(j.log) {
		j.t.Errorf("got exit %d, want %d and %q, in:\n%s", j.code, code, inLog, j.log)
	}
}

func fleet(t *testing.T) *gittest.Repo {
	return gittest.With(t, "tools/maintainer/skills.json", `{"owner": "example", "repo": "skills", "skills": {"alpha": {}, "beta": {}}}`,
		"skills/alpha/cli/verdicts", "PPPPPP", "skills/beta/cli/verdicts", "PPFPPP", baseline.File, `{"connectors": {"beta": ["mcp-http"]}}`)
}

func TestActionAsAMatrixOfShards(t *testing.T) {
	testtime.Slow(t)
	repo, artifacts := fleet(t), t.TempDir()
	runAction(t, repo.Dir, artifacts, "merge=true").want(2, `::error title=No run or shard covered 2 connectors::alpha, beta`)
	runAction(t, repo.Dir, artifacts, "shard=1/3").want(0, `(?s)^::stop-commands::\w{32}\n.*6 PASS.*\n::\w{32}::\n$`)
	runAction(t, repo.Dir, artifacts, "merge=true").want(2, `::error title=No run or shard covered 1 connector::beta`)
	runAction(t, repo.Dir, artifacts, "shard=2/3").want(0, "1 FAIL")
	runAction(t, repo.Dir, artifacts, "shard=3/3").want(0, "No results")
	merge := runAction(t, repo.Dir, artifacts, "merge=true", "policy-base=main")
	merge.want(0, "Gate passed")
	for path, want := range map[string]string{
		filepath.Join(merge.temp, "summary"):                              "**Gate passed",
		filepath.Join(artifacts, "msp-verify-report/reports/report.html"): "<!doctype html>",
		filepath.Join(artifacts, "msp-verify-report/reports/report.json"): `"slug": "beta"`,
		filepath.Join(artifacts, "msp-verify-report/reports/junit.xml"):   "<testsuites",
	} {
		if text, err := os.ReadFile(path); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q (%v)", path, want, err)
		}
	}
}

func TestActionStopsAChangeThatExcusesItself(t *testing.T) {
	testtime.Slow(t)
	repo, artifacts := fleet(t), t.TempDir()
	repo.Write("skills/alpha/cli/verdicts", "FPPPPP", baseline.File, `{"connectors": {"alpha": ["install"], "beta": ["mcp-http"]}}`)
	j := runAction(t, filepath.Dir(repo.Dir), artifacts, "repo="+filepath.Base(repo.Dir), "policy-base=main")
	j.want(1, `(?s)::error title=High[^\n]*::alpha install: [^\n]*cannot excuse itself.*the baseline has grown`)
	if kept, _ := os.ReadDir(artifacts); len(kept) != 2 || j.context["steps.report.outputs.exit-code"] != "1" {
		t.Errorf("got the artifacts %v and %q, want the evidence, the report and exit-code 1", kept, j.context)
	}
}

func TestActionRefusesBadInputs(t *testing.T) {
	testtime.Slow(t)
	repo := fleet(t)
	for _, c := range []struct {
		inputs string
		code   int
		log    string
	}{
		{"merge=yes", 64, "true or false"},
		{"shard=1", 64, "I/N"},
		{"shard=1/2 merge=true", 64, "not both"},
		{"sign=true", 64, "key or keyless"},
		{"sign=key", 64, "sign-key is empty"},
		{"shard=1/2 sign-key=secret", 64, "a job of its own"},
		{"sign=keyless merge=true", 64, "neither a shard nor the merge"},
		{"sign=keyless", 64, "must have no checkout"},
		{"shard=1/2 args=--typo", 64, "unknown flag"},
		{"shard=1/2 args=--baseline=typo", 2, "no baseline"},
		{"baseline=typo", 2, "no baseline"},
		{"shard=1/2 features=all", 64, "unknown flag: --features"}, // the stand-in for run has none
		{"merge=true features=everything", 64, "not a feature"},
	} {
		runAction(t, repo.Dir, t.TempDir(), strings.Fields(c.inputs)...).want(c.code, c.log)
	}
}

func TestActionStopsWhatIsNoLongerCheckedUnlessItsRemovalIsRecorded(t *testing.T) {
	testtime.Slow(t)
	repo, detail := fleet(t), baseline.DetailPath(baseline.File)
	alpha := func(lists string) string { return `{"version": 1, "connectors": {"alpha": {` + lists + `}}}` }
	repo.Write(detail, alpha(`"held": [{"feature": "write-gating"}]`))
	repo.Commit("record what held")
	repo.Write("skills/alpha/cli/verdicts", "PPPSPP", detail, alpha(""))
	runAction(t, repo.Dir, t.TempDir(), "policy-base=main").want(1, `(?s)::error title=alpha write-gating \(unchecked\)::.*removed from held`)
	repo.Write(detail, alpha(`"removed": [{"feature": "write-gating", "reason": "it only reads"}]`))
	runAction(t, repo.Dir, t.TempDir(), "policy-base=main").want(0, `::warning title=Baseline::alpha: .*it only reads`)
}
