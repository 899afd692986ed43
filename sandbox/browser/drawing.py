"""Says from an application's text whether it could tell that its page is never drawn.

Drawing is half of what Chrome does for a small page. Layout, clicks and keys work without it, but some events, the
observers and hover all wait for the next frame.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

TEXT_FILES = (".css", ".htm", ".html", ".js", ".mjs", ".svg", ".xhtml")
STYLES = re.compile(r"<style\b.*?</style>|\bstyle=\"[^\"]*\"", re.DOTALL | re.IGNORECASE)
IN_CODE = re.compile(
    r"""mouse(?!down|up|event)|pointer(?:over|out|enter|leave|move)|hover|scroll|resize|blur|focusout|autofocus
    |(?:animation|transition)(?:cancel|end|iteration|run|start)|\.animate\(|getAnimations|AnimationFrame|ViewTransition
    |(?:Intersection|Performance)Observer|matchMedia|visibility(?:change|State)|document\.hidden|activeElement
    |selectionchange|onselect|Listener\(.select|<dialog|showModal|fullscreen|geolocation|wakeLock|lazy
    |<(?:animate|audio|embed|frame|iframe|marquee|object|set|video)|\bAudio|createElement\(.(?:audio|iframe|video)""",
    re.IGNORECASE | re.VERBOSE,
)
# chromedriver needs frames for these, and a page that is first drawn in mid-test loses its hover for a moment.
IN_STEP_CODE = re.compile(r"ActionChains\(|ComputedStyle|screenshot|value_of_css_property")
IN_STYLES = re.compile(r"content-visibility|scroll-(?:behavior|snap|timeline)|animation-timeline", re.IGNORECASE)
HOVER_RULE = re.compile(r":hover\b[^{}]*\{([^}]*)", re.IGNORECASE)
# What such a rule makes of these neither hides an element nor moves its middle by more than a few pixels.
PAINT = re.compile(
    r"\s*(?:background[\w-]*|[\w-]*(?:color|shadow|radius)|cursor|filter|outline[\w-]*|text-decoration|transition)\s*:"
    r"|\s*opacity\s*:\s*0?\.\d*[1-9]|\s*transform\s*:\s*(?:scale\(1(?:\.[0-5]\d*)?\)\s*|translateY\(-?\d(?:px)?\)\s*)+$|\s*$"
)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


@cache
def must_be_drawn(application: str) -> bool:
    for file in Path(application).rglob("*"):
        if file.suffix.lower() in TEXT_FILES and file.is_file():
            text = file.read_text(encoding="utf-8", errors="replace")
            is_code = file.suffix.lower() != ".css"
            if "\0" in text or _styles_need_frames(text) or (is_code and code_needs_frames(STYLES.sub("", text))):
                return True
    return False


def steps_need_frames(files: Iterable[str]) -> bool:
    return any(map(IN_STEP_CODE.search, files))


def code_needs_frames(code: str) -> bool:
    return IN_CODE.search(code) is not None


def _styles_need_frames(text: str) -> bool:
    rules = HOVER_RULE.findall(COMMENT.sub("", text))
    declarations = [declaration for rule in rules for declaration in rule.split(";")]
    return IN_STYLES.search(text) is not None or not all(map(PAINT.match, declarations))
