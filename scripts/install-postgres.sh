#!/bin/sh
# Installs PostgreSQL's programs for the tests, from Debian's or Ubuntu's packages, where that is allowed.
set -eu

for initdb in initdb /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb; do
    if command -v "$initdb" >/dev/null 2>&1; then exit 0; fi
done

if [ "$(id -u)" = 0 ]; then as_root="env"; else as_root="sudo -n"; fi

install() { $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null; }

if command -v apt-get >/dev/null 2>&1 && $as_root true 2>/dev/null; then
    echo "Installing postgresql"
    $as_root apt-get update -qq
    install postgresql-common
    # The tests start servers of their own, so the package need not leave one running.
    $as_root mkdir -p /etc/postgresql-common/createcluster.d
    no_server=/etc/postgresql-common/createcluster.d/e2eval.conf
    trap '$as_root rm -f "$no_server"' EXIT
    echo "create_main_cluster = false" | $as_root tee "$no_server" >/dev/null
    install postgresql
    exit 0
fi

echo "The tests need PostgreSQL's initdb on PATH. On Debian: sudo apt-get install postgresql" >&2
exit 1
