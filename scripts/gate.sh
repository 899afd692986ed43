#!/usr/bin/env bash
# The GitHub Action's work: run, compare with the baseline, and write the job summary. action.yml sets the variables.
set -uo pipefail

case "$E2EVAL_GATE" in
    regression) gate=(--fail-on-regression) ;;
    significant) gate=(--significant-only) ;;
    none) gate=() ;;
    *) echo "The gate must be regression, significant or none." >&2 && exit 2 ;;
esac
read -r -d '' -a arguments <<<"$E2EVAL_ARGUMENTS"

"$E2EVAL" run "$E2EVAL_PATH" --output "$E2EVAL_OUTPUT" "${arguments[@]}"
ran=$?
if [ "$ran" = 2 ]; then exit 2; fi

if [ -f "$E2EVAL_BASELINE" ]; then
    "$E2EVAL" compare "$E2EVAL_BASELINE" "$E2EVAL_OUTPUT" --markdown "$E2EVAL_OUTPUT/comparison.md" "${gate[@]}"
    compared=$?
    cat "$E2EVAL_OUTPUT/comparison.md" >>"$GITHUB_STEP_SUMMARY"
else
    echo "There is no baseline. Commit this run's baseline.json under the name that the workflow gives." | tee -a "$GITHUB_STEP_SUMMARY"
    compared=$((${#gate[@]} > 0 ? 2 : 0))
fi
# The rest of the summary links to files that the job's page does not have.
sed '/^\[report\.html\]/,$d' "$E2EVAL_OUTPUT/summary.md" >>"$GITHUB_STEP_SUMMARY"
exit $((ran > 0 ? ran : compared))
