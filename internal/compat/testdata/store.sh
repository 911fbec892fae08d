# A user's work with the release that is being recorded. It starts in an empty folder, which is then kept.

exits() {
	want=$1 got=0
	shift
	"$@" || got=$?
	[ "$got" = "$want" ] || { echo "$*: got exit $got, want $want" >&2; exit 1; }
}
commit() { git add -A && git commit -qm "$1"; }

# A checkout with the old-style demo connector, whose sources are ignored and not kept.
msp-verify demo --keep ../demo
git init -q -b main
mkdir -p skills tools/maintainer src/core src/shell docs
cp -R ../demo/skills/legacy skills/
printf '%s\n' .verify-evidence/ 'skills/legacy/cli/*' '!skills/legacy/cli/go.mod' skills/legacy/press/ skills/legacy/install.sh >.gitignore
echo '{"owner": "servosity", "repo": "msp-skills", "skills": {"legacy": {"cli_binary": "legacy-cli", "mcp_binary": "legacy-mcp"}}}' >tools/maintainer/skills.json
echo 'echo "go away"' >src/greet.sh
echo 'package core' >src/core/core.go
msp-verify init

# Each file that a user writes, with every key that it may have.
cat >skills/legacy/verify.yaml <<'END'
version: 1
variables:
  LEGACY_BASE_URL: "{{vendor}}"
  LEGACY_API_KEY: "ak_{{hex}}"
replies:
  - {method: POST, path: /oauth/token, login: true, body: {access_token: "{{token}}"}}
  - method: GET
    path: /tickets/{id}
    status: 203
    headers: {Content-Type: application/json}
    body: {subject: "{{marker}}"}
read:
  tool: legacy_execute
  arguments: {endpoint_id: tickets.get, params: {id: "7"}}
hosts: [login.example.com, "*.cdn.example.com"]
envelope: rows
END
cat >.msp-verify/checks.yaml <<'END'
version: 1
checks:
  - name: greets
    run: sh src/greet.sh Ada
    required: true
    timeout: 90s
    step: integration
  - run: [sh, -n, greet.sh]
    dir: src
    step: lint
END
cat >.msp-verify/policies/generated.yaml <<'END'
version: 1
pairs:
  - {generated: ["gen/**"], sources: ["schema/**"]}
END
cat >.msp-verify/policies/architecture.yaml <<'END'
version: 1
layers: [core, shell]
cross_cutting: [log]
lint_scope: ["src/**"]
passive_harness: {forbidden_patterns: [cron]}
END
cat >.msp-verify/policies/owners.yaml <<'END'
version: 1
policy_approver: []
sensitive_waiver: [nobody]
deploy_approver: [octocat]
END
mkdir -p .msp-verify/specs
cat >.msp-verify/specs/greet.md <<'END'
---
slug: greet
title: Greet by name
acceptance_criteria: [It greets the person named, The checks pass]
non_goals: [Other languages]
risk_class: medium
mode: light
work_type: change-request
scope:
  files_expected: ["src/**"]
  files_forbidden: ["src/core/**"]
budget: {max_retries: 9, max_wall_clock_seconds: 1700, max_tokens: 500000, max_amendments: 8, max_paths_per_amendment: 4}
rollout_plan:
  feature_flag: greeting
  canary:
    stages: [{percent: 10, hold_minutes: 30}]
  rollback_command: echo rolled back
runtime_signals:
  - {name: errors, provider: prometheus, query: "rate(errors_total[5m])", threshold: {operator: "<", value: 1}, severity: warn}
---

The script greets whoever is named.
END
msp-verify spec new wave --title 'Wave goodbye' --criterion 'It waves' --non-goal 'Bowing' --risk high
echo '{"connectors": {}, "known_errors": {"retired": ["install"]}}' >tools/maintainer/verify_baseline.json
commit 'chore: set up'

# Baselines, and then the run that is kept.
features=1,2,3,4,5,6,http-hardening
exits 1 msp-verify run --slug legacy --features $features
msp-verify baseline write
rm -r .verify-evidence
commit 'chore: accept the failures'

for task in greet wave; do
	msp-verify task from-spec .msp-verify/specs/$task.md
	msp-verify task claim $task --agent agent
done
msp-verify task start greet
cat >.msp-verify/runs/plan.yaml <<'END'
intendedFiles: [src/greet.sh, README.md]
riskClass: medium
proofSet:
  - {criterionId: ac-1, evidenceKinds: [command]}
notes: One line changes.
END
msp-verify plan check --task greet --plan-file .msp-verify/runs/plan.yaml
msp-verify contract amend --task greet --add 'docs/**' --reason 'The greeting needs a page' --by agent
exits 1 msp-verify contract amend --task greet --add 'src/auth/**' --reason 'It might help' --by agent

# A first attempt that fails.
echo 'echo "hello from cron"' >src/greet.sh
commit 'feat: greet'
exits 1 msp-verify task verify greet
exits 1 msp-verify evidence run --task greet --criterion ac-1 -- sh -c 'sh src/greet.sh Ada | grep "hello Ada"'
exits 1 msp-verify verdict request --task greet

# A second that passes, with each other kind of row that needs no GitHub.
echo 'echo "hello $1"' >src/greet.sh
commit 'fix: use the name'
exits 1 msp-verify run --slug legacy --features $features
msp-verify evidence run --task greet --criterion ac-1 --session s1 -- sh -c 'sh src/greet.sh Ada | grep "hello Ada"'
msp-verify check run --task-id first --task greet --criterion ac-2
msp-verify evidence record --task greet --command 'sh -n src/greet.sh' --exit 0 --duration 1.5s
msp-verify evidence record --task greet --kind manual-note --note 'It reads well'
msp-verify evidence record --task greet --kind ai-review --reviewer bug --confidence 0.8 \
	--findings '[{"severity": "warn", "message": "A name may be empty", "paths": ["src/greet.sh"], "suggestion": "Give it a default"}]'
cat >.msp-verify/runs/threats.yaml <<'END'
assets: [names]
threatCategories: [injection]
mitigations: [{threat: injection, mitigation: The name is quoted}]
residualRisk: low
END
msp-verify evidence record --task greet --kind threat-model --threat-model-file .msp-verify/runs/threats.yaml
msp-verify evidence record --task greet --kind harness-delta --category workflow --impact-scope 'The checks' --path '.msp-verify/**'
msp-verify task tokens greet --add 1200
msp-verify deploy rollback --task greet
msp-verify deploy gate --task greet
msp-verify runtime check --task greet
msp-verify verdict request --task greet

# A verdict that a person signs off, and a hand-off.
exits 2 msp-verify verdict request --task wave --json >../verdict.json
msp-verify review ack --task wave --verdict "$(grep -o 'vrd-[0-9a-f-]*' ../verdict.json | head -1)" --criterion 'Read the change'
msp-verify task block wave --reason 'Nobody is there to wave to'

git clean -qfdx skills
