"""Finding and reviewing the scenarios of playwright-bdd."""

import pytest

from e2eval.errors import InputError
from e2eval.runners.choice import find_tests
from e2eval.settings import Settings
from scoring.judging.rules.results import result_findings
from scoring.runners.playwright import ANALYSER
from tests.support import write_files

OPTIONS = "{ features: 'features/**/*.feature', steps: 'features/steps/*.ts' }"
CART = """\
    @shop
    Feature: Cart
      The cart adds up its items.

      @smoke
      Scenario: One item
        When I add "Tea"
        Then the total is 5

      Scenario: Many items
        When I add "<item>"
        Then the total is <total>

        Examples:
          | item | total |
          | Tea  | 5     |
          | Jam  | 7     |
"""
STEPS = """
    const { Given, When, Then, Before, After } = createBdd(test);
    When('I add {string}', async ({ page }, item: string) => { await page.getByText(item).click(); });
    Then('the total is {int}', async ({ page }, sum) => { await expect(page.locator('#sum')).toHaveText(`${sum}`); });
"""
SUM = "page.locator('#sum')"
COMPARES = f"async ({{ page }}, sum) => {{ await expect({SUM}).toHaveText(sum); }}"
FIXTURES = "const test = base.extend({ notes: async ({}, use) => use({}) });"
THEN_CODE = {
    f"Then('it costs {{int}}', {COMPARES});": set(),
    f"Given(/COSTS (?<sum>\\d+)$/i, {COMPARES});": set(),
    f"const check = {COMPARES};\nbdd.Then(['it is {{int}}', 'it cost(s) {{int}}'], check);": set(),
    f"const {{ Then: And }} = createBdd();\nAnd('it costs {{int}}', {COMPARES});": set(),
    f"Then('it costs 5', {{ tags: '@other' }}, () => {{}});\nThen('it costs {{int}}', {COMPARES});": set(),
    f"defineParameterType({{ name: 'sum', regexp: /\\d+/ }});\nThen('it costs {{sum}}', {COMPARES});": set(),
    f"Before('@other', ({{ page }}) => page.waitForTimeout(9));\nThen('it costs {{int}}', {COMPARES});": set(),
    f"Before('@own', ({{ page }}) => page.waitForTimeout(9));\nThen('it costs {{int}}', {COMPARES});": {"fixed_sleep"},
    f"Then('it costs {{int}}', async ({{ page }}) => {{ await {SUM}.innerText(); }});": {
        "no_oracle",
        "nothing_checked",
    },
    f"Then('it costs {{int}}', async ({{ page }}, sum) => {{ expect({SUM}).toHaveText(sum); }});": {
        "never_awaited",
        "no_oracle",
        "nothing_checked",
    },
    f"{FIXTURES}\nThen('it costs {{int}}', ({{ notes }}, sum) => {{ notes.sum = 5; expect(notes.sum).toBe(sum); }});": {
        "constant_assertion",
        "no_oracle",
        "nothing_checked",
    },
    "": {"missing_step"},
}
OUT_OF_SIGHT = [
    f"Then(pattern(), {COMPARES});",
    f"Then('it costs {{money}}', {COMPARES});",
    f"Then('it costs {{int}}', retried({COMPARES}));",
    f"Then('it costs {{int}}', () => {{}});\nThen('it costs {{word}}', {COMPARES});",
    "import 'shared-steps';",
    "registerCommonOnes(Then);",
]


@pytest.fixture
def find(tmp_path):
    def run(files=None, path=".", options=OPTIONS, **given):
        usual = {
            "playwright.config.ts": f"const testDir = defineBddConfig({options});\nexport default {{ testDir }};",
            "features/cart.feature": CART,
            "features/steps/cart.ts": STEPS,
        }
        folder = write_files(tmp_path / "shop", usual | (files or {}))
        return find_tests(folder / path, Settings(**given))[1].tests

    return run


def scenario(*steps, tags="@own"):
    return {"features/cart.feature": "\n".join(["Feature: Cart", tags, "Scenario: Adds", 'When I add "Tea"', *steps])}


def criteria_of(test, statuses=("FAIL", "WARNING")):
    result = ANALYSER.verify(test)
    findings = [*result.findings, *result_findings(result.facts.data_flow)]
    return {finding.criterion for finding in findings if finding.status in statuses}


def is_sound(test):
    return not criteria_of(test, ("FAIL", "WARNING", "UNKNOWN"))


def test_each_scenario_and_row_is_a_test_and_no_generated_spec_is(find):
    tests = find({".features-gen/features/cart.feature.spec.js": "test('a', async ({ page }) => {});"})
    assert [test.location for test in tests] == [f"features/cart.feature:{line}" for line in (6, 16, 17)]
    assert tests[0].record_key == "shop::cart::one-item"
    for test in tests:
        assert (test.runner, test.has_gherkin, test.node) == ("playwright", True, None)
        assert test.requirement == "The cart adds up its items."
        assert test.details == {"configuration": "playwright.config.ts"}
        assert ANALYSER.details_for_a_run(test) == {}
        assert is_sound(test)


@pytest.mark.parametrize(
    "options",
    [
        "{ featuresRoot: './features' }",
        "{ paths: ['features'], require: ['./features/steps/**/*.{ts,js}'] }",
        "{ features: path.join(__dirname, 'features'), steps: found }",
        "",
    ],
)
def test_ways_to_name_the_files(find, options):
    assert list(map(is_sound, find(options=options))) == [True] * 3


def test_projects_may_share_features_and_stand_beside_specs(find):
    files = {
        "playwright.config.ts": f"""export default {{ projects: [
            {{ ...defineBddProject({{ name: 'one', featuresRoot: 'features', outputDir: 'e2e/made' }}) }},
            {{ name: 'two', testDir: defineBddConfig({OPTIONS}) }},
            {{ name: 'plain', testDir: 'e2e' }}] }};""",
        "e2e/made/a.spec.js": "test('made', async ({ page }) => {});",
        "e2e/a.spec.ts": "test('written', async ({ page }) => {});",
    }
    assert [test.has_gherkin for test in find(files)] == [False, True, True, True]
    assert [test.has_gherkin for test in find(files, project=["two"])] == [True] * 3


def test_selection(find):
    def lines(**given):
        return [test.line for test in find(**given)]

    assert lines(tags=["@shop and not @smoke"]) == [16, 17]
    assert lines(grep="Cart one") == lines(grep="@smoke") == [6]
    assert lines(grep="Example #2") == [17]
    assert lines(path="features/cart.feature") == [6, 16, 17]
    assert lines(options="{ featuresRoot: 'features', tags: '@smoke' }") == [6]
    with pytest.raises(InputError, match="takes no scenario"):
        find(options="{ features: 'other/*.feature' }")


@pytest.mark.parametrize("code", THEN_CODE)
def test_steps_are_bound_and_followed(find, code):
    [test] = find(scenario("Then it costs 5") | {"features/steps/more.ts": code})
    assert criteria_of(test) == THEN_CODE[code]
    assert THEN_CODE[code] or is_sound(test)


@pytest.mark.parametrize("code", OUT_OF_SIGHT)
def test_what_cannot_be_followed_is_unknown(find, code):
    [test] = find(scenario("Then it costs 5") | {"features/steps/more.ts": code})
    assert (criteria_of(test), is_sound(test)) == (set(), False)


@pytest.mark.parametrize("note", ["When('I note it', ", "When(computed(), "])
@pytest.mark.parametrize("place", ["notes.sum", "sum"])
def test_steps_share_what_they_note(find, note, place):
    code = f"""{FIXTURES} let sum = '';
        {note} async ({{ page, notes }}) => {{ {place} = await {SUM}.innerText(); }});
        Then('it was {{int}}', async ({{ notes }}, wanted) => {{ expect({place}).toBe(wanted); }});"""
    [test] = find(scenario("And I note it", "Then it was 5") | {"features/steps/more.ts": code})
    assert criteria_of(test) == set()


def test_tables_and_doc_strings_are_arguments(find):
    code = f"""
        Then('it lists', async ({{ page }}, table) => {{
          for (const row of table.hashes()) await expect(page.locator('ul')).toContainText(row.item);
        }});
        Then('it says', {COMPARES});"""
    steps = scenario("Then it lists", "| item |", "| Tea |", "And it says", '"""', "Thanks", '"""')
    [test] = find(steps | {"features/steps/more.ts": code})
    assert is_sound(test)


@pytest.mark.parametrize("world", ["{ page }", "new World(page)"])
def test_cucumbers_style(find, world):
    code = f"""
        class World {{ constructor(public page) {{}} }}
        const test = base.extend({{ world: ({{ page }}, use) => use({world}) }});
        const {{ When, Then }} = createBdd(test, {{ worldFixture: 'world' }});
        When('I add {{string}}', async function (item) {{ await this.page.getByText(item).click(); }});
        Then('the total is {{int}}', async function (this: World, sum) {{ await expect(this.{SUM}).toHaveText(sum); }});
    """
    assert all(map(is_sound, find({"features/steps/cart.ts": code})))


def test_decorated_methods_are_steps(find):
    code = f"""
        class Base {{
          constructor(public page) {{ this.sum = {SUM}; }}
          @When('I add {{string}}')
          async add(item: string) {{ await this.page.getByText(item).click(); }}
        }}
        export @Fixture<typeof test>('cart') class Cart extends Base {{
          @Then('the total is {{int}}')
          async check(sum: number) {{ await expect(this.sum).toHaveText(sum); }}
        }}
        export const test = base.extend({{ cart: ({{ page }}, use) => use(new Cart(page)) }});"""
    assert all(map(is_sound, find({"features/steps/cart.ts": code})))


def test_a_screenshot_is_compared_as_a_whole(find):
    code = "Then('the picture matches', ({ page }) => expect(page).toHaveScreenshot());"
    [test] = find(scenario("Then the picture matches") | {"features/steps/more.ts": code})
    assert is_sound(test)


def test_a_tag_that_skips_is_found(find):
    [test] = find(scenario("Then the total is 5", tags="@fixme"))
    assert criteria_of(test) == {"always_skipped"}


@pytest.mark.parametrize(
    ("file", "criterion"),
    [("features/cart.feature", "no_scenario"), ("features/steps/cart.ts", "step_code_not_parseable")],
)
def test_a_file_that_does_not_parse_is_a_finding(find, file, criterion):
    findings = ANALYSER.verify(find({file: "not ( right"})[0]).findings
    assert [finding.criterion for finding in findings] == [criterion]
