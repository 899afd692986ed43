name: e2eval
description: Scores your end-to-end tests, and fails when they are weaker than the committed baseline.

inputs:
  path:
    description: What to score, as for `e2eval run`.
    default: .
  baseline:
    description: The committed file from `e2eval export`.
    default: e2eval-baseline.json
  gate:
    description: regression, lost-kills, significant or none.
    default: regression
  since:
    description: >-
      The Git ref for a run with --since, which annotates the changed lines that no test would notice. `base` is a pull
      request's base branch. Empty makes no such run.
    default: base
  full-run:
    description: "`false` skips the full run and its gate wherever there is a run with --since."
    default: "true"
  arguments:
    description: More flags for `e2eval run`, separated by spaces.
    default: ""
  output:
    description: The folder for the reports. It is uploaded under the name in `artifact`.
    default: e2eval-report
  artifact:
    description: The name of the upload. Empty uploads nothing.
    default: e2eval-report

runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      run: |
        python3 -m venv --system-site-packages "$RUNNER_TEMP/e2eval"
        "$RUNNER_TEMP/e2eval/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        sh "$GITHUB_ACTION_PATH/scripts/install-browser.sh"
    - name: Run and compare
      shell: bash
      env:
        E2EVAL_PATH: ${{ inputs.path }}
        E2EVAL_BASELINE: ${{ inputs.baseline }}
        E2EVAL_GATE: ${{ inputs.gate }}
        E2EVAL_SINCE: ${{ inputs.since }}
        E2EVAL_FULL_RUN: ${{ inputs.full-run }}
        E2EVAL_ARGUMENTS: ${{ inputs.arguments }}
        E2EVAL_OUTPUT: ${{ inputs.output }}
      run: E2EVAL="$RUNNER_TEMP/e2eval/bin/e2eval" bash "$GITHUB_ACTION_PATH/scripts/gate.sh"
    - name: Upload the reports
      if: always() && inputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.output }}
