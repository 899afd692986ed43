"""Nothing that a test leaves reaches the next, or the user's files; nothing secret reaches a test."""

import pytest

from sandbox.system.network import free_port
from tests.support import case, feature, make_test

SERVE = """
import functools, http.server, threading
handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=".")
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
d.get(f"http://127.0.0.1:{server.server_port}/")
"""
PAGE = """
<style>#field { position: fixed; inset: 0; width: 100% }</style><input id=field>
<script>
const store = () => { localStorage.a = sessionStorage.a = name = "left" };
const opened = () => new Promise((done) => (indexedDB.open("left").onsuccess = done));
</script>
"""
LOOK = """
from selenium.webdriver.common.keys import Keys
assert js("[localStorage.length, sessionStorage.length, name, history.length]") == [0, 0, "", 2]
assert js("indexedDB.databases()") == []
assert js("[innerWidth, !!document.querySelector('#field:hover')]") == [1280, False]
assert d.get_log("browser") == []
assert len(d.window_handles) == 1 and d.timeouts.implicit_wait == 0
assert js("Intl.DateTimeFormat().resolvedOptions().timeZone") != "Pacific/Apia"
el("field").send_keys(Keys.CONTROL, "v")
assert el("field").get_property("value") == ""
"""
MESSES = {
    "storage": "js('store()'); js('opened().then(() => 1)')",
    "storage on leaving": "js('onpagehide = onunload = store'); js('setInterval(store)')",
    "storage, then elsewhere": "js('store()'); d.get('about:blank')",
    "history": "d.get('file://index.html#a'); d.get('file://index.html?b')",
    "console": "js('console.error(1)')",
    "mouse": "el('field').click()",
    "window": "js('store()'); js('void open(location.href)')",
    "size": "d.set_window_size(600, 500)",
    "dialog": "js('store()'); js('void setTimeout(alert)'); time.sleep(1)",
    "timeouts": "d.implicitly_wait(9)",
    "emulation": "d.execute_cdp_cmd('Emulation.setTimezoneOverride', {'timezoneId': 'Pacific/Apia'})",
    "clipboard": "el('field').send_keys('secret', webdriver.Keys.CONTROL, 'a', 'c')",
}


@pytest.mark.parametrize("mess", MESSES)
def test_the_next_test_finds_a_new_browser(run, mess):
    assert run(PAGE, when=MESSES[mess]).failure is None
    assert run(PAGE, then=LOOK).failure is None


def test_what_a_served_page_stores_does_not_reach_the_next_test(run):
    serve = SERVE.replace(", 0)", f", {free_port()})")
    check = """
        assert d.get_cookies() == [] and js("localStorage.length + sessionStorage.length + name") == "0"
        assert js("Promise.all([indexedDB.databases(), caches.keys()])") == [[], []]
        js("(store(), document.cookie = 'a=1', caches.open('left').then(opened).then(() => 1))")
        assert d.get_cookies()
    """
    assert [run(PAGE, when=serve, then=check).failure for _ in range(2)] == [None, None]


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_each_driver_is_a_new_browser_and_a_quit_one_is_gone(run, engine):
    drivers = """
        class Mine(webdriver.Chrome): pass
        js("store()")
        first, d = d, Mine()
        d.get("file://index.html")
        assert isinstance(d, webdriver.Chrome) and js("localStorage.length") == 0 and len(d.window_handles) == 1
        assert first.execute_script("return localStorage.a") == "left"
        first.quit()
        d = webdriver.Chrome()
        d.get("file://index.html")
        assert js("localStorage.length") == 0
        context.first = first
    """
    failure = run(PAGE, when=drivers, then="context.first.title", engine=engine).failure
    assert (failure.cause, failure.step.type) == ("step", "then"), failure


def test_options_that_a_page_can_see_are_kept(run):
    own_browser = """
        d.quit()
        options = webdriver.ChromeOptions()
        options.add_argument("--user-agent=Teapot")
        d = webdriver.Chrome(options=options, service=webdriver.ChromeService("/no/such/driver"))
    """
    assert run(when=own_browser, then="assert js('navigator.userAgent') == 'Teapot'").failure is None


def test_files_that_a_test_writes_are_its_own(run):
    scribble = """
        import os
        assert not os.path.exists("note") and not os.path.exists(os.path.expanduser("~/note"))
        assert open("index.html").read() == "<p>"
        for name in ("index.html", "note", os.path.expanduser("~/note")):
            open(name, "w").close()
    """
    assert [run(when=scribble).failure for _ in range(2)] == [None, None]


@pytest.mark.parametrize("engine", ["fast", "plain"])
def test_step_code_sees_no_secrets(start_worker, monkeypatch, engine):
    for name in ("OPENAI_API_KEY", "DATABASE_URL"):
        monkeypatch.setenv(name, "hunter2")
    code = "import os\n@then('it looks')\ndef _(context): assert 'hunter2' not in str(os.environ) and os.environ"
    assert start_worker()(test=make_test(feature("Then it looks"), code), engine=engine).failure is None


def test_our_modules_do_not_shadow_the_users(run):
    theirs = {f"features/steps/{name}.py": "MINE = True" for name in ("actors", "scoring", "pages", "worker")}
    test = make_test(*case(), files=theirs | {"features/steps/z.py": "import actors, pages\nactors.MINE, pages.MINE"})
    assert run(test=test).failure is None
