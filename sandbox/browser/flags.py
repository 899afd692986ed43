"""Builds the arguments with which Chrome is started."""

import os

from ..protocol import Chrome

QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)
# A page that we deliver comes from no address, so Chrome would take it for a public one and keep it from the loopback.
LOCAL_NETWORK_CHECKS = (
    "LocalNetworkAccessChecks",
    "LocalNetworkAccessChecksWebRTC",
    "LocalNetworkAccessChecksWebSockets",
    "LocalNetworkAccessChecksWebTransport",
)
# Chrome would load pages for its own address bar and toolbar, which takes over half of its start.
OWN_PAGES = (
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
)
LOOPBACK = {"localhost": "localhost", "*.localhost": "localhost", "127.0.0.1": "127.0.0.1", "::1": "[::1]"}


def arguments(chrome: Chrome, theirs: list[str]) -> list[str]:
    """The later of two arguments wins: a test may choose its window, but not leave the loopback."""
    width = chrome["width"]
    height = chrome["height"]
    locale = chrome["locale"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = [
        *QUIET,
        f"--window-size={width},{height}",
        f"--screen-info={{{width}x{height}}}",
        f"--lang={locale}",
        f"--accept-lang={locale},{locale.partition('-')[0]}",
        *(argument for argument in theirs if not argument.lstrip("-").startswith("headless")),
        _disabled_features(theirs),
    ]
    if chrome["headless"]:
        flags.append("--headless=new")
    if is_root or chrome["confined"]:
        flags.append("--no-sandbox")  # Chrome cannot set up its own sandbox inside ours
    return flags + _network_arguments(chrome)


def _disabled_features(theirs: list[str]) -> str:
    """Chrome heeds only the last such argument, so ours repeats the features of theirs."""
    features = [*LOCAL_NETWORK_CHECKS, *OWN_PAGES]
    for argument in theirs:
        name, _, value = argument.lstrip("-").partition("=")
        if name == "disable-features":
            features.append(value)
    return f"--disable-features={','.join(features)}"


def _network_arguments(chrome: Chrome) -> list[str]:
    """The first rule that fits a host decides. EXCLUDE would beat them all, so the loopback is mapped to itself."""
    rules = [f"MAP {host}:{asked} {to}:{real}" for asked, real in chrome["forwarded"] for host, to in LOOPBACK.items()]
    if chrome["offline"]:
        rules += [*(f"MAP {host} {to}" for host, to in LOOPBACK.items()), "MAP * ~NOTFOUND"]
    flags = []
    if rules:
        flags.append(f"--host-resolver-rules={', '.join(rules)}")
    if chrome["offline"]:
        flags.append("--no-proxy-server")
    return flags
