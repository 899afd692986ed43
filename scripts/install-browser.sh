#!/bin/sh
# Installs bubblewrap and Debian's Chromium where that is allowed, and otherwise makes do with the user's Chrome.
set -eu

PACKAGES="bubblewrap chromium chromium-driver chromium-headless-shell chromium-l10n"

has() { command -v "$1" >/dev/null 2>&1; }

if has bwrap && has chromium && has chromedriver && has chromium-headless-shell && [ -e /usr/lib/chromium/locales/de.pak ]; then exit 0; fi

if [ "$(id -u)" = 0 ]; then as_root="env"; else as_root="sudo -n"; fi

install() {
    $as_root true 2>/dev/null || return 1
    echo "Installing $*"
    $as_root apt-get update -qq &&
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

can_confine() { bwrap --ro-bind / / --unshare-net true 2>/dev/null; }

if grep -qs '^ID=debian' /etc/os-release; then
    # shellcheck disable=SC2086
    if install $PACKAGES fonts-liberation; then exit 0; fi
elif grep -qs '^ID=ubuntu' /etc/os-release; then
    # Ubuntu's Chromium is a snap, which cannot be confined, so only bubblewrap is installed.
    has bwrap || install bubblewrap || true
    # AppArmor denies namespaces to a program without a profile. Only a runner that is thrown away is given one.
    if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && has bwrap && ! can_confine; then
        echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' |
            $as_root apparmor_parser --replace || true
    fi
    can_confine || echo "bubblewrap does not work here, so step code will run unconfined." >&2
fi

for chrome in chromium chromium-browser google-chrome google-chrome-stable \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    if has "$chrome"; then exit 0; fi
done

echo "No browser found. Install Google Chrome, or on Debian: sudo apt-get install $PACKAGES" >&2
exit 1
