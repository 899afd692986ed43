#!/usr/bin/env bash
# The GitHub Action's work: run, compare with the baseline, annotate a change, and write the job summary.
# action.yml sets the variables.
set -uo pipefail

case "$E2EVAL_GATE" in
    regression) gate=(--fail-on-regression) ;;
    lost-kills) gate=(--fail-on-lost-kills) ;;
    significant) gate=(--significant-only) ;;
    none) gate=() ;;
    *) echo "The gate must be regression, lost-kills, significant or none." >&2 && exit 2 ;;
esac
read -r -d '' -a arguments <<<"$E2EVAL_ARGUMENTS"

since=${E2EVAL_SINCE:-}
branch=
if [ "$since" = base ]; then
    branch=${GITHUB_BASE_REF:-} # only a pull request has one
    since=${branch:+origin/$branch}
fi
case " ${arguments[*]}" in *" --shard"*) since= ;; esac # such a run cannot be sharded

# A checkout has one commit unless the workflow asks for more. If fetching fails, e2eval says what is missing.
fetch_the_base() {
    local folder=$E2EVAL_PATH depth
    [ -d "$folder" ] || folder=$(dirname -- "$folder")
    local git=(git -C "$folder") wanted=()
    if [ -n "$branch" ]; then wanted=("+refs/heads/$branch:refs/remotes/origin/$branch"); fi
    for depth in --depth=50 --unshallow; do
        if "${git[@]}" merge-base --end-of-options "$since" HEAD >/dev/null 2>&1; then return; fi
        if [ "$("${git[@]}" rev-parse --is-shallow-repository 2>/dev/null)" != true ]; then depth=--quiet; fi
        GIT_TERMINAL_PROMPT=0 "${git[@]}" fetch --quiet --no-tags "$depth" origin \
            "${wanted[@]:-+refs/heads/*:refs/remotes/origin/*}" "$("${git[@]}" rev-parse HEAD)" || return
    done
}

# Runs with --since in the folder $1, and returns that run's exit code.
annotate() {
    local status word flags=(--resume)
    for word in "${arguments[@]}"; do
        if [ "$word" != --resume ]; then flags+=("$word"); fi # a flag may be given only once
    done
    fetch_the_base
    "$E2EVAL" run "$E2EVAL_PATH" --output "$1" --since="$since" "${flags[@]}"
    status=$?
    if [ "$status" = 2 ]; then
        echo "::warning title=e2eval::The changed lines were not checked. The step's log says why, and what to do."
        return 2
    fi
    cat "$1/annotations.txt"
    awk '/^#/ { shown = /^## Changes since/ } shown || /^\*\*(Incomplete|The gate failed)/' "$1/summary.md" >>"$GITHUB_STEP_SUMMARY"
    return "$status"
}

if [ -n "$since" ] && [ "${E2EVAL_FULL_RUN:-true}" = false ]; then
    annotate "$E2EVAL_OUTPUT"
    exit
fi

history=()
if [ -f "$E2EVAL_BASELINE" ] && [[ " ${arguments[*]}" != *" --baseline"* ]]; then history=(--baseline "$E2EVAL_BASELINE"); fi
"$E2EVAL" run "$E2EVAL_PATH" --output "$E2EVAL_OUTPUT" "${history[@]}" "${arguments[@]}"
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

# It goes on from a copy of the full run, so it repeats none of that work. It never decides the job.
if [ -n "$since" ] && [ -f "$E2EVAL_OUTPUT/mutation_calibration.json" ]; then # only a run that mutates has this file
    copy=$(mktemp -d "${RUNNER_TEMP:-/tmp}/e2eval-since.XXXXXX")
    cp -a "$E2EVAL_OUTPUT/." "$copy"
    rm -rf "$copy/since" "$copy/comparison.md"
    echo >>"$GITHUB_STEP_SUMMARY"
    if annotate "$copy" || [ $? != 2 ]; then
        mkdir -p "$E2EVAL_OUTPUT/since"
        for name in evaluation.json summary.md report.html; do
            if [ -f "$copy/$name" ]; then cp "$copy/$name" "$E2EVAL_OUTPUT/since"; fi
        done
    fi
    rm -rf "$copy"
fi
exit $((ran > 0 ? ran : compared))
