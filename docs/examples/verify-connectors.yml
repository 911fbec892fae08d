# For .github/workflows/ of an msp-skills repository. Replace OWNER with the
# owner of your copy of msp-verify, and main with a commit that you trust.
name: verify connectors

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: verify-connectors-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Restores the caches, runs its part of the fleet and uploads the evidence.
      - uses: OWNER/msp-verify/.github/actions/msp-verify@main
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          runtime: docker

  # Make this job the required check.
  gate:
    needs: shard
    # GitHub counts a skipped job as passed, so it runs whatever became of the shards.
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0 # the trusted baseline is in the pull request's base
      # Merges the evidence, writes the step summary and the annotations, and uploads the reports.
      - uses: OWNER/msp-verify/.github/actions/msp-verify@main
        with:
          merge: true
      - name: Fail if a shard did not finish
        if: needs.shard.result != 'success'
        run: exit 1

  # Optional; see docs/signing.md. It has no checkout, and so runs none of the repository's code.
  sign:
    needs: shard
    # Whoever can edit the workflow can make up its evidence, so a pull request's is not signed.
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      id-token: write
      attestations: write
      artifact-metadata: write
    steps:
      # For a key of your own, drop the permissions, give the job an environment that only main
      # may use, and write `sign: key` and `sign-key:` with that environment's secret.
      - uses: OWNER/msp-verify/.github/actions/msp-verify@main
        with:
          sign: keyless
