"""Works out an element's ARIA role, label and accessible name, for the plain cases."""

from scoring.strengthening.pages.page import Page, document_of

ROLES = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("ul", "ol"), "list"),
    **{tag: tag for tag in ("article", "button", "dialog", "img", "main", "option", "table")},
    "li": "listitem",
    "nav": "navigation",
    "output": "status",
    "progress": "progressbar",
    "select": "combobox",
    "td": "cell",
    "textarea": "textbox",
    "th": "columnheader",
    "tr": "row",
}
ROLES_OF_INPUTS = {
    **dict.fromkeys(("button", "reset", "submit"), "button"),
    **dict.fromkeys(("email", "tel", "text", "url"), "textbox"),
    "checkbox": "checkbox",
    "number": "spinbutton",
    "radio": "radio",
    "range": "slider",
    "search": "searchbox",
}
NAMED_BY_CONTENT = ("button", "cell", "columnheader", "heading", "link", "menuitem", "option", "row", "tab")
LABELLED = ("input", "output", "select", "textarea")


def role_of(place: str, page: Page) -> str | None:
    tag = page.elements[place].name
    if role := page.get(place, "role"):
        return role
    if tag == "input":
        return ROLES_OF_INPUTS.get(page.get(place, "type") or "text")
    if tag == "a":
        return None if page.get(place, "href") is None else "link"
    return ROLES.get(tag)


def label_of(place: str, page: Page) -> str:
    element = page.elements[place]
    labels = []
    if label_id := page.get(place, "aria-labelledby"):
        labels = page.select(f"[id='{label_id}']", document_of(place))
    elif label := page.get(place, "aria-label"):
        return label
    elif element.name in LABELLED:
        labels = page.select(f"label[for='{page.get(place, 'id')}']", document_of(place))
        labels = labels or [around for around in page.lineage(place) if page.elements[around].name == "label"]
    return (page.content(labels[0]) or "") if labels else ""


def name_of(place: str, page: Page) -> str:
    name = label_of(place, page) or page.get(place, "alt")
    if not name and role_of(place, page) in NAMED_BY_CONTENT:
        name = page.get(place, "~shown") if "\n" in (page.get(place, "~shown") or "") else page.content(place)
    return " ".join((name or page.get(place, "title") or page.get(place, "placeholder") or "").split())


def heading_of(cell: str, page: Page) -> str:
    """Returns the heading of a cell's column. It is empty for any other element."""
    table = page.elements[cell].find_parent("table")
    first_row = table.find("tr") if table and page.elements[cell].name in ("td", "th") else None
    if first_row is None:
        return ""
    headings = first_row.find_all(recursive=False)[int(page.get(cell, "~position") or 0) :]
    return (page.content(str(headings[0]["~place"])) or "") if headings else ""
