# Checks the inputs, and names the folders and the cache key of the later steps.
set -euo pipefail

refuse() {
	echo "::error title=msp-verify::$1"
	exit 64
}

[[ $MERGE =~ ^(true|false)$ ]] || refuse "merge must be true or false"
[[ $DEEP =~ ^(true|false)$ ]] || refuse "deep must be true or false"
[[ $SHARD =~ ^([0-9]+/[0-9]+)?$ ]] || refuse "shard must be I/N, such as 2/4"
[[ $MERGE == false || -z $SHARD ]] || refuse "a job is a shard or the merge, not both"
[[ $SIGN =~ ^(key|keyless)?$ ]] || refuse "sign must be key or keyless"
[[ $SIGN != key || $HAS_KEY == true ]] || refuse "sign-key is empty; a pull request from a fork gets no secrets"
[[ $SIGN == key || $HAS_KEY == false ]] || refuse "sign-key is only for a job of its own, with sign: key"
if [[ -n $SIGN ]]; then
	[[ $MERGE == false && -z $SHARD ]] || refuse "a job that signs is neither a shard nor the merge"
	[[ -z $(ls -A "$GITHUB_WORKSPACE") ]] || refuse "a job that signs must have no checkout, so that none of its code can get at the key"
fi

part=${SHARD/\//-of-}
[[ $MERGE == false ]] || part=merge
part=${part:-whole}
binary_cache=$RUNNER_TEMP/msp-verify-cache
work=$(mktemp -d "$RUNNER_TEMP/msp-verify.XXXXXX")
mkdir "$work/evidence" "$work/archives"

cat >>"$GITHUB_OUTPUT" <<OUTPUTS
work=$work
part=$part
binary-cache=$binary_cache
cache-key=$RUNNER_OS-$RUNNER_ARCH-$(go env GOVERSION)-$part
caches<<END
$binary_cache
$(go env GOCACHE GOMODCACHE)
END
OUTPUTS
