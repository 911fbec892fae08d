# Merges the evidence, writes the reports, and exits as the gate does.
set -euo pipefail
shopt -s nullglob

mkdir "$WORK/merged"
for archive in "$WORK"/archives/*.tar.gz; do
	tar -xzf "$archive" -C "$WORK/merged"
done

cd "$REPO"
flags=(--repo . --evidence-root "$WORK/merged" --baseline "$BASELINE")
[[ -z $POLICY_BASE ]] || flags+=(--policy-base "$POLICY_BASE")
[[ -z $CHANGED_SINCE ]] || flags+=(--changed-since "$CHANGED_SINCE")
[[ $DEEP == false ]] || flags+=(--deep)
[[ -z ${FEATURES-} ]] || flags+=("--features=$FEATURES")

code=0
verify() {
	local own=0
	"$WORK/msp-verify" "$@" || own=$?
	code=$((own > code ? own : code))
}

verify report "${flags[@]}"
verify report "${flags[@]}" --format github
# These would only repeat the findings on stderr.
verify report "${flags[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null
for file in report.html report.json junit.xml; do
	verify report "${flags[@]}" --output "$WORK/reports/$file" 2>/dev/null
done
[[ -z $POLICY_BASE ]] || verify baseline check "$BASELINE" --shrinks "$POLICY_BASE"

[[ ! -d $WORK/reports ]] || echo "reports=$WORK/reports" >>"$GITHUB_OUTPUT"
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
exit "$code"
