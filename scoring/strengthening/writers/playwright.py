"""Writes a query and its answer as one of Playwright's web-first assertions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scoring.strengthening.changes import Splice
from scoring.strengthening.pages.locators import By, Locator, Part
from scoring.strengthening.pages.numbers import BLANK
from scoring.strengthening.pages.queries import Answer, Aspect, Query, stored_data
from scoring.strengthening.reading.scope import Scope
from scoring.strengthening.writers.syntax import ScriptSyntax, Syntax, code_for

# These are the matchers for False and for True.
STATES = {
    Aspect.VISIBLE: ("to_be_hidden", "to_be_visible"),
    Aspect.ENABLED: ("to_be_disabled", "to_be_enabled"),
    Aspect.SELECTED: ("not_to_be_checked", "to_be_checked"),
    Aspect.FOCUSED: ("not_to_be_focused", "to_be_focused"),
}


@dataclass(frozen=True)
class PlaywrightWriter:
    syntax: Syntax
    page: str
    scope: Scope | None = None
    names: Mapping[Answer, str] = field(default_factory=dict)
    """This holds the code that stands for a value, such as a step's parameter."""
    tabs: Mapping[Locator, str] = field(default_factory=dict)
    """This holds the variable for each tab that the change itself waits for."""
    request_for_the_page: Splice | None = None

    @property
    def imports(self) -> list[Splice]:
        return self.syntax.imports

    def use_the_page(self) -> str:
        """Returns the code for the page, and has the test ask for that fixture if it does not."""
        if self.request_for_the_page:
            self.imports.append(self.request_for_the_page)
        return self.page

    def assertion(self, query: Query, answer: Answer, element: str | None = None) -> list[str] | None:
        """`element` is the code for the query's locator, if there is some already. Returns None if no matcher fits."""
        if query.aspect is Aspect.STORED:
            return self._of_storage(query, answer)
        subject = self.use_the_page() if query.aspect is Aspect.URL else element or self.locator(query.locator)
        if subject is None or self.matcher(query, answer) is None:
            return None
        return self.completed(f"{self.syntax.awaiting}{self.syntax.expect()}({subject}).", query, answer)

    def completed(self, beginning: str, query: Query, answer: Answer) -> list[str]:
        """Returns the statement that begins so, and goes on with the query's matcher."""
        code = f"{beginning}{self.matcher(query, answer)}{self.syntax.ending}"
        return self.syntax.with_a_list(code, [*map(self._expected, answer)] if isinstance(answer, tuple) else [])

    def matcher(self, query: Query, answer: Answer) -> str | None:
        syntax = self.syntax
        if query.aspect is Aspect.COUNT or answer == ():
            return syntax.call("to_have_count", self._expected(answer or 0))
        if query.has_blanks:
            return syntax.call("to_have_text", syntax.pattern(str(answer), "^", "$").replace(BLANK, r"\d+"))
        if query.aspect is Aspect.TEXT:
            return syntax.call("to_have_text", self._expected(answer)) if answer else syntax.call("to_be_empty")
        if query.many or query.aspect.is_an_event or query.detail == "style":
            return None
        match query.aspect:
            case Aspect.VALUE:
                return syntax.call("to_have_value", self._expected(answer))
            case Aspect.ATTRIBUTE:
                return syntax.call("to_have_attribute", syntax.literal(query.detail), self._expected(answer))
            case Aspect.CLASS:
                matcher = "to_have_class" if answer else "not_to_have_class"
                return syntax.call(matcher, syntax.pattern(query.detail, r"(^|\s)", r"(\s|$)"))
            case Aspect.URL:
                return syntax.call("to_have_url", syntax.pattern(str(answer), "", "$"))
        return syntax.call(STATES[query.aspect][bool(answer)])

    def locator(self, locator: Locator) -> str | None:
        """It starts from the longest beginning that a variable or a page object holds."""
        named = {**self.tabs, **(self.scope.named_locators if self.scope else {})}
        length = max((n for n in range(len(locator.parts) + 1) if Locator(locator.parts[:n]) in named), default=0)
        rest = locator.parts[length:]
        if any(part.by is By.TAB for part in rest):
            return None
        start = named[Locator(locator.parts[:length])] if length else self.use_the_page()
        return ".".join([start, *map(self._part, rest)])

    def _part(self, part: Part) -> str:
        if part.written:
            return part.written
        options: dict[str, object] = {"name": part.text} if part.by is By.ROLE and part.text else {}
        if part.is_exact:
            options["exact"] = True
        return self.syntax.call(part.by, self.syntax.literal(part.value or part.text), **options)

    def _of_storage(self, query: Query, answer: Answer) -> list[str] | None:
        if query.many or stored_data(str(answer)) is not None:
            return None
        syntax = self.syntax
        if isinstance(syntax, ScriptSyntax):
            read = f"{self.use_the_page()}.evaluate(() => {query.detail}.getItem({syntax.literal(query.selector)}))"
            matcher = "toBeNull()" if answer is False else f"toBe({self._expected(answer)})"
            return [f"await {syntax.expect()}.poll(() => {read}).{matcher}{syntax.ending}"]
        read = f"{self.use_the_page()}.evaluate({syntax.literal(f'{query.detail}.getItem({query.selector!r})')})"
        comparison = "is None" if answer is False else f"== {self._expected(answer)}"
        return [f"assert {syntax.awaiting}{read} {comparison}"]

    def _expected(self, answer: Answer) -> str:
        return code_for(answer, self.names, self.syntax.literal)
