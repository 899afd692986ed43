"""Tells what a script given to `execute_script` reads and does, from the browser APIs that it names."""

import re

from scoring.model.data_flow import Source

SOURCES = {
    Source.STORAGE: r"localStorage|sessionStorage|document\.cookie|indexedDB",
    Source.CLIPBOARD: r"(?i)clipboard",
    Source.SPEECH: r"(?i)speech|utterance|spoken",
    Source.MEDIA: r"\.(paused|volume|muted|currentTime|playbackRate|duration|ended)\b",
    Source.PAGE: r"document\b|arguments\[|getComputedStyle|window\.(inner|scroll|location|page)",
}
ACTS = re.compile(
    r"\.(click|dispatchEvent|submit|focus|blur|play|pause|setItem|removeItem|clear|setAttribute|remove|reload)\("
    r"|scroll(To|By|IntoView)\(|[.\]]\w*\s*[+-]?=[^=>]"
)


def script_source(script: str) -> Source | None:
    """Returns None for a script that returns nothing, or a constant."""
    if not re.search(r"\breturn\b|arguments\[arguments", script):
        return None
    if re.fullmatch(r"\s*return\s+(true|false|\d+|'[^']*')\s*;?\s*", script):
        return None
    if re.search(r"\.getData\(|[tT]ransfer\.types", script):
        if ".setData(" in script:
            return Source.OWN_PAYLOAD
        return Source.EVENT_PAYLOAD if "dispatchEvent" in script else Source.DATA_TRANSFER
    if "addEventListener" in script or "defaultPrevented" in script:
        return Source.EVENT_PAYLOAD
    for source, pattern in SOURCES.items():
        if re.search(pattern, script):
            return source
    return Source.SCRIPT


def script_acts(script: str) -> bool:
    return bool(ACTS.search(script)) or "return" not in script


def strings_in(script: str) -> list[str]:
    return [text for _, text in re.findall(r"""(['"`])(.*?)\1""", script)]
