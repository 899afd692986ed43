"""Translates the calls of splinter and Playwright into Selenium's terms."""

import re
from collections.abc import Sequence

from scoring.analysis.flow.abstract import NOTHING, UNSEEN, Known, join, literal
from scoring.analysis.flow.webdriver import ACTION_KINDS, ASPECTS, Browser, aspect_named_in
from scoring.model.data_flow import HOLE
from scoring.model.reviews import Evidence

SELENIUM_NAMES = {
    "get": "visit goto reload go_back go_forward",
    "click": "check uncheck choose dblclick right_click set_checked tap click_link_by_text click_link_by_partial_text",
    "send_keys": "fill type press press_sequentially fill_form attach_file set_input_files",
    "select_by_value": "select select_by_text select_option",
    "move_to_element": "hover mouse_over mouse_out drag_to scroll_to scroll_into_view_if_needed",
    "execute_script": "evaluate evaluate_script",
    "frame": "get_iframe",
}
SAME_AS = {theirs: ours for ours, names in SELENIUM_NAMES.items() for theirs in names.split()}
FINDS = re.compile(
    r"find_(link_)?by_\w+|get_by_\w+|(frame_)?locator|filter|nth|wait_for_selector|query_selector(_all)?"
)
# The first of these words that is in the name of a question or a matcher gives its aspect.
QUESTIONS = {
    "aria_snapshot": "text",
    "text": "text",
    "html": "text",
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
ASKS = re.compile(r"is_\w+|has_class|(all_)?(inner_|text_content)\w*|input_value|aria_snapshot|count|wait_for(_url)?")
PROPERTIES = {"url": "url", "html": "text", "value": "value", "visible": "visible", "checked": "selected"}


def is_browser_method(name: str) -> bool:
    return name in ACTION_KINDS or name in SAME_AS or name in ASPECTS or name.startswith("find_element")


class AnyBrowser(Browser):
    def attribute(self, owner: Known, name: str) -> Known | None:
        if name in PROPERTIES and owner.locator is not None:
            return self._read(owner, PROPERTIES[name])
        return super().attribute(owner, name)

    def method(self, owner: Known, name: str, arguments: Sequence[Known], evidence: Evidence) -> Known | None:
        if owner.locator is None and owner is not UNSEEN:
            return super().method(owner, name, arguments, evidence)
        if FINDS.fullmatch(name) and (owner.locator is not None or name != "filter"):  # a database has filters too
            what = literal(" ".join(argument.text for argument in arguments))
            by_text = join(arguments).literals if re.search("text|role|label|filter", name) else frozenset()
            return self._find(owner, what, many=False)._replace(literals=owner.literals | by_text)
        if owner.locator is not None and ASKS.fullmatch(name) and name not in ASPECTS:
            return self.answer(owner, name, arguments)
        if name.startswith("evaluate") and arguments:  # an expression, where Selenium wants a function's body
            arguments = [arguments[0]._replace(text=f"return {arguments[0].text}"), *arguments[1:]]
        if name in ("fill", "type", "select") and len(arguments) == 2 and not owner.locator:  # the field comes first
            owner = Known(locator=arguments[0].text)
            arguments = arguments[1:]
        return super().method(owner, SAME_AS.get(name, name), arguments, evidence)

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
