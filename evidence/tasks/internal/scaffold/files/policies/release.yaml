version: 1
# A PASS needs at least one acceptance criterion, and proof of each.
require_proof_map_complete: true
# Each commit of a change needs a signature that git can verify.
require_signed_commits: false
# A verdict runs the check chain unless this tree has a receipt, and a failing chain is FAIL.
require_check_chain: true
