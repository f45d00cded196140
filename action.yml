name: difftest
description: Fuzz a compiler or an engine with difftest, or merge the shards of a campaign.

inputs:
  time:
    description: How long to fuzz, such as 90s, 10m or 2h. By default, what [tool.difftest] says, or 60s.
  ir:
    description: The IRs to generate, one a line.
  oracle:
    description: Oracle specs, one a line.
  transform:
    description: Commands under test, one a line.
  features:
    description: The optional features to use, separated by commas.
  seed:
    description: The seed, which all shards share.
    default: ${{ github.run_id }}
  shard:
    description: This job's part of the campaign, such as 1/4.
  known:
    description: Campaigns or corpora whose bugs do not fail the job, one a line. A missing one is skipped.
  merge:
    description: A folder of campaigns to merge into one report, instead of fuzzing.
  out:
    description: The folder for the findings and the reports.
    default: difftest-out
  artifact:
    description: The name to upload that folder under, which must differ between jobs. Empty uploads nothing.
    default: difftest
  extras:
    description: Extras of difftest to install, such as v8,xdsl.
  targets:
    description: LLVM targets whose code is to run, such as aarch64,wasm32, or all. apt installs what they lack.
  python-version:
    description: The Python that runs difftest. The job's own Python is left as it is.
    default: "3.12"

outputs:
  status:
    description: 0 if nothing is new, 1 for a new or regressed finding, 2 for bad inputs, 3 if too little was tested.
    value: ${{ steps.run.outputs.status }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install difftest
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/difftest"
        "$RUNNER_TEMP/difftest/bin/pip" install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"

    - id: targets
      name: Install what the targets need
      if: inputs.targets != ''
      shell: bash
      env:
        TARGETS: ${{ inputs.targets }}
      run: |
        missing=$("$RUNNER_TEMP/difftest/bin/difftest" oracles "--packages-for=$TARGETS")
        if [[ -n $missing ]]; then
          read -ra packages <<<"$missing"
          as_root=()
          if [[ $(id -u) != 0 ]]; then as_root=(sudo); fi
          "${as_root[@]}" apt-get update -qq
          "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${packages[@]}"
        fi

    - id: run
      name: Run difftest
      shell: bash
      env:
        TIME: ${{ inputs.time }}
        IR: ${{ inputs.ir }}
        ORACLE: ${{ inputs.oracle }}
        TRANSFORM: ${{ inputs.transform }}
        FEATURES: ${{ inputs.features }}
        SEED: ${{ inputs.seed }}
        SHARD: ${{ inputs.shard }}
        KNOWN: ${{ inputs.known }}
        MERGE: ${{ inputs.merge }}
        OUT: ${{ inputs.out }}
      run: |
        words=()
        add() {
          while IFS= read -r line; do
            line=${line%$'\r'}
            if [[ -z ${line// /} ]]; then continue; fi
            if [[ $1 == known && $line != shipped && ! -e $line ]]; then
              echo "Skipping the known bugs of $line, which is not there."
            else
              words+=("--$1=$line")
            fi
          done <<<"$2"
        }
        if [[ -n $MERGE ]]; then
          words=(report "--out=$OUT" -- "$MERGE")
        else
          words=(fuzz "--out=$OUT")
          add time "$TIME"
          add ir "$IR"
          add oracle "$ORACLE"
          add transform "$TRANSFORM"
          add features "$FEATURES"
          add seed "$SEED"
          add shard "$SHARD"
          add known "$KNOWN"
        fi
        # Engines' messages must not be read as workflow commands.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$token"
        status=0
        "$RUNNER_TEMP/difftest/bin/difftest" "${words[@]}" 2>&1 || status=$?
        echo "::$token::"
        echo "status=$status" >>"$GITHUB_OUTPUT"
        if [[ -f $OUT/summary.md ]]; then cat -- "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
        exit "$status"

    - if: always() && inputs.artifact != ''
      uses: actions/upload-artifact@v5
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        overwrite: true
