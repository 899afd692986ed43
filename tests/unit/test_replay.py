"""The parts of replay that need no browser."""

import pytest

from sandbox.browser.drawing import must_be_drawn
from sandbox.replay.elements import Elements
from sandbox.replay.messages import Answer, BrowserCommand, Ending, LookAheadError
from sandbox.replay.tree import AnswerTree
from tests.support import write_files

DRAWN = {
    "a.js": ["x.addEventListener('mouseenter', f)", "x.onanimationend = f", "new ResizeObserver(f)", "x.onblur = f"],
    "a.html": ["<input autofocus>", "<video src=a.mp4>", "<style>li:hover b { display: block }</style>"],
    "a.css": ["html { scroll-behavior: smooth }", "a { &:hover { color: red; opacity: 0 } }"],
}
NOT_DRAWN = {
    "a.js": ["x.addEventListener('mousedown', () => setTimeout(f))"],
    "a.html": ['<p style="overflow: scroll">', "<style>p { filter: blur(1px) }</style>"],
    "a.css": ["a:hover { color: red; /* width: 0 */ box-shadow: none }"],
    "notes.md": ["It scrolls."],
}


@pytest.mark.parametrize(
    ("name", "text", "is_drawn"),
    [(name, text, kind is DRAWN) for kind in (DRAWN, NOT_DRAWN) for name, texts in kind.items() for text in texts],
)
def test_a_page_is_drawn_if_it_could_tell(tmp_path, name, text, is_drawn):
    assert must_be_drawn(str(write_files(tmp_path, {name: text}))) is is_drawn


class Guesser:
    """It asks until it hears "yes", and gives up after three tries."""

    def __init__(self):
        self.asked_after = []

    def first_request(self):
        return BrowserCommand("guess", "0")

    def request_after(self, history):
        answers = [answer.text for _, answer in history]
        self.asked_after.append(answers)
        if answers[-1] == "yes" or len(answers) == 3:
            return Ending({"outcome": "pass" if answers[-1] == "yes" else "fail"})
        return BrowserCommand("guess", str(len(answers)))

    def stop(self):
        pass


def test_the_tests_code_runs_only_for_answers_that_are_new():
    test = Guesser()
    tree = AnswerTree(test)

    def outcome(*answers):
        return tree.walk(lambda node: Answer(answers[int(node.request.params)]))["outcome"]

    runs = [("no", "yes"), ("no", "yes"), ("no", "no", "no"), ("no", "no", "no"), ("no", "yes")]
    assert [outcome(*answers) for answers in runs] == ["pass", "pass", "fail", "fail", "pass"]
    assert test.asked_after == [["no"], ["no", "yes"], ["no", "no"], ["no", "no", "no"]]


def test_elements_have_the_same_numbers_in_every_run():
    one, other = Elements(), Elements()
    numbered = one.with_numbers("f.A.d.B.e.7 f.A.d.B.e.3 f.A.d.B.e.7")
    assert numbered == other.with_numbers("f.A.d.C.e.20 f.A.d.C.e.21 f.A.d.C.e.20")
    assert other.with_ids(numbered) == "f.A.d.C.e.20 f.A.d.C.e.21 f.A.d.C.e.20"
    assert (one.has_any_of(("A", "B")), one.has_any_of(("A", "C"))) == (True, False)


def test_an_element_that_only_the_page_knows_is_never_guessed_at():
    elements = Elements()
    elements.note_found([0])
    with pytest.raises(LookAheadError):
        elements.with_ids("e2eval-element-0")
    with pytest.raises(LookAheadError):
        elements.with_numbers("f.A.d.B.e.7")
    elements.give_ids(0, ["f.A.d.B.e.7"])
    assert elements.with_numbers("f.A.d.B.e.7") == "e2eval-element-0"
