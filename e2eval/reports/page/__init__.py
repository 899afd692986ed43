"""Renders HTML pages that hold their own style, script and images. Every value is escaped."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from e2eval.reports import answers, change, patches, wording
from e2eval.reports.page import application, trust, views
from scoring.model.reviews import Artifact
from scoring.report.fixes import first_fixes
from scoring.scores import formulas

HERE = Path(__file__).parent


def _joined(*names: str) -> str:
    return "".join((HERE / name).read_text(encoding="utf-8") for name in names)


SCRIPT = _joined("theme.js", "routing.js", "filtering.js", "dashboard.js")
# Whatever got past the escaping could still run nothing and load nothing.
POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; connect-src 'self'; form-action 'self'; "
    f"base-uri 'none'; script-src 'sha256-{b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()}'"
)


def _prose(text: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(part) if is_code else part for part, is_code in wording.spans(text)
    )


def _embedded(artifact: Artifact, folder: Path) -> str | None:
    file = folder / "artifacts" / Path(artifact.path).name
    if not file.is_file():
        return None
    return f"data:image/jpeg;base64,{b64encode(file.read_bytes()).decode()}"


TEMPLATES = Environment(
    loader=PackageLoader(__name__), undefined=StrictUndefined, autoescape=True, trim_blocks=True, lstrip_blocks=True
)
TEMPLATES.filters |= {
    "prose": _prose,
    "reason": patches.reason,
    "embedded": _embedded,
    "segment": lambda text: quote(text, safe=":"),
}
TEMPLATES.globals |= {
    "say": wording,
    "answers": answers,
    "change": change,
    "patches": patches,
    "application": application,
    "trust": trust,
    "views": views,
    "formulas": formulas,
    "first_fixes": first_fixes,
    "policy": POLICY,
    "script": Markup(SCRIPT),
    "style": Markup(_joined("style.css", "answers.css", "dashboard.css")),
}


def render_page(name: str, **values: object) -> str:
    return "".join(page_in_pieces(name, **values))


def page_in_pieces(name: str, **values: object) -> Iterator[str]:
    return TEMPLATES.get_template(f"{name}.html.jinja").generate(values)
