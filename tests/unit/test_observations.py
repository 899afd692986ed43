"""Telling a mutant's effect from what differs between any two runs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.model.data_flow import Check, DataFlow, Read, Source, StepFlow
from scoring.model.observations import Observation
from scoring.model.pairs import MutantRun
from scoring.model.reference import Reference
from scoring.model.reviews import Evidence, Field
from scoring.model.runs import Run, Step
from scoring.scores.dynamic.checked_text import CheckedText
from scoring.scores.matrix import Row

TOTAL, CLOCK = "page > p#total > @text", "page > p#clock > @text"


def run(*changes):
    types = ["given", "when", "then"]
    steps = [Step(type=kind, text=kind, line=line) for line, kind in enumerate(types, 1)]
    return [Observation(step=step, changes=own) for step, own in zip(steps, changes, strict=False)]


def differences(first, second, mutated):
    return [(d.step.type, d.fact, d.original, d.mutated) for d in Reference(first, second).differences(mutated)]


def test_a_difference_belongs_to_the_step_where_it_first_shows():
    usual = run({TOTAL: "0"}, {TOTAL: "43"}, {})
    assert differences(usual, usual, run({TOTAL: "0"}, {TOTAL: "48"}, {})) == [("when", TOTAL, "43", "48")]
    assert differences(usual, usual, run({TOTAL: "0"}, {TOTAL: None}, {})) == [("when", TOTAL, "43", None)]


def test_what_an_action_does_otherwise_is_its_own_although_the_page_differed_before():
    usual = run({TOTAL: "0", CLOCK: "a"}, {TOTAL: "43"}, {})
    assert differences(usual, usual, run({TOTAL: "1", CLOCK: "a"}, {TOTAL: "44"}, {})) == [("when", TOTAL, "43", "44")]
    assert differences(usual, usual, run({TOTAL: "0", CLOCK: "b"}, {TOTAL: "43"}, {})) == [("given", CLOCK, "a", "b")]


def test_what_differs_only_after_the_clean_up_is_no_difference():
    def cleaned_up(total):
        clean_up = Observation(step=Step(type="given", text="delete", line=4), changes={TOTAL: total})
        return [*run({TOTAL: "0"}, {TOTAL: "43"}, {}), clean_up]

    assert differences(cleaned_up("0"), cleaned_up("0"), cleaned_up("43")) == []


def test_a_difference_says_after_which_steps_it_held():
    def lines(mutated):
        usual = run({TOTAL: "0"}, {TOTAL: "43"}, {TOTAL: "7"})
        return [found.lines for found in Reference(usual).differences(mutated)]

    assert lines(run({TOTAL: "0"}, {TOTAL: "48"}, {TOTAL: "7"})) == [(2,)]
    assert lines(run({TOTAL: "0"}, {TOTAL: "48"}, {})) == [(2,), (3,)]


def of_actions(usual, mutated):
    return [found.fact for found in Reference(usual, usual).differences(mutated) if found.follows_an_action]


def test_what_neither_page_displays_is_no_result_unless_it_is_sent():
    menu = "page > html > div#menu"

    def page(*, is_hidden, text, value="a"):
        facts = {"@~undisplayed": "true" if is_hidden else None, "p > @text": text, "input > @value": value}
        return run({}, {f"{menu} > {name}": held for name, held in facts.items()}, {})

    usual = page(is_hidden=True, text="Tea")
    assert of_actions(usual, page(is_hidden=True, text="Te")) == []
    assert differences(usual, usual, page(is_hidden=True, text="Te")) == [("when", f"{menu} > p > @text", "Tea", "Te")]
    assert of_actions(usual, page(is_hidden=False, text="Te")) == [f"{menu} > p > @text"]
    assert of_actions(usual, page(is_hidden=True, text="Tea", value="b")) == [f"{menu} > input > @value"]


def card_in(place, ids=()):
    named = {f"page > html > div#{name} > @id": name for name in ids}
    return run(named, {f"page > html > {place} > @text": "Tea"}, {})


def test_a_value_is_not_lost_where_only_its_layout_or_its_generated_id_differs():
    assert of_actions(card_in("main > div 2 > p"), card_in("div > p")) == []
    assert of_actions(card_in("div#r1", ["r1"]), card_in("div#r2", ["r2"])) == []
    first, second, third = "id-nwh6pp9los", "id-qwertzuiop", "id-2wiquva76z"
    assert of_actions(card_in(f"div#{second}", [first, second]), card_in(f"div#{third}", [second, third])) == []


@pytest.mark.parametrize(("name", "count"), [("p > @class", 0), ("style > @text", 0), ("p > @text", 1)])
def test_a_class_that_differs_only_by_a_random_number_is_no_difference(name, count):
    usual, mutated = (run({}, {f"page > html > {name}": f"stars-{digit * 16}"}, {}) for digit in "12")
    assert len(of_actions(usual, mutated)) == count


@pytest.mark.parametrize(("style", "count"), [("opacity: 0; transition-delay: 0s;", 0), ("display: none;", 1)])
def test_a_style_that_is_being_animated_is_no_difference(style, count):
    usual, mutated = (run({}, {"page > html > div > @style": value}, {}) for value in ("opacity: 1;", style))
    assert len(of_actions(usual, mutated)) == count


def test_a_value_in_another_named_place_or_kind_of_element_is_a_difference():
    lists = ["open", "done"]
    assert len(of_actions(card_in("div#open > p", lists), card_in("div#done > p", lists))) == 2
    assert len(of_actions(card_in("p"), card_in("del"))) == 2


def test_the_same_row_added_to_a_longer_list_is_no_other_action():
    def listing(count):
        rows = {f"page > ul > li {n} > @text": "Old" for n in range(2, count + 2)}
        added = {f"page > ul > li {count + 2} > @text": "New", "page > ul > @children": "li, " * (count + 1)}
        return run(rows | {"page > ul > @children": "li, " * count}, added, {})

    assert of_actions(listing(1), listing(2)) == []


def test_a_request_in_flight_is_no_difference_and_hides_none():
    def answered(total, *, is_late):
        given, when, then = run({TOTAL: "0"}, {} if is_late else {TOTAL: total}, {TOTAL: total})
        return [given, when.model_copy(update={"is_settled": not is_late}), then]

    early, late = answered("43", is_late=False), answered("43", is_late=True)
    assert differences(early, early, late) == differences(late, late, early) == []
    assert differences(early, late, answered("48", is_late=True)) == [("then", TOTAL, "43", "48")]


@pytest.mark.parametrize(("meanwhile", "looked"), [("43", False), ("0", True)])
def test_a_check_may_have_seen_the_right_text_before_an_answer_took_it_away(meanwhile, looked):
    total = "page > html > body > p#total > @text"
    given, when, then = run({total: meanwhile}, {}, {total: "48"})
    mutated = [given, when.changed(is_settled=False), then]
    *_, last = Reference(run({total: "0"}, {total: "43"}, {})).differences(mutated)
    check = StepFlow(type="then", text='the total is "43"', evidence=Evidence(field=Field.GHERKIN, line_start=3))
    assert (last.mutated, CheckedText(DataFlow(steps=[check])).holds(last)) == ("48", looked)


@pytest.mark.parametrize(
    ("read", "looked"),
    [
        (Read(Source.PAGE, "#cart", "text"), True),
        (Read(Source.PAGE, "#cart .heading", "text"), False),
        (Read(Source.UNKNOWN), False),
    ],
)
def test_a_statement_checks_only_the_text_that_it_reads_on_the_page(read, looked):
    total = "page > html > body > div#cart > p > @text"
    *_, last = Reference(run({total: "0"}, {total: "43"}, {})).differences(run({total: "0"}, {total: "48"}, {}))
    evidence = Evidence(field=Field.STEP_CODE, line_start=3)
    text = "assert stored('43')" if read.source is Source.UNKNOWN else "assert shown == expected"
    check = Check(kind="assertion", expression=text, evidence=evidence, reads=[read])
    flow = DataFlow(steps=[StepFlow(type="then", text=text, evidence=evidence, checks=[check])], has_gherkin=False)
    assert CheckedText(flow).holds(last) == looked


@pytest.mark.parametrize(("locator", "standing"), [("#count", "own_survivor"), ("#title", "other_survivor")])
def test_a_wrong_text_that_a_check_reads_is_its_own_although_no_action_changed_it(locator, standing):
    count = "page > html > body > p#count > @text"
    found = Reference(run({count: "10 teas"}, {}, {})).differences(run({count: "10 tea"}, {}, {}))
    evidence = Evidence(field=Field.STEP_CODE, line_start=3)
    check = Check(kind="assertion", expression="", evidence=evidence, reads=[Read(Source.PAGE, locator, "text")])
    flow = DataFlow(steps=[StepFlow(type="then", text="it is counted", evidence=evidence, checks=[check])])
    pair = MutantRun(run=Run(engine="fast", outcome="pass", seconds=0), mutant_ran=True, differences=found)
    assert Row("", {"one": pair}, CheckedText(flow)).standing(pair) == standing


@pytest.mark.parametrize("differs", ["value", "text"])
@pytest.mark.parametrize("aspect", ["value", "text"])
def test_a_field_and_a_text_with_the_same_words_are_not_checked_alike(aspect, differs):
    field = f"page > html > body > form > input > @{differs}"
    *_, last = Reference(run({field: ""}, {field: "Tea"}, {})).differences(run({field: ""}, {field: "Te"}, {}))
    evidence = Evidence(field=Field.STEP_CODE, line_start=3)
    check = Check(kind="assertion", expression="", evidence=evidence, reads=[Read(Source.PAGE, "listitem", aspect)])
    step = StepFlow(type="then", text='expect(item).to_have("Tea")', evidence=evidence, checks=[check])
    assert CheckedText(DataFlow(steps=[step], has_gherkin=False)).holds(last) == (aspect == differs)


@pytest.mark.parametrize("first_is_early", [True, False])
def test_what_came_a_step_later_in_one_control_is_compared_at_the_end(first_is_early):
    early, late = run({TOTAL: "0"}, {TOTAL: "43"}, {}), run({TOTAL: "0"}, {}, {TOTAL: "43"})
    reference = Reference(early, late) if first_is_early else Reference(late, early)
    assert reference.differences(early) == reference.differences(late) == ()
    [never] = reference.differences(run({TOTAL: "0"}, {}, {}))
    assert (never.step.type, never.original, never.mutated, never.follows_an_action) == ("then", "43", "0", True)


def test_opening_the_page_is_set_up_if_an_action_follows():
    def visit(heading):
        blank, opened, acted = run({}, {CLOCK: heading}, {TOTAL: "3"})
        return [blank, opened, acted.model_copy(update={"before_action": {}})]

    assert of_actions(visit("Shop"), visit("")) == []
    assert of_actions(visit("Shop")[:2], visit("")[:2]) == [CLOCK]


def test_a_title_and_a_form_that_is_emptied_in_passing_are_no_result():
    field, title = "page > html > body > input#name > @value", "page > html > head > title > @text"
    usual = run({field: "Tea"}, {field: "", TOTAL: "3", title: "Cart"})
    assert of_actions(usual, run({field: "Tea"}, {TOTAL: "3", title: ""})) == []
    assert of_actions(run({field: "Tea"}, {field: ""}), run({field: "Tea"}, {})) == [field]


def test_what_differs_between_unmutated_runs_is_left_out_at_every_step():
    first, second = (run({CLOCK: "1"}, {CLOCK: time, TOTAL: "3"}) for time in "23")
    assert differences(first, second, run({CLOCK: "8"}, {CLOCK: "9", TOTAL: "4"})) == [("when", TOTAL, "3", "4")]


def test_generated_ids_are_noise_but_their_steady_neighbours_are_not():
    def with_row(name, total):
        return run({}, {f"page > li#{name} > @text": "Tea", TOTAL: total})

    assert differences(with_row("a", "3"), with_row("b", "3"), with_row("c", "4")) == [("when", TOTAL, "3", "4")]


def test_a_run_that_stopped_early_still_teaches_noise():
    first, cut_short, again = run({CLOCK: "1"}, {TOTAL: "3"}), run({CLOCK: "2"}), run({CLOCK: "1"}, {TOTAL: "4"})
    assert Reference(first, cut_short, again).differences(run({CLOCK: "7"}, {TOTAL: "8"})) == ()


def test_no_named_difference_is_lost_among_many():
    usual = run({f"page > li {n} > @text": f"Row {n}" for n in range(50)} | {TOTAL: "3"})
    assert ("given", TOTAL, "3", None) in differences(usual, usual, run({}))


@given(st.lists(st.dictionaries(st.sampled_from([TOTAL, CLOCK]), st.none() | st.text("ab")), max_size=3), st.data())
def test_neither_unmutated_run_differs_from_the_reference(changes, data):
    first, second = run(*changes), run(*data.draw(st.permutations(changes)))
    assert differences(first, second, first) == differences(first, second, second) == []
