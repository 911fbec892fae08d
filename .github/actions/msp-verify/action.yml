name: msp-verify
description: Verify the connectors of an msp-skills checkout in sealed sandboxes, and gate on a baseline.

inputs:
  shard:
    description: I/N. Run only this part of the fleet and upload its evidence; a job with merge gives the verdict.
  merge:
    description: With true, run nothing, but download the shards' evidence, report on it and gate.
    default: "false"
  sign:
    description: With key or keyless, run nothing, but download the other jobs' evidence, sign it and upload it. The job must have no checkout.
  sign-key:
    description: For sign with key, the text of a private PEM key, from a secret. Give it to no other job.
  repo:
    description: The msp-skills checkout.
    default: .
  baseline:
    description: The file of accepted failures, relative to the checkout.
    default: tools/maintainer/verify_baseline.json
  policy-base:
    description: The commit whose baseline is trusted. It must have been fetched.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  changed-since:
    description: Verify only the connectors that changed since this ref. Give every job the same value.
  deep:
    description: With true, add features 7 to 15. Give every job the same value.
    default: "false"
  features:
    description: Feature numbers or ids with commas between them, or all. By default 1 to 6. Give every job the same value.
  runtime:
    description: docker, native or auto.
    default: docker
  args:
    description: More flags for msp-verify run, separated by spaces.
  go-version:
    description: The Go that builds msp-verify and the connectors.
    default: stable
  name:
    description: The start of the artifacts' and caches' names, for a workflow that verifies more than once.
    default: msp-verify

outputs:
  exit-code:
    description: The gate's exit code, 0, 1 or 2. A shard has none.
    value: ${{ steps.report.outputs.exit-code }}
  reports:
    description: The folder that holds report.html, report.json and junit.xml. A shard has none.
    value: ${{ steps.report.outputs.reports }}
  signed:
    description: The folder that holds evidence.tar.gz, and with keyless also signer.pub. Only a job that signs has it.
    value: ${{ steps.sign.outputs.signed }}

# Inputs reach the scripts as variables, so that a shell never reads one as code.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: ${{ inputs.go-version }}
        cache: false

    - id: prepare
      name: Check the inputs
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/prepare.sh"
      env:
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
        DEEP: ${{ inputs.deep }}
        SIGN: ${{ inputs.sign }}
        HAS_KEY: ${{ inputs.sign-key != '' }}

    # A job that built the connectors wrote the cache, so it must not make the program that gets the key.
    - uses: actions/cache@v5
      if: inputs.sign == ''
      with:
        path: ${{ steps.prepare.outputs.caches }}
        key: ${{ inputs.name }}-${{ steps.prepare.outputs.cache-key }}-${{ github.sha }}
        restore-keys: ${{ inputs.name }}-${{ steps.prepare.outputs.cache-key }}-

    - name: Build msp-verify
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/../../.." -buildvcs=false -trimpath -o "$WORK/msp-verify" ./cmd/msp-verify
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        CGO_ENABLED: "0"
        GOWORK: "off"

    - id: run
      name: Run the connectors
      if: inputs.merge != 'true' && inputs.sign == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        PART: ${{ steps.prepare.outputs.part }}
        MSP_VERIFY_CACHE_DIR: ${{ steps.prepare.outputs.binary-cache }}
        # setup-go sets this to local, and a connector may ask for a newer Go than it installed.
        GOTOOLCHAIN: auto
        REPO: ${{ inputs.repo }}
        SHARD: ${{ inputs.shard }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        DEEP: ${{ inputs.deep }}
        FEATURES: ${{ inputs.features }}
        RUNTIME: ${{ inputs.runtime }}
        ARGS: ${{ inputs.args }}

    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && steps.run.outputs.archive != '' }}
      with:
        name: ${{ inputs.name }}-evidence-${{ steps.prepare.outputs.part }}
        path: ${{ steps.run.outputs.archive }}
        overwrite: true

    - uses: actions/download-artifact@v8
      if: inputs.merge == 'true' || inputs.sign != ''
      with:
        pattern: ${{ inputs.name }}-evidence-*
        path: ${{ steps.prepare.outputs.work }}/archives
        merge-multiple: true

    - id: report
      name: Report and gate
      if: inputs.shard == '' && inputs.sign == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/report.sh"
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        REPO: ${{ inputs.repo }}
        BASELINE: ${{ inputs.baseline }}
        POLICY_BASE: ${{ inputs.policy-base }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        DEEP: ${{ inputs.deep }}
        FEATURES: ${{ inputs.features }}

    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && steps.report.outputs.reports != '' }}
      with:
        name: ${{ inputs.name }}-report
        path: ${{ steps.report.outputs.reports }}
        overwrite: true

    - id: sign
      name: Sign the evidence
      if: inputs.sign != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/sign.sh"
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        SIGN: ${{ inputs.sign }}
        SIGN_KEY: ${{ inputs.sign-key }}

    - uses: actions/attest@v4
      if: inputs.sign == 'keyless' && steps.sign.outputs.signed != ''
      with:
        subject-path: ${{ steps.sign.outputs.signed }}/*

    - uses: actions/upload-artifact@v7
      if: steps.sign.outputs.signed != ''
      with:
        name: ${{ inputs.name }}-signed
        path: ${{ steps.sign.outputs.signed }}
        overwrite: true
