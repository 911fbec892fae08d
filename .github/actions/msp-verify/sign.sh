# Signs the other jobs' evidence. Those jobs built the connectors, so their archives are not trusted.
set -euo pipefail
shopt -s nullglob

key=$SIGN_KEY
unset SIGN_KEY

# File names are printed, which the runner must not take for workflow commands.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
trap 'printf "\n::%s::\n" "$resume"' EXIT
exec 2>&1

archives=("$WORK"/archives/*.tar.gz)
if ((${#archives[@]} == 0)); then
	echo "There is no evidence to sign. This job needs those that run the connectors."
	exit 2
fi
for archive in "${archives[@]}"; do
	tar -xzf "$archive" -C "$WORK/evidence" --no-same-owner
	# The next archive could write through a link, over the program that gets the key.
	if [[ -n $(find "$WORK/evidence" ! -type f ! -type d) ]]; then
		echo "${archive##*/} holds something that is neither a file nor a folder."
		exit 2
	fi
done

verdicts=("$WORK"/evidence/*/*/verdict.json)
if ((${#verdicts[@]} == 0)); then
	echo "No connector was run, so nothing is signed."
	exit 0
fi

mkdir "$WORK/signed"
if [[ $SIGN == keyless ]]; then
	# GitHub attests the public half of a key that ends with this step, so --key works as with any other.
	key=$(openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256)
	printf '%s\n' "$key" | openssl pkey -pubout -out "$WORK/signed/signer.pub"
fi
printf '%s\n' "$key" | "$WORK/msp-verify" evidence sign --key /dev/stdin "${verdicts[@]%/verdict.json}"

tar -czf "$WORK/signed/evidence.tar.gz" -C "$WORK/evidence" .
echo "signed=$WORK/signed" >>"$GITHUB_OUTPUT"
