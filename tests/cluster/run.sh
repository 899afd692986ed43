#!/bin/sh
# Ray tries a public address when it starts, so it gets a network with nothing but loopback.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
HOME=$scratch RAY_TMPDIR=$scratch RAY_USAGE_STATS_ENABLED=0 \
    bwrap --dev-bind / / --unshare-net --unshare-pid --proc /proc --die-with-parent .venv/bin/python -m tests.cluster.check "$@"
