"""What is written into tests without Gherkin, for Playwright in both languages and for Selenium."""

import pytest

from scoring.model.extra_work import Proposal
from scoring.model.values import Place
from scoring.runners import analyser_of
from scoring.strengthening.changes import ChangeKind
from scoring.strengthening.draft import Draft
from scoring.strengthening.group import Group
from scoring.strengthening.proposals import WantedProposal
from tests.strengthening.pages import changed_lines, draft_of, facts_of, python, script

CLICK = "await page.getByRole('button').click();"
PYTHONS_CLICK = 'page.get_by_role("button").click()'
SELENIUMS_CLICK = 'driver.find_element(By.ID, "add").click()'
EXPECT = "+from playwright.sync_api import expect"
STATUS = "<p role='status'>{}</p>"
SUMS = STATUS.format(""), STATUS.format("Sum 12"), STATUS.format("Sum 8")


def pages(html, *values):
    return [html.format(value) for value in values or ("", "12", "8")]


@pytest.mark.parametrize(
    ("html", "assertion"),
    [
        ("<p data-testid='sum' id='a'>{}</p>", "page.getByTestId('sum')).toHaveText('12')"),
        ("<p role='alert' id='a'>{}</p>", "page.getByRole('alert')).toHaveText('12')"),
        ("<label>Sum <input id='a' value='{}'></label>", "page.getByLabel('Sum')).toHaveValue('12')"),
        ("<p id='sum'>{}</p>", "page.locator('#sum')).toHaveText('12')"),
        ("<ul><li>a</li><li>{}</li></ul>", "page.getByRole('listitem')).toHaveText(['a', '12'])"),
        ("<h2>Sum {}</h2><h2>Shop</h2>", "page.getByRole('heading', { name: 'Sum 12' })).toBeVisible()"),
        ("<p id='s'>It's \\{}</p>", "page.locator('#s')).toHaveText(\"It's \\\\12\")"),
    ],
)
def test_an_element_is_found_by_what_a_user_knows_it_by(html, assertion):
    assert changed_lines(script(CLICK), *pages(html)) == [f"+await expect({assertion};"]


def test_a_script_keeps_its_quotes_and_its_lack_of_semicolons():
    test = script('await page.getByRole("button", { name: "Add" }).click()')
    assert changed_lines(test, *SUMS) == ['+await expect(page.getByRole("status")).toHaveText("Sum 12")']


def test_a_page_object_is_used_and_a_private_page_is_asked_for():
    above = (
        "class Cart {{\n  constructor(private page) {{}}\n  {}\n  async add() {{ await this.page.click('#a'); }}\n}}\n"
    )
    with_it = above.format("readonly sumLine = this.page.getByRole('status');")
    assert changed_lines(script("await cart.add();", with_it, "cart"), *SUMS) == [
        "+await expect(cart.sumLine).toHaveText('Sum 12');"
    ]
    assert changed_lines(script("await cart.add();", above.format(""), "cart"), *SUMS)[1:] == [
        "+test('it works', async ({ page, cart }) => {",
        "+await expect(page.getByRole('status')).toHaveText('Sum 12');",
    ]


@pytest.mark.parametrize(
    ("loose", "exact"),
    [
        (
            "await expect.soft(page.getByRole('status')).toContainText('Sum');",
            "await expect.soft(page.getByRole('status'))",
        ),
        ("await expect(line).not.toBeEmpty();", "await expect(line)"),
        ("await expect(line.first()).toHaveText(/Sum/);", "await expect(line.first())"),
        ("expect(await line.textContent()).toContain('Sum');", "await expect(line)"),
    ],
)
def test_a_loose_check_is_tightened_where_it_stands(loose, exact):
    test = script(f"const line = page.locator('p');\n{CLICK}\n{loose}")
    assert changed_lines(test, *SUMS) == [f"-{loose}", f"+{exact}.toHaveText('Sum 12');"]


@pytest.mark.parametrize(
    "check", ["await expect(line).toContainText(name);", "await expect(line).not.toHaveText(name);"]
)
def test_a_check_against_a_variable_stays(check):
    test = script(f"const line = page.locator('p');\nconst name = await page.title();\n{CLICK}\n{check}")
    assert changed_lines(test, *SUMS) == ["+await expect(line).toHaveText('Sum 12');"]


@pytest.mark.parametrize(("address", "count"), [("/", 2), ("about:blank", 1)])
def test_a_step_that_also_opens_the_page_gets_one_assertion_as_all_is_new_to_it(address, count):
    html = "<p id='sum'>{}</p><p id='tax'>{}</p>"
    before = facts_of(html.format("", "")) | {"page > @location": address}
    after, *mutated = (html.format(*values) for values in [(12, 2), (8, 2), (9, 2), (12, 3), (12, 4)])
    assert len(changed_lines(script(CLICK), before, after, *mutated)) == count


@pytest.mark.parametrize(("before", "is_tried"), [("'#ad'", True), ("'#help'", False)])
def test_the_model_may_repair_a_tests_own_body_but_no_helper_that_unread_tests_may_use(before, is_tried):
    above = "async function help(page) {\n  await page.click('#help');\n}\n"
    test = script("await page.click('#ad');\nawait help(page);", above)
    group = Group(test.project.files, [], frozenset(), [analyser_of(test).analysis(test)], has_unread_tests=True)
    draft = Draft(group, [test], None)
    edit = {"file": test.file, "before": before, "after": "'#add'"}
    draft.consider(WantedProposal(ChangeKind.REPAIR, test, None), Proposal(reason="A typo.", replacements=[edit]))
    assert bool(draft.changes) == is_tried


def test_a_try_that_acts_stays():
    test = script(
        f"{CLICK}\ntry {{\n  await expect(page.locator('p')).toBeVisible();\n}} catch {{\n  await page.reload();\n}}"
    )
    assert changed_lines(test, *SUMS[:2]) == []


def test_a_check_of_visibility_stays_since_a_text_may_be_hidden():
    test = script(f"const line = page.locator('p');\n{CLICK}\nawait expect(line).toBeVisible();")
    assert changed_lines(test, *SUMS) == ["+await expect(line).toHaveText('Sum 12');"]


def test_python_gets_its_import_and_selenium_its_own_words():
    loose = 'assert "Sum" in page.locator("p").inner_text()'
    assert changed_lines(python(f"{PYTHONS_CLICK}\n{loose}"), *SUMS) == [
        EXPECT,
        f"-{loose}",
        '+expect(page.locator("p")).to_have_text("Sum 12")',
    ]
    read = 'driver.find_element(By.ID, "sum").text'
    test = python(f"{SELENIUMS_CLICK}\nassert {read}", given="driver")
    assert changed_lines(test, *pages("<p id='sum'>{}</p>")) == [f"-assert {read}", f'+assert {read} == "12"']


@pytest.mark.parametrize(
    ("blind", "seeing"),
    [
        ("expect(line).toHaveText('Sum 12');", "await expect(line).toHaveText('Sum 12');"),
        ("expect(line).toBeTruthy();", "await expect(line).toBeVisible();"),
        ("expect(line.isVisible()).toBeTruthy();", "await expect(line).toBeVisible();"),
        ("await line.isVisible();", "await expect(line).toBeVisible();"),
        ("await expect(line);", "await expect(line).toBeVisible();"),
        ("await expect(line).toBeVisible;", "await expect(line).toBeVisible();"),
        ("await expect(line).toBeVisible().catch(() => {});", "await expect(line).toBeVisible();"),
        ("try {\n  await expect(line).toBeVisible();\n} catch {}", "await expect(line).toBeVisible();"),
        (
            "for (const one of await line.all()) await expect(one).toBeVisible();",
            "await expect(line).not.toHaveCount(0);",
        ),
    ],
)
def test_a_scripts_check_that_cannot_fail_is_mended(blind, seeing):
    lines = changed_lines(script(f"const line = page.locator('p');\n{CLICK}\n{blind}"), *SUMS[:2])
    assert [line for line in lines if line[0] == "+"] == [f"+{seeing}"]


@pytest.mark.parametrize(
    ("blind", "seeing"),
    [
        ('assert page.get_by_text("Sum")', 'expect(page.get_by_text("Sum")).to_be_visible()'),
        ('page.is_visible("p")', 'expect(page.locator("p")).to_be_visible()'),
        (
            'assert [one == "a" for one in page.locator("p").all_inner_texts()]',
            'assert all(one == "a" for one in page.locator("p").all_inner_texts())',
        ),
    ],
)
def test_pythons_check_that_cannot_fail_is_mended(blind, seeing):
    assert changed_lines(python(f"{PYTHONS_CLICK}\n{blind}"), *SUMS[:2])[-2:] == [f"-{blind}", f"+{seeing}"]


@pytest.mark.parametrize(
    ("check", "added"),
    [
        ("await expect(line).toHaveText('Sum 12');", []),
        ("expect(await line.textContent()).toBe('Sum 12');", ["+await expect(line).toHaveText('Sum 12');"]),
    ],
)
def test_a_fixed_wait_becomes_a_condition(check, added):
    test = script(f"const line = page.locator('p');\n{CLICK}\nawait page.waitForTimeout(500);\n{check}")
    assert changed_lines(test, *SUMS[: 2 + len(added)], is_slow=True) == ["-await page.waitForTimeout(500);", *added]


def test_a_wait_stays_where_it_shows_that_nothing_happens():
    test = script(f"{CLICK}\nawait page.waitForTimeout(500);\nawait expect(page.getByRole('alert')).toBeHidden();")
    assert changed_lines(test, "<p>a</p>", "<p>a</p>", is_slow=True) == []


def with_fact(fact, *values):
    return [facts_of("<p>a</p>") | {fact: value} for value in (None, *values)]


DIALOGS = with_fact("dialogs > 1 > @value", "alert: Saved", "alert: Lost")
REQUESTS = with_fact("requests > POST /api/sums > 1 > @value", '{"sum":12}', '{"sum":8}')
TABS = [facts_of("<p>a</p>"), *(facts_of("<p>a</p>") | facts_of(html, "page 1.2") for html in SUMS[1:])]
FRAMES = [
    facts_of("<iframe id='view'></iframe>") | facts_of(html, "page > frame 1") for html in pages("<p id='s'>{}</p>")
]
FOCUS = [f"<input id='name' {mark}>" for mark in ("", "focus='true'", "")]


@pytest.mark.parametrize(
    ("seen", "of_a_script", "of_python"),
    [
        (DIALOGS, "expect(dialog.message()).toBe('Saved');", 'assert dialog.message == "Saved"'),
        (
            REQUESTS,
            "expect(request.postDataJSON()).toEqual({ sum: 12 });",
            'assert request.post_data_json == {"sum": 12}',
        ),
        (
            TABS,
            "expect(popup.getByRole('status')).toHaveText('Sum 12');",
            'popup.get_by_role("status")).to_have_text("Sum 12")',
        ),
        (
            FRAMES,
            "frameLocator('#view').locator('#s')).toHaveText('12');",
            '("#view").locator("#s")).to_have_text("12")',
        ),
        (FOCUS, "expect(page.locator('#name')).toBeFocused();", 'expect(page.locator("#name")).to_be_focused()'),
    ],
)
def test_what_the_top_page_does_not_show_is_asserted_too(seen, of_a_script, of_python):
    assert changed_lines(script(CLICK), *seen)[-1].endswith(of_a_script)
    draft = draft_of(python(PYTHONS_CLICK), *seen)
    assert draft.patched.files["test_a.py"].endswith(f"{of_python}\n")
    compile(draft.patched.files["test_a.py"], "test_a.py", "exec")


def test_selenium_reads_a_dialog_before_it_closes_and_a_frame_from_within():
    test = python(f"{SELENIUMS_CLICK}\ndriver.switch_to.alert.accept()", given="driver")
    assert changed_lines(test, *DIALOGS)[0].startswith('+assert driver.switch_to.alert.text == "Saved"')
    lines = changed_lines(python(SELENIUMS_CLICK, given="driver"), *FRAMES)
    assert (lines[1], lines[-1]) == (
        '+driver.switch_to.frame(driver.find_element(By.ID, "view"))',
        "+driver.switch_to.parent_frame()",
    )


@pytest.mark.parametrize(
    ("html", "right"),
    [
        ("<input id='pet_id' value='{}'>", "7"),
        ("<ul><li>HD-6</li><li>{}</li></ul>", "HD-7"),
        ("<ul><li>6</li><li>{}</li></ul>", "7"),
        ("<p role='status'>{}</p>", "3f2b8c1e-77aa-4d0e-9c55-0d9e8f7a6b5c"),
        ("<table id='t'><tr><th>ID</th></tr><tr><td>6</td></tr><tr><td>{}</td></tr></table>", "7"),
        ("<p role='status'>{}</p>", "Saved at 10:42"),
    ],
)
def test_an_id_or_a_time_is_never_pinned(html, right):
    assert changed_lines(script(CLICK), *pages(html, "", right, "wrong")) == []


def test_a_text_with_an_id_gets_a_pattern():
    seen = pages(STATUS, "", "Order 7 (#7) is due in 3 days", "Order 7 (#7) is due in 9 days")
    assert changed_lines(python(PYTHONS_CLICK), *seen)[-1].endswith(
        r'.to_have_text(re.compile(r"^Order \d+ \(#\d+\) is due in 3 days$"))'
    )
    assert changed_lines(script(CLICK), *pages(STATUS, "", "Order 7", "Order 8")) == []


def test_a_cell_is_not_checked_apart_from_its_row():
    html = "<table id='t'><tr><td>Tea</td><td>{}</td></tr><tr><td>Jam</td><td>open</td></tr></table>"
    test = script(f"{CLICK}\nawait expect(page).toHaveTitle('closed');")
    assert changed_lines(test, *pages(html, "open", "closed", "open"))[0].endswith(
        "(['Tea', 'closed', 'Jam', 'open']);"
    )


def test_a_value_that_another_run_does_not_give_is_not_pinned():
    assert changed_lines(script(CLICK), *SUMS, again=STATUS.format("Sum 13")) == []


def test_nothing_is_added_within_a_loop():
    test = script(f"for (const _ of [1, 2]) {{\n  {CLICK}\n}}")
    code = draft_of(test, *SUMS).patched.files["a.spec.ts"]
    assert "  }\n  await expect(page.getByRole('status')).toHaveText('Sum 12');\n" in code


def test_a_formatter_lays_out_the_new_lines_unless_the_file_is_not_its_own():
    def formatter(_path, text):
        return text.replace(".toHaveText(", "\n    .toHaveText(")

    assert changed_lines(script(CLICK), *SUMS, formatter=formatter)[1:] == ["+.toHaveText('Sum 12');"]
    assert len(changed_lines(script(CLICK), *SUMS, formatter=lambda path, text: formatter(path, text) + "\n")) == 1


@pytest.mark.parametrize("line", [4, 5])
def test_a_new_type_error_refuses_a_change_in_its_file(line):
    draft = draft_of(script(CLICK), *SUMS)
    (change,) = draft.changes
    assert draft.judge_types({Place(file="b.spec.ts", line=line): "TS1"})
    assert not draft.judge_types({Place(file="a.spec.ts", line=line): "TS2"})
    assert change not in draft.changes
