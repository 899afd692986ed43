"""Says why a value that the page shows may be the application's fault, and so must not be pinned."""

import re

from scoring.strengthening.inspected import InspectedTest
from scoring.strengthening.pages.queries import Aspect, Query, texts_in
from scoring.strengthening.phrasing import subject_of

LOOKS_BROKEN = re.compile(
    r"\b(NaN|undefined|Infinity|Invalid Date)\b|\[object |^null$"
    r"|(?i:(could not|couldn't|failed to|unable to) (be )?(load|fetch)\w*|went wrong|(server|network) error)"
)


def doubt_about(test: InspectedTest, query: Query, moment: int) -> str | None:
    page = test.pages[moment]
    answer = query.ask(page)
    if query.aspect in (Aspect.VISIBLE, Aspect.COUNT, Aspect.CLASS):
        # To assert anything else of an element with a doubtful text would hide the fault.
        text = query._replace(aspect=Aspect.TEXT, detail="")
        if any(texts_in(text.ask(page))) and (doubt := doubt_about(test, text, moment)):
            return doubt
    outcomes = test.said_at(moment)
    found = f"The {subject_of(query)} is {answer!r}"
    if sentence := test.promises.contradiction(query, answer, outcomes, midway=not outcomes):
        return f"{found}, which may contradict this: {sentence}"
    shown = (*texts_in(answer), *(part.text for part in query.locator.parts if not part.written))
    broken = (match[0] for text in shown for match in LOOKS_BROKEN.finditer(text))
    if not all(map(test.promises.mention, broken)):
        return f"{found}, which looks like a fault of the application."
    return None
