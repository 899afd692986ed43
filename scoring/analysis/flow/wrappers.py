"""Translates the calls of splinter and Playwright into Selenium's terms."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from scoring.analysis.flow.abstract import DRIVER, NOTHING, UNSEEN, Known, join, literal
from scoring.analysis.flow.webdriver import ACTION_KINDS, ASPECTS, Browser, aspect_named_in
from scoring.model.data_flow import HOLE, Source
from scoring.model.reviews import Evidence

SELENIUM_NAMES = {
    "get": "visit goto reload go_back go_forward",
    "click": "check uncheck choose dblclick right_click set_checked tap click_link_by_text click_link_by_partial_text",
    "send_keys": "fill type press press_sequentially fill_form attach_file set_input_files insert_text",
    "set_window_size": "set_viewport_size emulate_media",
    "select_by_value": "select select_by_text select_option",
    "move_to_element": "hover mouse_over mouse_out drag_to scroll_to scroll_into_view_if_needed "
    "blur dispatch_event down focus move select_text up wheel",
    "execute_script": "evaluate evaluate_all evaluate_handle evaluate_script",
    "frame": "get_iframe",
}
SAME_AS = {theirs: ours for ours, names in SELENIUM_NAMES.items() for theirs in names.split()}
DESCRIBES = re.compile(
    r"get_by_(role|text|label|placeholder|alt_text|title|test_id)|(frame_)?locator|filter|nth|and_|or_"
)
FINDS = re.compile(rf"{DESCRIBES.pattern}|find_(link_)?by_\w+|wait_for_selector|query_selector(_all)?")
GIVE_ELEMENTS = {"all", "element_handle", "element_handles"}
# These neither act on a page nor check it, and give the browser or a part of it, if anything.
PREPARES = re.compile(
    r"launch(_persistent_context)?|new_(page|context)|set_default_\w+|wait_for_load_state|add_(init_script|cookies)"
    r"|grant_permissions|bring_to_front|unroute(_all)?"
)
EXPECTS_AN_EVENT = re.compile(r"expect_(download|event|file_chooser|navigation|page|popup|request|response)")
DEVICES = ("keyboard", "mouse", "touchscreen")
# On a page, rather than on an element, these take a selector first.
TAKE_A_SELECTOR = re.compile(
    r"(dbl)?click|(un)?check|set_checked|tap|hover|focus|select_option|set_input_files|dispatch_event|get_attribute"
    r"|is_(visible|hidden|checked|(en|dis)abled|editable)|inner_(text|html)|text_content|input_value"
)
# The first of these words that is in the name of a question or a matcher gives its aspect.
QUESTIONS = {
    "aria_snapshot": "text",
    "text": "text",
    "html": "text",
    "content": "text",
    "bounding_box": "style",
    "screenshot": "style",
    "value": "value",
    "count": "count",
    "empty": "text",
    "visible": "visible",
    "hidden": "visible",
    "abled": "enabled",
    "checked": "selected",
    "class": "class",
    "css": "style",
    "attribute": "attribute",
    "title": "title",
    "url": "url",
}
ASKS = re.compile(
    r"is_\w+|has_class|(all_)?(inner_|text_content)\w*|input_value|aria_snapshot|count|wait_for(_url)?|bounding_box"
    r"|content"
)
PROPERTIES = {"url": "url", "html": "text", "value": "value", "visible": "visible", "checked": "selected"}


def is_browser_method(name: str) -> bool:
    return name in ACTION_KINDS or name in SAME_AS or name in ASPECTS or name.startswith("find_element")


class AnyBrowser(Browser):
    def __init__(self) -> None:
        super().__init__()
        self.mocked: list[str] = []
        """The test answers the addresses that fit these patterns itself."""

    def is_mocked(self, address: str) -> bool:
        """The address may be a pattern too, or start with what is only known at run time."""
        return any(fnmatchcase(address, pattern) for pattern in self.mocked if pattern.strip(f"*/{HOLE}"))

    def attribute(self, owner: Known, name: str) -> Known | None:
        if name in DEVICES and owner.locator == DRIVER.locator:
            return Known(locator=name)
        if name in PROPERTIES and owner.locator is not None:
            return self._read(owner, PROPERTIES[name])
        return super().attribute(owner, name)

    def method(self, owner: Known, name: str, arguments: Sequence[Known], evidence: Evidence) -> Known | None:
        if owner.locator is None and owner is not UNSEEN:
            return super().method(owner, name, arguments, evidence)
        if PREPARES.fullmatch(name):
            return DRIVER
        if name in GIVE_ELEMENTS and owner.is_lazy:
            found = self._find(DRIVER, owner, many=name != "element_handle")
            return found._replace(literals=owner.literals)
        if FINDS.fullmatch(name) and (owner.locator is not None or name != "filter"):  # a database has filters too
            return self._described(owner, name, arguments)
        takes_a_field = name in ("fill", "type", "select", "press") and len(arguments) == 2
        is_of_a_page = owner.locator == DRIVER.locator and bool(arguments) and arguments[0].locator is None
        if (takes_a_field and not owner.locator) or (is_of_a_page and TAKE_A_SELECTOR.fullmatch(name)):
            owner = Known(locator=arguments[0].text)
            arguments = arguments[1:]
        if owner.locator is not None and ASKS.fullmatch(name) and name not in ASPECTS:
            return self.answer(owner, name, arguments)
        if name.startswith("eval_on_selector") and len(arguments) > 1:
            return self._evaluate(Known(locator=arguments[0].text), arguments[1:], evidence)
        if (name.startswith("evaluate") or name == "wait_for_function") and arguments:
            return self._evaluate(owner, arguments, evidence)
        return super().method(owner, SAME_AS.get(name, name), arguments, evidence)

    def _described(self, owner: Known, name: str, arguments: Sequence[Known]) -> Known:
        what = literal(" ".join(argument.locator or argument.text for argument in arguments))
        by_text = join(arguments).literals if re.search("text|role|label|filter", name) else frozenset()
        is_lazy = owner.locator is not None and bool(DESCRIBES.fullmatch(name))  # a repository has `get_by_id` too
        found = self._find(owner, what, many=name == "query_selector_all")
        return found._replace(literals=owner.literals | by_text, is_lazy=is_lazy)

    def _evaluate(self, owner: Known, arguments: Sequence[Known], evidence: Evidence) -> Known:
        """Playwright takes an expression or a function, where Selenium wants a function's body."""
        script, *others = arguments
        fetched = re.fullmatch(r"[^;]*\bfetch\(['\"`]([^'\"`]*)[^;]*", script.text)
        if fetched and self.is_mocked(fetched[1]):
            return self.own_mock(fetched[1])
        text = script.text if script.text == HOLE else f"return {script.text}"
        if owner.locator:  # the function gets that element
            text += " // arguments[0]"
        return self._script(script._replace(text=text), join([Known(locator=owner.locator), *others]), evidence)

    def own_mock(self, address: str) -> Known:
        return self._observed(Source.OWN_MOCK, address)

    def answer(self, subject: Known, question: str, arguments: Sequence[Known]) -> Known:
        """Returns the answer to a question such as `is_text_present("Hi")` or `expect(subject).to_have_text("Hi")`."""
        aspects = {aspect_named_in(question.partition("_by_")[0], QUESTIONS)}
        if "_by_" in question:
            first = arguments[0] if arguments else NOTHING
            subject = Known(locator=first.text)
        if subject.literals:  # what is found by its words has those words
            aspects.add("text")
        seen = [self._read(subject, each) for each in sorted(aspects)]
        return join([*seen, *arguments, Known(literals=subject.literals)])._replace(text=HOLE, locator=None)
