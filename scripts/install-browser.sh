#!/bin/sh
# Installs Debian's Chromium where that is allowed, and otherwise makes do with the user's Chrome.
set -eu

PACKAGES="bubblewrap chromium chromium-driver chromium-headless-shell chromium-l10n"

has() { command -v "$1" >/dev/null 2>&1; }

if has bwrap && has chromium && has chromedriver && has chromium-headless-shell && [ -e /usr/lib/chromium/locales/de.pak ]; then exit 0; fi

if grep -qs '^ID=debian' /etc/os-release; then
    if [ "$(id -u)" = 0 ]; then as_root=env; else as_root="sudo -n"; fi
    if $as_root true 2>/dev/null; then
        echo "Installing $PACKAGES"
        # shellcheck disable=SC2086
        $as_root apt-get update -qq &&
            $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $PACKAGES fonts-liberation >/dev/null &&
            exit 0
    fi
fi

for chrome in chromium chromium-browser google-chrome google-chrome-stable \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    if has "$chrome"; then exit 0; fi
done

echo "No browser found. Install Google Chrome, or on Debian: sudo apt-get install $PACKAGES" >&2
exit 1
