"""Finding and reviewing the tests of Playwright Test."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from e2eval import evaluate
from e2eval.errors import InputError
from scoring.judging.rules.oracle import RULES_ON_CODE
from scoring.runners.playwright.outline import outline_of
from tests.forking import run_forked
from tests.support import write_files

IMPORT = "import { test, expect } from '@playwright/test';\n"
CONFIG = {"playwright.config.ts": "export default defineConfig({ testDir: 'e2e' });"}
TOTAL = "page.locator('#total')"
ECHO = "await page.fill('#name', 'Ada');\nawait expect(page.locator('#name')).toHaveValue('Ada');"
FLAWED = {
    f"expect({TOTAL}).toHaveText('5');": "never_awaited",
    f"expect({TOTAL}.isVisible()).toBeTruthy();": "never_awaited",
    f"expect({TOTAL}).toBeTruthy();": "asserted_locator",
    f"expect({TOTAL}).toBeDefined();": "asserted_locator",
    f"expect({TOTAL}).not.toBeNull();": "asserted_locator",
    f"await expect({TOTAL});": "unfinished_assertion",
    f"await expect({TOTAL}).toBeVisible;": "unfinished_assertion",
    f"await {TOTAL}.isVisible();": "dropped_result",
    "expect(true).toBe(true);": "constant_assertion",
    f"const shown = await {TOTAL}.innerText(); expect(shown).toBe(shown);": "constant_assertion",
    "const rows = await page.locator('li').count(); expect(rows).toBeGreaterThanOrEqual(0);": "constant_assertion",
    f"expect((await {TOTAL}.isVisible()) || true).toBeTruthy();": "constant_assertion",
    f"try {{ await expect({TOTAL}).toHaveText('5'); }} catch (error) {{ console.log(error); }}": "swallowed_check",
    f"await expect({TOTAL}).toHaveText('5').catch(() => {{}});": "swallowed_check",
    f"if (await {TOTAL}.isVisible()) await expect({TOTAL}).toHaveText('5');": "may_be_skipped",
    f"await expect({TOTAL}).toHaveText(/.*/);": "only_a_lookup",
    "await expect(page.getByRole('button', { name: 'Add' })).toBeVisible({ timeout: 9 });": "held_before_the_action",
    f"await page.waitForTimeout(50); await expect({TOTAL}).toHaveText('5');": "fixed_sleep",
    f"await new Promise((done) => setTimeout(done, 50)); await expect({TOTAL}).toHaveText('5');": "fixed_sleep",
    "await page.route('**/sum', (route) => route.fulfill({ json: 5 }));\n"
    "expect(await page.evaluate(() => fetch('/sum').then((got) => got.json()))).toBe(5);": "reads_its_own_value",
    "expect.poll(() => page.locator('li').count()).toBe(1);": "never_awaited",
    f"test.step('check', async () => {{ await expect({TOTAL}).toHaveText('5'); }});": "never_awaited",
    "['a', 'b'].forEach(async (name) => { await expect(page.getByText(name)).toBeVisible(); });": "never_awaited",
    f"await Promise.allSettled([expect({TOTAL}).toHaveText('5')]);": "swallowed_check",
    f"test.skip();\nawait expect({TOTAL}).toHaveText('5');": "always_skipped",
    "expect(await page.isVisible('#root')).toBe(true);": "unrelated_to_the_action",
    ECHO: "echoes_its_typing",
    "": "nothing_expected",
}
SOUND = [
    f"await expect({TOTAL}).toHaveText('5');",
    f"{ECHO}\nawait expect({TOTAL}).toHaveText('5');",
    "await expect(page.locator('body')).toContainText('Added');",
    "await expect(page.locator('#root')).not.toBeVisible();",
    "await expect(page.getByTestId('body')).toBeVisible();",
    "await expect(page.getByRole('button', { name: 'Add' })).not.toBeVisible();",
    f"await expect.soft({TOTAL}, 'the total').toContainText(`${{2 + 3}} items`);",
    f"return expect({TOTAL}).toHaveText('5');",
    f"await Promise.all([expect({TOTAL}).toHaveText('5'), expect(page).toHaveURL(/cart/)]);",
    f"expect((await {TOTAL}.textContent())!.trim() as string).toBe('5');",
    f"await expect.poll(async () => await {TOTAL}.innerText()).toBe('5');",
    f"await expect(async () => {{ expect(await {TOTAL}.innerText()).toBe('5'); }}).toPass({{ timeout: 9 }});",
    f"await test.step('check', async () => {{ await expect({TOTAL}).toHaveText('5'); }});",
    "const rows = await page.locator('li').allTextContents(); expect(rows.some((row) => row === 'Tea')).toBe(true);",
    "const { sum, rest: [first] } = await page.evaluate(() => window.cart); expect(sum + first).toBe(5);",
    f"try {{ await expect({TOTAL}).toHaveText('5'); }} catch (error) {{ await page.screenshot(); throw error; }}",
    f"if ((await {TOTAL}.innerText()) !== '5') throw new Error('wrong');",
    f"await expect({TOTAL}.innerText()).resolves.toBe('5');",
    "let done = 0; for (const row of await page.locator('li').all()) if (await row.isChecked()) done++;\n"
    "expect(done).toBe(2);",
    f"const sum = await {TOTAL}.innerText();\n"
    "await test.step('note', async () => { const sum = 'x'; });\nexpect(sum).toBe('5');",
    f"for (let turn = 0; turn < 3; turn++) await expect({TOTAL}).toHaveText('5');",
    f"const late = new Promise((_, fail) => setTimeout(fail, 50)); await expect({TOTAL}).toHaveText('5');",
    "await expect(page.getByRole('button', { name: 'Add' })).toBeEnabled({ enabled: false });",
    f"const slow = expect.configure({{ timeout: 9 }});\nawait slow({TOTAL}).toHaveText('5');",
    f"const came = await {TOTAL}.waitFor().then(() => true).catch(() => false);\nexpect(came).toBe(true);",
    "let pages = 1;\nwhile (await page.isEnabled('#next')) { await page.click('#next'); pages++; }\n"
    "expect(pages).toBe(3);",
    f"try {{ await expect({TOTAL}).toHaveText('5'); }} catch (error) {{ return Promise.reject(error); }}",
    "expect(await page.screenshot()).toMatchSnapshot('cart.png');",
    f"await page.waitForResponse('/sum').catch(() => null);\nawait expect({TOTAL}).toHaveText('5');",
]


@pytest.fixture
def read(tmp_path):
    def run(files, path=".", **given):
        folder = write_files(tmp_path / "shop", CONFIG | files)
        return evaluate(folder / path, output=tmp_path / "out", **given)

    return run


def spec_of(checks):
    action = "await page.goto('/');\nawait page.getByRole('button', { name: 'Add' }).click();"
    return IMPORT + "".join(
        f"test('adds {number}', async ({{ page }}) => {{\n{action}\n{check}\n}});\n"
        for number, check in enumerate(checks)
    )


def criteria_of(test):
    findings = (finding for review in test.reviews for finding in review.findings)
    return {finding.criterion for finding in findings if finding.status != "PASS"}


def test_what_cannot_fail_is_found_and_what_is_sound_has_no_finding(read):
    report = read({"e2e/flawed.spec.ts": spec_of(FLAWED), "e2e/sound.spec.ts": spec_of(SOUND)})
    found = dict(zip([*FLAWED, *SOUND], map(criteria_of, report.tests), strict=True))
    assert {check: found[check] for check, criterion in FLAWED.items() if criterion not in found[check]} == {}
    assert {check: found[check] for check in SOUND if found[check]} == {}


@pytest.mark.parametrize("rule", RULES_ON_CODE, ids=lambda rule: rule.name)
def test_rules_on_the_whole_of_a_tests_code(read, rule):
    title, code = rule.example
    weak, sound = read({"e2e/a.spec.ts": re.sub(r"adds \d", title, spec_of([code, f"{code}\n{SOUND[0]}"]))}).tests
    assert (criteria_of(weak), criteria_of(sound)) == ({rule.name}, set())


def test_checks_are_followed_through_page_objects_fixtures_and_hooks(read):
    files = {
        "tsconfig.json": '{ // paths\n "compilerOptions": { "paths": { "@pages/*": ["support/pages/*"], } } }',
        "support/pages/base.js": "exports.Base = class { constructor(page) { this.page = page; } }; // playwright",
        "support/pages/cart.ts": """
            import { expect, type Page } from '@playwright/test';
            import { Base } from './base.js';
            export class Cart extends Base {
              private readonly total = this.page.locator('#total');
              get button() { return this.page.getByText('Add'); }
              async add() { await this.button.click(); }
              async showsTotal({ sum }: { sum: string }) { await expect(this.total).toHaveText(sum); }
              async isVisible() { await expect(this.total).toBeVisible(); }
              async looksRight() { await this.total.isVisible(); }
            }
        """,
        "e2e/fixtures.ts": """
            import { test as base } from '@playwright/test';
            import { Cart } from '@pages/cart';
            export const shopTest = base.extend<{ cart: Cart }>({
              cart: async ({ page }, provide) => { await page.goto('/'); await provide(new Cart(page)); },
            });
        """,
        "e2e/cart.spec.ts": """
            import { shopTest as it } from './fixtures';
            it.describe('Cart', () => {
              let mine;
              it.beforeEach(async ({ cart }) => { mine = cart; });
              it('sums', async () => {
                await mine.add();
                await mine.showsTotal({ sum: '5' });
              });
              it('looks right', async ({ cart }) => {
                await cart.add();
                await cart.looksRight();
              });
            });
        """,
    }
    sound, blind = read(files).tests
    *_, action, result = sound.static_facts.data_flow.steps
    [check] = result.checks
    assert (action.type, action.text, criteria_of(sound)) == ("when", "await mine.add()", set())
    assert (check.evidence.file_path, str(check.reads[0])) == ("support/pages/cart.ts", "text of #total")
    assert "5" in check.literals
    assert "dropped_result" in criteria_of(blind)


def test_the_tests_are_those_that_the_configuration_takes_and_each_counts_once(read):
    one = IMPORT + "test('opens', async ({ page }) => {});"
    files = {
        "playwright.config.ts": """
            const shared = { name: 'unused' };
            export default defineConfig({
              testDir: path.join(__dirname, 'e2e'), testIgnore: '**/old/**',
              projects: [
                { name: 'setup', testMatch: /.*\\.setup\\.ts/ },
                { name: 'chromium', dependencies: ['setup'] }, { dependencies: ['setup'], use: { name: 'a' } },
              ],
            });
        """,
        "requirements.md": "## REQ-1 Paying\nThe shop takes cards.",
        "e2e/auth.setup.ts": one,
        "e2e/old/gone.spec.ts": one,
        "src/unit.test.ts": one,
        "e2e/broken.spec.ts": IMPORT + "\ntest('a', async ({ page }) => { const = });",
        "e2e/admin/cart.spec.js": """
            const { test } = require('@playwright/test');
            test.describe.serial('The cart', { tag: '@smoke' }, () => {
              for (const size of [1, 2]) test(`holds ${size}`, async ({ page }) => {});
              test.skip('is paid @REQ-1', async ({ page }) => { test.skip(true, 'later'); });
            });
            test('has an API', async ({ request }) => {});
        """,
    }
    report = read(files)
    assert [test.record_key for test in report.tests] == [
        "shop::admin-cart::the-cart-holds-size",
        "shop::REQ-1::the-cart-is-paid",
        "shop::broken::unreadable",
    ]
    assert "line 3" in report.tests[-1].static_facts.syntax_error
    assert "Tests that open no browser are left out: 1." in report.runtime_warnings


@pytest.mark.parametrize(
    ("files", "given", "said"),
    [
        (
            {"playwright.config.ts": "export default {\n testDir: = };"},
            {},
            "config.ts: it does not parse.*line 2",
        ),
        ({}, {}, "takes no test in it"),
        ({"e2e/a.spec.ts": spec_of(SOUND[:1])}, {"tags": ["@smoke"]}, "no test in it with those tags"),
        ({"e2e/a.spec.ts": spec_of(SOUND[:1])}, {"mode": "full"}, "not in node_modules"),
    ],
)
def test_bad_input_is_refused_in_one_line(read, files, given, said):
    with pytest.raises(InputError, match=said):
        read(files, **given)


def test_a_configuration_may_lie_in_a_folder_of_its_own(tmp_path):
    files = {
        "package.json": "{}",
        "config/playwright.config.js": "module.exports = { testDir: '../e2e' };",
        "e2e/cart.spec.js": spec_of(SOUND[:1]),
    }
    [test] = evaluate(write_files(tmp_path / "shop", files), output=tmp_path / "out").tests
    assert test.record_key == "shop::cart::adds-0"


def test_a_gate_fails_a_group_that_is_newly_skipped(read, tmp_path):
    group = spec_of(SOUND[:1]).replace("test(", "test.describe('Cart', () => {\ntest(") + "});"
    read({"e2e/a.spec.ts": group})
    before = (tmp_path / "out").rename(tmp_path / "before")
    read({"e2e/a.spec.ts": group.replace("describe", "describe.skip")})
    assert run_forked("e2eval", "compare", before, tmp_path / "out", "--fail-on-regression").returncode == 1


def test_a_cypress_project_is_told_that_it_is_not_supported(tmp_path):
    with pytest.raises(InputError, match="Cypress is not supported"):
        evaluate(write_files(tmp_path / "shop", {"cypress.config.ts": ""}), output=tmp_path / "out")


@settings(max_examples=25)
@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1, max_size=8), max_size=4))
def test_any_title_is_read_as_javascript_would(titles):
    written = ("".join(f"\\u{{{ord(letter):x}}}" for letter in title) for title in titles)
    code = "".join(f"test('{title}', async () => {{}});\n" for title in written)
    assert [test.own_title for test in outline_of({"a.spec.ts": code}).tests] == titles
