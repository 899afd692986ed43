#!/bin/sh
# Chrome heeds only the last --disable-features, and both Playwright and e2eval give one. This joins them.
features=
for argument do
    case $argument in --disable-features=*) features="$features,${argument#*=}" ;; esac
done
exec "$E2EVAL_CHROME" "$@" "--disable-features=${features#,}"
