# Runs the connectors and packs their evidence. Verdicts are for report.sh to judge.
set -euo pipefail

flags=(--repo "$REPO" --evidence-root "$WORK/evidence" --all --runtime "$RUNTIME")
[[ -z $SHARD ]] || flags+=(--shard "$SHARD")
[[ -z $CHANGED_SINCE ]] || flags+=(--changed-since "$CHANGED_SINCE")
[[ $DEEP == false ]] || flags+=(--deep)
[[ -z ${FEATURES-} ]] || flags+=("--features=$FEATURES")
read -r -a more <<<"${ARGS//$'\n'/ }"

# The output quotes connectors, whose text the runner must not take for workflow commands.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
code=0
"$WORK/msp-verify" run "${flags[@]}" ${more[@]+"${more[@]}"} 2>&1 || code=$?
printf '\n::%s::\n' "$resume"

# An artifact drops hidden files and refuses some names, which would break the seals.
archive=$WORK/archives/evidence-$PART.tar.gz
tar -czf "$archive" -C "$WORK/evidence" .
echo "archive=$archive" >>"$GITHUB_OUTPUT"

# 1 and 2 are verdicts, unless the run ended before it could write any.
if ((code > 2)) || [[ -z $(ls "$WORK/evidence") ]]; then
	exit "$code"
fi
