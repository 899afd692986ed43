"""Ordinary ways to write a check. Each is sound as it stands, and blind after one small change."""

from typing import NamedTuple

import pytest

from tests.styles.reading import verdict


class Style(NamedTuple):
    body: str
    change: tuple[str, str]
    """The old and the new text, in the body or beside it."""
    beside: str = ""
    found: str = "blind"


# The step still fails where the element is missing, so this is as much as is certain.
UNCHECKED = "no_oracle value_not_compared"

STYLES = {
    "page object with a property": Style(
        "assert Menu(context.driver).price == wanted",
        ("Menu(context.driver).price ==", "Menu(context.driver).has_price or '' =="),
        """
        class Base:
            def __init__(self, driver): self.driver = driver
            def text(self): return self.driver.find_element(*self.LOCATOR).text
            def has_price(self): return bool(self.text())
        class Menu(Base):
            LOCATOR = (By.ID, "price")
            def __init__(self, driver): super().__init__(driver)
            @property
            def price(self): return super().text()
        """,
    ),
    "page object with a descriptor": Style(
        "assert Menu(context).price == wanted",
        ("page.context.driver.find_element(By.ID, self.name).text", "self.name"),
        """
        class Text:
            def __init__(self, name): self.name = name
            def __get__(self, page, kind): return page.context.driver.find_element(By.ID, self.name).text
        class Menu:
            price = Text("price")
            def __init__(self, context): self.context = context
        """,
    ),
    "unittest": Style(
        "TestCase().assertEqual(price(context), wanted, 'wrong')",
        ("price(context), wanted", "wanted, wanted"),
        "from unittest import TestCase",
    ),
    "pytest.fail": Style(
        "price(context) == wanted or pytest.fail('wrong')",
        ("pytest.fail", "print"),
        "import pytest",
        UNCHECKED,
    ),
    "pytest.raises": Style(
        "with pytest.raises(AssertionError):\n    assert price(context) != wanted",
        ("pytest.raises", "contextlib.suppress"),
        "import contextlib, pytest",
    ),
    "raise under an if": Style(
        "if price(context) != wanted:\n    raise ValueError('wrong')",
        ("raise ValueError", "ValueError"),
        found=UNCHECKED,
    ),
    "wait condition as a class": Style(
        "WebDriverWait(context.driver, 2).until(shows(wanted))",
        ("driver.find_element(By.ID, 'price').text == self.text", "self.text"),
        """
        class shows:
            def __init__(self, text): self.text = text
            def __call__(self, driver): return driver.find_element(By.ID, 'price').text == self.text
        """,
    ),
    "wait condition as a closure": Style(
        "WebDriverWait(context.driver, 2).until(shows(wanted))",
        ("return condition", "return lambda driver: condition"),
        """
        def shows(text):
            def condition(driver): return driver.find_element(By.ID, 'price').text == text
            return condition
        """,
    ),
    "wait that answers yes or no": Style(
        "assert has_price(context, wanted)",
        ("assert has_price", "has_price"),
        """
        def has_price(context, text):
            try:
                WebDriverWait(context.driver, 2).until(EC.text_to_be_present_in_element((By.ID, "price"), text))
                return True
            except TimeoutException:
                return False
        """,
    ),
    "decorator that takes a screenshot": Style(
        "compare(context, text=wanted)",
        ("raise", "pass"),
        """
        def pictured(function):
            @functools.wraps(function)
            def wrapper(context, *args, **kwargs):
                try:
                    return function(context, *args, **kwargs)
                except AssertionError:
                    context.driver.save_screenshot("failed.png")
                    raise
            return wrapper
        @pictured
        def compare(context, text): assert price(context) == text
        """,
    ),
    "decorator that retries": Style(
        "compare(context, wanted)",
        ("raise last", "print(last)"),
        """
        def retrying(times):
            def decorate(function):
                def wrapper(*args):
                    for _ in range(times):
                        try:
                            return function(*args)
                        except AssertionError as error:
                            last = error
                            time.sleep(0.2)
                    raise last
                return wrapper
            return decorate
        @retrying(3)
        def compare(context, text): assert price(context) == text
        """,
    ),
    "tenacity": Style(
        "compare(context, wanted)",
        ("price(context) == text", "(price(context) == text, 'wrong')"),
        """
        from tenacity import retry, stop_after_attempt
        @retry(stop=stop_after_attempt(3), reraise=True)
        def compare(context, text): assert price(context) == text
        """,
    ),
    "retry loop": Style(
        """
        deadline = time.time() + 5
        while time.time() < deadline:
            try:
                assert price(context) == wanted
                break
            except AssertionError as error:
                last = error
                time.sleep(0.1)
        else:
            raise last
        """,
        ("raise last", "print(last)"),
    ),
    "polling loop": Style(
        """
        for _ in range(20):
            if price(context) == wanted:
                return
            time.sleep(0.05)
        assert price(context) == wanted
        """,
        ("assert price", "price"),
    ),
    "polling with a flag": Style(
        """
        done, tries = False, 0
        while not done:
            tries += 1
            if tries > 9:
                raise TimeoutError
            time.sleep(0.1)
            done = price(context) == wanted
        """,
        ("raise TimeoutError", "break"),
        found=UNCHECKED,
    ),
    "eventually": Style(
        "eventually(lambda: price(context) == wanted)",
        ("if condition():", "if condition:"),
        """
        def eventually(condition):
            for _ in range(9):
                if condition():
                    return
                time.sleep(0.1)
            raise AssertionError("never")
        """,
        "fixed_sleep",
    ),
    "context manager as a generator": Style(
        "with noting(context) as problems:\n    assert price(context) == wanted",
        ("assert not problems", "print(problems)"),
        """
        @contextmanager
        def noting(context):
            problems = []
            try:
                yield problems
            except AssertionError as error:
                problems.append(error)
            assert not problems
        """,
    ),
    "context manager as a class": Style(
        "soft = Soft()\nwith soft:\n    assert price(context) == wanted\nsoft.finish()",
        ("soft.finish()", "soft.finish"),
        """
        class Soft:
            def __init__(self): self.problems = []
            def __enter__(self): return self
            def __exit__(self, kind, error, trace):
                if error:
                    self.problems.append(error)
                return True
            def finish(self):
                if self.problems:
                    raise AssertionError(self.problems)
        """,
    ),
    "soft assertions in a list that a helper fills": Style(
        "problems = []\nnote(problems, price(context), wanted)\nassert not problems, problems",
        ("note(problems,", "note([],"),
        """
        def note(into, got, expected):
            if got != expected:
                into.append(f"{got} is not {expected}")
        """,
    ),
    "soft assertions that are caught": Style(
        """
        problems = []
        try:
            assert price(context) == wanted
        except AssertionError as error:
            problems.append(str(error))
        assert len(problems) == 0
        """,
        ("assert len(problems) == 0", "print(problems)"),
    ),
    "dataclass": Style(
        "seen = Line(price(context))\nright = Line(amount=wanted)\nassert seen.amount == right.amount",
        ("assert seen.amount", "assert right.amount"),
        "@dataclass\nclass Line:\n    amount: str\n    notes: list = field(default_factory=list)",
    ),
    "match": Style(
        "match price(context):\n    case text if text == wanted: pass\n    case other: raise AssertionError(other)",
        ("raise AssertionError", "print"),
        found=UNCHECKED,
    ),
    "all": Style("assert all(row.text == wanted for row in rows(context))", ("assert all", "assert ")),
    "any of a list": Style("assert any([row.text == wanted for row in rows(context)])", ("assert any", "assert ")),
    "any that stands alone": Style("assert any(row.text == wanted for row in rows(context))", ("assert any", "any")),
    "filter": Style(
        "assert list(filter(lambda row: row.text == wanted, rows(context))) != []",
        ("list(filter(lambda row: row.text == wanted, rows(context))) != []", "filter(bool, rows(context))"),
    ),
    "generator of problems": Style(
        "assert not list(problems(context, wanted))",
        ("price(context) != text", "text != text"),
        "def problems(context, text):\n    if price(context) != text:\n        yield 'wrong'",
    ),
    "crossing off": Style(
        "missing = {wanted}\nfor row in rows(context):\n    missing.discard(row.text)\nassert not missing",
        ("discard(row.text)", "copy()"),
    ),
    "search with continue": Style(
        """
        found = None
        for row in rows(context):
            if row.text != wanted:
                continue
            found = row
        assert found is not None
        """,
        ("found is not None", "found is found"),
    ),
    "regular expression": Style("assert re.search(rf'\\b{wanted}$', price(context))", ("assert re", "re")),
    "nonlocal": Style(
        "seen = None\ndef look():\n    nonlocal seen\n    seen = price(context)\nlook()\nassert seen == wanted",
        ("    nonlocal seen\n", ""),
    ),
    "function in a table": Style(
        "CHECKS['price'](context, wanted)",
        ("CHECKS['price'](", "CHECKS['tax']("),
        """
        def same(context, text): assert price(context) == text
        CHECKS = {'price': same, 'tax': lambda context, text: None}
        """,
    ),
    "function as an argument": Style(
        "run(functools.partial(same, context), wanted)",
        ("check(text)", "print(check)"),
        "def same(context, text): assert price(context) == text\ndef run(check, text): check(text)",
    ),
    "method by its name": Style(
        "name = 'price'\ngetattr(Checks(), f'check_{name}')(context, wanted)",
        ("name = 'price'", "name = 'tax'"),
        """
        class Checks:
            def check_price(self, context, text): assert price(context) == text
            def check_tax(self, context, text): pass
        """,
    ),
    "another name for the context": Style(
        "context.seen = ''\nlook(context)\nassert context.seen == wanted",
        ("look(context)\n", ""),
        "def look(ctx): ctx.seen = price(ctx)",
    ),
    "async": Style(
        "asyncio.run(compare(context, wanted))",
        ("assert await", "await"),
        """
        import asyncio
        async def has_price(context, text): return price(context) == text
        async def compare(context, text):
            async with asyncio.timeout(1):
                assert await has_price(context, text)
        """,
    ),
    "handlers in order": Style(
        "try:\n    assert price(context) == wanted\nexcept AssertionError:\n    raise\nexcept Exception:\n    pass",
        ("except AssertionError", "except KeyError"),
    ),
    "hamcrest": Style(
        "assert_that(price(context), described_as('the price', equal_to(wanted)))",
        ("described_as('the price', equal_to(wanted))", "wanted"),
        "from hamcrest import assert_that, described_as, equal_to",
    ),
    "hamcrest by a star": Style(
        "assert_that(price(context), is_(wanted), 'wrong')", ("is_(wanted)", "wanted"), "from hamcrest import *"
    ),
    "assertpy": Style(
        "assertpy.assert_that(price(context)).described_as('price').is_not_empty().is_equal_to(wanted)",
        (".is_not_empty().is_equal_to(wanted)", ""),
        "import assertpy",
    ),
    "assertpy with no method": Style(
        "assert_that(price(context)).is_equal_to(wanted)",
        (").is_equal_to(wanted)", " == wanted)"),
        "from assertpy import assert_that",
    ),
    "sure": Style("price(context).should.be.equal(wanted)", ("equal(wanted)", "equal"), "import sure"),
    "expects": Style(
        "expect(price(context)).to(equal(wanted))", (".to(equal(wanted))", ""), "from expects import equal, expect"
    ),
    "playwright": Style(
        "expect(context.page.locator('#price')).not_to_be_empty()\n"
        "expect(context.page.locator('#price')).to_have_text(wanted)",
        (".not_to_be_empty()\nexpect(context.page.locator('#price')).to_have_text(wanted)", ".to_be_visible"),
        "from playwright.sync_api import expect",
    ),
    "playwright's wait": Style("context.page.locator('#price').get_by_text(wanted).wait_for()", (".wait_for()", "")),
    "locator that holds the text": Style(
        """context.driver.find_element(By.XPATH, "//*[@id='price'][normalize-space()='%s']" % wanted)""",
        ("find_element(", "find_elements("),
    ),
    "next": Style(
        "next(row for row in rows(context) if row.text == wanted)", ("if row.text == wanted)", "if row)\nassert 1")
    ),
    "wait with keywords": Style(
        "WebDriverWait(context.driver, 2).until(message='late', method=lambda _: price(context) == wanted)",
        ("price(context) == wanted", "wanted"),
    ),
    "expected condition in a lambda": Style(
        "WebDriverWait(context.driver, 2).until(lambda d: EC.text_to_be_present_in_element(PRICE, wanted)(d))",
        ("wanted)(d)", "wanted)"),
        "PRICE = (By.ID, 'price')",
    ),
    "assert True or else False": Style(
        "if price(context) == wanted:\n    assert True\nelse:\n    assert False, 'wrong'",
        ("assert False, 'wrong'", "print('wrong')"),
    ),
    "assertion of its own condition": Style(
        "seen = price(context)\nif seen == wanted:\n    assert seen == wanted\nelse:\n    raise ValueError(seen)",
        ("raise ValueError", "print"),
    ),
    "attempts of a retry library": Style(
        "for attempt in Retrying():\n    with attempt:\n        assert price(context) == wanted",
        ("price(context) == wanted", "price(context), wanted"),
        "from tenacity import Retrying",
        "value_not_compared",
    ),
    "retry by recursion": Style(
        "compare(context, wanted)",
        ("raise", "return"),
        """
        def compare(context, text, tries=3):
            try:
                assert price(context) == text
            except AssertionError:
                if not tries:
                    raise
                time.sleep(0.1)
                compare(context, text, tries - 1)
        """,
        "unknown",
    ),
    "answer and reason": Style(
        "right, reason = compare(context, wanted)\nassert right, reason",
        ("assert right, reason", "assert compare(context, wanted)"),
        "def compare(context, text): return price(context) == text, 'wrong'",
    ),
    "answers in a list": Style(
        "answers = []\nfor row in rows(context):\n    answers.append(row.text == wanted)\n"
        "assert answers\nassert all(answers)",
        ("assert all(answers)", "print(answers)"),
    ),
    "answers in a comprehension": Style(
        "answers = [row.text == wanted for row in rows(context)]\nassert answers, answers\nassert all(answers)",
        ("assert all(answers)", ""),
    ),
    "answers in a dictionary": Style(
        "answers = {'price': price(context) == wanted}\nassert all(answers.values())", (".values()", "")
    ),
    "answers for assertTrue": Style(
        "context.test.assertTrue(all([row.text == wanted for row in rows(context)]))", ("(all(", "((")
    ),
    "answer for assertIsNotNone": Style(
        "context.test.assertTrue(price(context) == wanted)", ("assertTrue", "assertIsNotNone")
    ),
    "matches that are not None": Style(
        "found = re.search(wanted, price(context))\nassert found is not None", ("re.search", "re.findall")
    ),
    "count": Style("assert price(context).count(wanted) >= 1", (">= 1", ">= 0")),
    "find": Style("assert price(context).find(wanted) != -1", (" != -1", ""), found="loose_containment"),
    "message by format": Style(
        "assert price(context) == wanted, 'not {}'.format(price(context))", ("price(context) == wanted, ", "")
    ),
    "sorted lists": Style(
        "seen = [row.text for row in rows(context)]\nassert sorted(seen) == sorted([wanted])",
        ("sorted(seen) == sorted([wanted])", "seen.sort() == [wanted].sort()"),
    ),
    "either of two texts": Style(
        "seen = price(context)\nassert seen == wanted or seen == wanted + ' euros'",
        ("seen == wanted + ' euros'", "seen != wanted"),
    ),
    "either of two readings": Style(
        "box = el(context, 'price')\nassert box.text == wanted or box.get_attribute('value') == wanted",
        ("box.get_attribute('value') == wanted", "box.is_displayed()"),
        found="value_not_compared",
    ),
    "both of two texts": Style(
        "assert wanted and price(context) == wanted + ' euros'",
        ("== wanted + ' euros'", "!= ''"),
        found="value_not_compared",
    ),
    "second try in a handler": Style(
        "try:\n    assert price(context) == wanted\n"
        "except AssertionError:\n    assert el(context, 'price').get_attribute('value') == wanted",
        ("get_attribute('value') == wanted", "is_displayed()"),
        found="swallowed_check value_not_compared",
    ),
    "finally": Style("try:\n    assert price(context) == wanted\nfinally:\n    print('done')", ("print", "return ")),
    "coroutine": Style(
        "asyncio.run(compare(context, wanted))",
        ("asyncio.run", ""),
        "import asyncio\nasync def compare(context, text): assert price(context) == text",
    ),
    "assertpy's warnings": Style(
        "assert_that(price(context)).is_equal_to(wanted)",
        ("assert_that(", "assert_warn("),
        "from assertpy import assert_that, assert_warn",
    ),
}


@pytest.mark.parametrize("name", STYLES)
def test_a_sound_check_has_no_fault(name):
    style = STYLES[name]
    assert verdict(style.body, beside=style.beside) == "sound"


@pytest.mark.parametrize("name", STYLES)
def test_its_blind_form_is_found(name):
    style = STYLES[name]
    assert verdict(style.body.replace(*style.change), beside=style.beside.replace(*style.change)) == style.found
