"""Served runs are hurried, and no verdict changes: not where the server has a timer, a clock or a memory."""

import pytest

from tests.support import write_files

SERVER = """
    import http.server, sys, threading, time
    time.sleep(0.4)  # a server that starts slowly is worth keeping
    state = {"name": "nobody", "export": "running", "until": 0}

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_POST(self):
            if self.path == "/rename":
                state["name"] = "Ada"
            elif self.path == "/export":
                threading.Timer(0.5, lambda: state.update(export="done")).start()
            elif self.path == "/issue":
                state["until"] = time.time() + 0.5
            state["pass"] = "valid" if time.time() < state["until"] else "expired"
            body = str(state.get(self.path[1:].removeprefix("read/"), "")).encode()
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
PAGE = """
    <input id=path><button id=send>Send</button><p id=idle></p>
    <script>
      const show = (text) => { document.body.append(Object.assign(document.createElement`p`, { id: text })) };
      const post = (to) => fetch(to, { method: `POST` }).then((answer) => answer.text());
      send.onclick = async () => {
        const to = path.value;
        path.value = ``;
        idle.title = 1 + 1;
        if (to.endsWith`name` && to.length) return show(await post(1 + 1 ? `/rename` : `/`).then(() => post(to)));
        show(await post(to));
      };
    </script>
"""
STEPS = """
    import time
    from behave import given, when, then
    from selenium.webdriver.support.ui import WebDriverWait

    @when('I send "{path}" and sleep {seconds:g}')
    def send(context, path, seconds):
        context.driver.find_element("id", "path").send_keys(path)
        context.driver.find_element("id", "send").click()
        time.sleep(seconds)

    @then('"{name}" is found')
    def is_found(context, name):
        context.driver.implicitly_wait(3000)
        context.driver.find_element("id", name)

    @then('"{name}" comes')
    def comes(context, name):
        WebDriverWait(context.driver, 3000).until(lambda driver: driver.find_elements("id", name))

    @when("I wait in vain")
    def wait_in_vain(context):
        context.driver.implicitly_wait(0.8)
        assert not context.driver.find_elements("id", "nothing")
"""
FEATURE = """
    Feature: F
      Background:
        Given the page
      Scenario: memory
        When I send "/read/name" and sleep 0.1
        Then "Ada" is found
      Scenario: thread
        When I send "/export" and sleep 0.8
        And I send "/read/export" and sleep 0
        Then "done" comes
      Scenario: token
        When I send "/issue" and sleep 0
        And I wait in vain
        And I send "/read/pass" and sleep 0
        Then "expired" comes
"""


@pytest.mark.usefixtures("no_trial_start")
def test_a_server_gets_its_time_and_its_first_data_and_a_hopeless_wait_ends(scored):
    files = {"server.py": SERVER, "index.html": PAGE, "features/f.feature": FEATURE, "features/steps/more.py": STEPS}
    report, tests = scored(
        files,
        app_command="python server.py {port}",
        mutation=True,
        mutation_operators=["arithmetic"],
        instrument=False,
        runner_timeout=5000,
    )

    assert {(test.runtime.status, test.runtime.engine) for test in tests.values()} == {("pass", "fast")}
    harmless, drops_the_write = report.mutation_results["shop"]
    assert len(harmless.survived_record_keys) == 3
    assert drops_the_write.killed_by_record_keys == ("shop::f::memory",)


@pytest.mark.usefixtures("no_trial_start")
def test_a_mutant_that_only_the_servers_clock_shows_is_killed(scored):
    server = """
        import http.server, sys, time
        seat = {"until": 0}

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_POST(self):
                seconds = {"/hold": 1, "/hold2": 1000}.get(self.path)
                if seconds:
                    seat["until"] = time.time() + seconds
                self.send_response(200)
                self.end_headers()
                self.wfile.write(b"held" if time.time() < seat["until"] else b"free")

        http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
    """
    page = """
        <button id=hold>Hold</button><button id=look>Look</button><p id=seat></p>
        <script>
          const post = (to) => fetch(to, { method: `POST` }).then((answer) => answer.text());
          hold.onclick = () => post(`/hold`).then(() => post([`/none`, `/none`, `/hold2`][1 + 1]));
          look.onclick = async () => { seat.textContent = await post(`/look`) };
        </script>
    """
    steps = """
        import time
        from behave import then
        from selenium.webdriver.support.ui import WebDriverWait

        @then("a confirmed seat stays held")
        def stays_held(context):
            context.driver.find_element("id", "hold").click()
            time.sleep(2.5)
            context.driver.find_element("id", "look").click()
            assert WebDriverWait(context.driver, 60).until(lambda d: d.find_element("id", "seat").text) == "held"
    """
    feature = "Feature: F\n Scenario: seat\n  Given the page\n  Then a confirmed seat stays held"
    files = {"server.py": server, "index.html": page, "features/f.feature": feature, "features/steps/more.py": steps}
    report, _ = scored(files, app_command="python server.py {port}", mutation=True, mutation_operators=["arithmetic"])

    assert report.mutation_results["shop"][0].killed_by_record_keys == ("shop::f::seat",)


@pytest.mark.usefixtures("no_trial_start")
def test_a_random_server_and_a_new_profile_leave_a_harmless_mutant_harmless(scored):
    server = """
        import http.server, random, sys

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(b"<p>%d</p><script>let unused = 1 + 1</script>" % word)

        word = random.randrange(10**6)
        http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
    """
    steps = """
        import tempfile
        from behave import then
        from selenium import webdriver

        @then("the word is the seed's")
        def word_is_seeded(context):
            options = webdriver.ChromeOptions()
            options.add_argument(f"--user-data-dir={tempfile.mkdtemp()}")
            with webdriver.Chrome(options=options) as driver:
                driver.get("http://127.0.0.1:8123/")
                assert driver.find_element("tag name", "p").text == "885440"
    """
    files = {
        "server.py": server,
        "features/f.feature": "Feature: F\n Scenario: word\n  Then the word is the seed's",
        "features/environment.py": "",
        "features/steps/more.py": steps,
    }
    report, _ = scored(files, app_command="python server.py {port}", mutation=True, mutation_operators=["arithmetic"])

    assert report.mutation_results["shop"][0].survived_record_keys == ("shop::f::word",)
    assert not [warning for warning in report.runtime_warnings if "browser of its own" in warning]


@pytest.mark.usefixtures("no_trial_start")
def test_a_wait_that_also_reads_a_file_gets_its_time(scored):
    steps = """
        import subprocess
        from pathlib import Path
        from behave import then
        from selenium.webdriver.support.ui import WebDriverWait

        @then("the export comes")
        def export_comes(context):
            subprocess.Popen("sleep 2; touch export", shell=True)
            WebDriverWait(context.driver, 50).until(lambda driver: driver.title == "2" and Path("export").exists())
    """
    files = {
        "site/index.html": "<title>2</title>",
        "features/f.feature": "Feature: F\n Scenario: export\n  Given the page\n  Then the export comes",
        "features/steps/more.py": steps,
    }
    _, tests = scored(files)

    assert [(test.runtime.status, test.runtime.engine) for test in tests.values()] == [("pass", "fast")]


@pytest.mark.usefixtures("no_trial_start")
def test_a_wait_of_playwrights_that_cannot_succeed_ends(scored):
    pytest.importorskip("playwright")
    steps = """
        from behave import then
        from playwright.sync_api import expect, sync_playwright

        @then("the sum comes")
        def sum_comes(context):
            with sync_playwright() as playwright:
                page = playwright.chromium.launch().new_page()
                page.goto("http://127.0.0.1:8123/")
                page.locator("input").press_sequentially("abcdefghijkl", delay=100)
                expect(page.locator("p")).to_have_text("2", timeout=3_000_000)
    """
    files = {
        "site/index.html": "<input><p id=p></p><script>setTimeout(() => (p.textContent = 1 + 1), 600)</script>",
        "features/f.feature": "Feature: F\n Scenario: sum\n  Then the sum comes",
        "features/environment.py": "",
        "features/steps/more.py": steps,
    }
    report, tests = scored(files, mutation=True, mutation_operators=["arithmetic"], runner_timeout=5000)

    assert [test.runtime.engine for test in tests.values()] == ["fast"]
    assert report.mutation_results["shop"][0].assertion_killed_by_record_keys == ("shop::f::sum",)


def test_a_front_end_stays_up_while_its_api_starts_anew_and_a_library_that_minds_is_not_preloaded(scored, tmp_path):
    library = write_files(tmp_path / "site-packages", {"minds.py": "import os\nIMPORTED_IN = os.getpid()"})
    api = """
        import http.server, os
        with open("data", "a") as data:
            data.write("started ")
        http.server.HTTPServer(("127.0.0.1", 8124), http.server.SimpleHTTPRequestHandler).serve_forever()
    """
    steps = """
        import os, minds
        from urllib.request import urlopen
        from behave import then

        @then("the data is new")
        def data_is_new(context):
            assert urlopen("http://127.0.0.1:8124/data").read() == b"started "
            assert open("node_modules/.vite/cache").read() == "built\\n"
            assert open("node_modules/left-pad/index.js").read() == "pad"
            assert minds.IMPORTED_IN == os.getpid()
    """
    files = {
        "api.py": api,
        "node_modules/left-pad/index.js": "pad",
        "node_modules/.vite/cache": "stale",
        "site/index.html": "<script>document.title = 1 + 1</script>",
        "features/f.feature": "Feature: F\n Scenario: new\n  Given the page\n  Then the data is new",
        "features/steps/more.py": steps,
    }
    build = "mkdir node_modules/.vite && echo built > node_modules/.vite/cache"
    report, _ = scored(
        files,
        app_command=f"{build} && python -m http.server {{port}} --bind 127.0.0.1 --directory site",
        app_url="http://127.0.0.1:8123",
        api_command="python api.py",
        api_url="http://127.0.0.1:8124",
        env=[f"PYTHONPATH={library}"],
        mutation=True,
        mutation_operators=["arithmetic"],
        instrument=False,
    )

    assert report.mutation_results["shop"][0].survived_record_keys == ("shop::f::new",)
    assert (tmp_path / "shop/node_modules/.vite/cache").read_text() == "stale"
