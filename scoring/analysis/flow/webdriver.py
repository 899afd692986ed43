"""Tells which of Selenium's calls act on the page, and which observe it."""

import re
from collections.abc import Mapping, Sequence

from scoring.analysis.flow.abstract import DRIVER, NOTHING, UNSEEN, Known, join
from scoring.analysis.flow.page_scripts import script_acts, script_source, strings_in
from scoring.model.data_flow import HOLE, Action, ActionKind, Read, Source
from scoring.model.reviews import Evidence

ACTIONS = {
    ActionKind.CLICK: "click double_click context_click submit",
    ActionKind.TYPE: "send_keys send_keys_to_element key_down key_up",
    ActionKind.CLEAR: "clear",
    ActionKind.SELECT: "select_by_index select_by_value select_by_visible_text deselect_all",
    ActionKind.POINTER: "click_and_hold drag_and_drop drag_and_drop_by_offset move_by_offset move_to_element "
    "move_to_element_with_offset release scroll_by_amount scroll_to_element",
    ActionKind.OPEN: "get refresh back forward",
    ActionKind.DIALOG: "accept dismiss",
    ActionKind.WINDOW: "set_window_size set_window_rect maximize_window execute_cdp_cmd set_network_conditions",
    ActionKind.SWITCH: "frame parent_frame default_content window new_window",
}
ACTION_KINDS = {name: kind for kind, names in ACTIONS.items() for name in names.split()}
ASPECTS = {
    "text": "text",
    "is_displayed": "visible",
    "is_enabled": "enabled",
    "is_selected": "selected",
    "tag_name": "presence",
    "first_selected_option": "selected",
    "all_selected_options": "selected",
    **dict.fromkeys(("value_of_css_property", "size", "location", "rect", "screenshot_as_png"), "style"),
    "title": "title",
    "current_url": "url",
    "page_source": "text",
    "window_handles": "windows",
}
SAME_ASPECT = {"textContent": "text", "innerText": "text", "innerHTML": "text", "outerHTML": "text"}
SAME_ASPECT |= {"checked": "selected", "disabled": "enabled", "hidden": "visible"}
# The first of these words that is in the name of an expected condition gives its aspect.
CONDITIONS = {
    "_value": "value",
    "attribute": "attribute",
    "text_": "text",
    "visib": "visible",
    "clickable": "visible",
    "select": "selected",
    "title": "title",
    "url": "url",
    "window": "windows",
}
HARMLESS = {"quit", "close", "implicitly_wait", "perform", "pause", "save_screenshot", "screenshot"}
STORAGE_KEY = re.compile(r"setItem\(\s*([^,]+),")
DIALOG = "the dialog"


def aspect_named_in(name: str, aspects_by_word: Mapping[str, str]) -> str:
    """Returns the aspect of the first word that the name contains, or else "presence"."""
    for word, aspect in aspects_by_word.items():
        if word in name:
            return aspect
    return "presence"


class Browser:
    """Keeps the scenario's actions and reads, in order."""

    def __init__(self) -> None:
        self.actions: list[Action] = []
        self.reads: list[Read] = []
        self.pauses = 0
        self.scripts_run = 0
        self._last_script = ""
        """This is the script that was the last action, unless something else may have happened since."""
        self._lists: set[str] = set()

    def note_unseen_call(self) -> None:
        self.pauses += 1
        self._last_script = ""

    def is_one_element(self, locator: str) -> bool:
        """Returns whether each reading at this locator is certain to be of the same element."""
        is_vague = HOLE in locator or " | " in locator
        return not is_vague and not any(locator.startswith(listed) for listed in self._lists)

    def attribute(self, owner: Known, name: str) -> Known | None:
        if name == "alert":
            return self._dialog()
        if name in ("options", "first_selected_option", "all_selected_options") and owner.locator:
            return self._read(owner, ASPECTS.get(name, "count"))._replace(locator=owner.locator)
        if name in ASPECTS and not name.startswith("is_") and (owner.locator is not None or owner is UNSEEN):
            return self._read(owner, ASPECTS[name])
        return None

    def function(self, dotted: str, arguments: Sequence[Known], evidence: Evidence) -> Known:
        """Returns the result of calling something that is imported from Selenium."""
        name = dotted.rpartition(".")[2]
        if name in ("Alert", "alert_is_present"):
            return self._dialog()
        if name in ("Select", "all_of", "any_of", "none_of") or ".Color" in dotted:
            return join(arguments)
        if "expected_conditions" not in dotted:
            return DRIVER
        if name.startswith("frame_to_be"):
            self.actions.append(Action(kind=ActionKind.SWITCH, evidence=evidence))
        target = arguments[0] if arguments else NOTHING
        aspect = aspect_named_in(name, CONDITIONS)
        expected = join(arguments if target.locator is None else arguments[1:])
        return self._read(target, aspect)._replace(
            locator=target.locator, literals=expected.literals, many="all" in name
        )

    def method(self, owner: Known, name: str, arguments: Sequence[Known], evidence: Evidence) -> Known | None:
        """Returns None if it is no method of Selenium's."""
        first = arguments[0] if arguments else NOTHING
        if name.startswith("find_element"):
            return self._find(owner, arguments[-1] if arguments else NOTHING, many="elements" in name)
        if name in ("execute_script", "execute_async_script"):
            return self._script(first, join(arguments[1:]), evidence)
        if name in ("get_attribute", "get_property", "get_dom_attribute"):
            return self._read(owner, SAME_ASPECT.get(first.text, first.text))
        if name in ("get_log", "get_cookie", "get_cookies"):
            return self._observed(Source.CONSOLE if name == "get_log" else Source.STORAGE)
        if owner.locator is None and owner is not UNSEEN:
            return None
        return self._driver_or_element_method(owner, name, arguments, evidence)

    def _driver_or_element_method(
        self, owner: Known, name: str, arguments: Sequence[Known], evidence: Evidence
    ) -> Known | None:
        first = arguments[0] if arguments else NOTHING
        if name == "pause":
            self.pauses += 1
        if name == "execute_cdp_cmd" and first.text.startswith(("Input.", "Runtime.", "Page.")):
            self._act(ActionKind.SCRIPT, owner, arguments, evidence)
            return owner
        if name in ACTION_KINDS:
            self._act(ACTION_KINDS[name], owner, arguments, evidence)
            return owner
        if name in ASPECTS:
            return self._read(owner, ASPECTS[name])
        if name in HARMLESS:
            return owner
        return None

    def _act(self, kind: ActionKind, owner: Known, arguments: Sequence[Known], evidence: Evidence) -> None:
        texts = [argument.text for argument in arguments if argument.locator is None]
        locator = join([owner, *arguments]).locator
        if locator is None:
            locator = HOLE
        self._last_script = ""
        self.actions.append(Action(kind=kind, evidence=evidence, locator=locator, text="".join(texts) or None))

    def _find(self, owner: Known, what: Known, *, many: bool) -> Known:
        locator = " ".join(filter(None, [owner.locator, what.locator or what.text]))
        if many:
            self._lists.add(locator)
        found = self._read(Known(locator=locator), "count" if many else "presence")
        return found._replace(locator=locator, many=many)

    def _script(self, script: Known, arguments: Known, evidence: Evidence) -> Known:
        self.scripts_run += 1
        written_keys = set()
        if ".click(" not in self._last_script:
            written_keys = set(STORAGE_KEY.findall(self._last_script))
        if script_acts(script.text):
            text = " ".join([script.text, *sorted(arguments.literals)])[:2000]
            self._last_script = text
            self.actions.append(
                Action(kind=ActionKind.SCRIPT, evidence=evidence, locator=arguments.locator or "", text=text)
            )
        source = Source.UNKNOWN if script.text == HOLE else script_source(script.text)
        if source is None:
            return NOTHING
        if source is Source.STORAGE and any(key in script.text for key in written_keys):
            source = Source.OWN_STORAGE
        strings = strings_in(script.text)
        locator = " ".join(filter(None, [arguments.locator, *strings]))[:200]
        found = self._observed(source, locator, "script" if source is Source.PAGE else "")
        return found._replace(literals=arguments.literals | frozenset(strings))

    def _read(self, owner: Known, aspect: str) -> Known:
        source = Source.DIALOG if owner.locator == DIALOG else Source.PAGE
        return self._observed(source, HOLE if owner.locator is None else owner.locator, aspect)

    def _dialog(self) -> Known:
        return self._observed(Source.DIALOG, DIALOG, "presence")._replace(locator=DIALOG)

    def _observed(self, source: Source, locator: str = "", aspect: str = "") -> Known:
        read = Read(source, locator, aspect, len(self.actions))
        self.reads.append(read)
        return Known(reads=frozenset({read}), timings=frozenset({(read, self.pauses)}))
