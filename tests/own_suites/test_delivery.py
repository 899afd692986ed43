"""Our own way of handing mutants to a browser breaks no page, and where it does, that is never a kill."""

import base64
import hashlib
import json

import pytest

from tests.support import write_files

pytestmark = pytest.mark.usefixtures("no_trial_start")

SERVER = """
    import base64, gzip, hashlib, sys, threading, time
    from functools import partial
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    other = None

    class Handler(SimpleHTTPRequestHandler):
        def begin(self, status, **headers):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()

        def do_GET(self):
            if self.path == "/port":
                self.begin(200, Content_Type="application/octet-stream")
                self.wfile.write(str(other.server_port).encode())
            elif self.path == "/greeting":
                self.begin(200, Content_Type="text/plain", Content_Length="2", Access_Control_Allow_Origin="*")
                self.wfile.write(b"hi")
            elif self.path == "/socket":
                key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
                accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
                self.protocol_version = "HTTP/1.1"
                self.begin(101, Upgrade="websocket", Connection="Upgrade", Sec_WebSocket_Accept=accept)
                self.wfile.write(b"\\x81\\x02ho")
                time.sleep(600)
            elif self.path == "/packed":
                self.begin(200, Content_Type="application/json", Content_Encoding="gzip")
                self.wfile.write(gzip.compress(b'{"seats": 12}'))
            elif self.path.startswith("/open/"):
                self.begin(200, Content_Type=self.path.removeprefix("/open/"))
                self.wfile.write(b"data: 1\\n\\n")
                time.sleep(600)
            else:
                super().do_GET()

    def server(port):
        return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory="site"))

    other = server(0)
    threading.Thread(target=other.serve_forever).start()
    server(int(sys.argv[1])).serve_forever()
"""
STEPS = """
    from selenium import webdriver
    from selenium.webdriver.support.ui import WebDriverWait

    @given("a browser with options of its own")
    def own_browser(context):
        options = webdriver.ChromeOptions()
        options.add_argument("--disable-features=Translate")
        context.driver = webdriver.Chrome(options=options)

    @given('I open "{page}"')
    def open_page(context, page):
        context.driver.get("http://127.0.0.1:8123/" + page)

    @then('the page comes to say "{text}"')
    def says(context, text):
        said = WebDriverWait(context.driver, 60, 0.05).until(lambda d: d.execute_script("return window.said"))
        assert said == text, said

    @then("nothing is stored")
    def nothing_is_stored(context):
        assert context.driver.execute_script("return sessionStorage.length") == 0, "something is stored"
"""
USUAL = {"server.py": SERVER, "features/steps/more.py": STEPS}
SETTINGS = {"app_command": "python server.py {port}", "mutation": True, "instrument": False}


def scenarios(**steps):
    written = [f"  Scenario: {name}\n" + "".join(f"    {step}\n" for step in own) for name, own in steps.items()]
    return {"features/f.feature": "Feature: F\n" + "".join(written)}


def hash_of(text):
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def test_a_delivered_page_reaches_other_ports_and_a_delivery_that_breaks_a_test_is_no_kill(scored, tmp_path):
    reaches_out = ['Given I open "ports.html"', 'Then the page comes to say "hi ho"']
    bug = """
        // BEGIN isConditionMet
        const isConditionMet = () => location.pathname === "/empty.html";
        // END isConditionMet
        // BEGIN onConditionMet
        const onConditionMet = () => { document.title = "Oops"; };
        // END onConditionMet
    """
    report, tests = scored(
        USUAL
        | scenarios(
            warm=reaches_out,
            own=["Given a browser with options of its own", *reaches_out],
            packed=['Given I open "packed.html"', 'Then the page comes to say "gzip"'],
            storage=['Given I open "empty.html"', "Then nothing is stored"],
        )
        | {
            "site/ports.html": "<h1>Gate 7</h1><script src=ports.js></script>",
            "site/ports.js": """
                (async () => {
                  const host = "127.0.0.1:" + (await (await fetch("/port")).text());
                  const greeting = await (await fetch(`http://${host}/greeting`)).text();
                  const socket = new WebSocket(`ws://${host}/socket`);
                  socket.onmessage = (message) => (window.said = `${greeting} ${message.data}`);
                  socket.onerror = () => (window.said = "no socket");
                })().catch(() => (window.said = "blocked"));
            """,
            "site/packed.html": "<script src=packed.js></script>",
            "site/packed.js": "fetch('/packed').then((r) => (window.said = String(r.headers.get('Content-Encoding'))))",
            "site/empty.html": "<p>",
        },
        mutation_operators=["response_number", "response_json"],
        faults=write_files(tmp_path / "bugs", {"title.js": bug}),
        **SETTINGS,
    )
    mutants = {mutant.file: mutant for mutant in report.mutation_results["shop"]}
    warnings = {warning.partition(": ")[0]: warning for warning in report.runtime_warnings}

    assert {test.runtime.status for test in tests.values()} == {"pass"}
    assert not any(mutant.kills for mutant in mutants.values())
    assert set(mutants["site/ports.html"].survived_record_keys) == {"shop::f::warm", "shop::f::own"}
    assert mutants["served/packed.json"].status == "invalid"
    assert "unchanged content" in mutants["served/packed.json"].error_summary
    assert "unchanged responses" in warnings["shop::f::packed"]
    assert mutants["bugs/title.js"].status == "invalid"
    assert "its effect left out" in mutants["bugs/title.js"].error_summary
    assert "something is stored" in warnings["shop::f::storage"]


def test_mutants_count_behind_streams_a_service_worker_and_hashes(scored):
    module, added = "export const sum = 20 + 1;", "window.part = 30 + 1;"
    import_map = {"imports": {"sum": "/sum.js"}, "integrity": {"/sum.js": hash_of(module)}}
    report, tests = scored(
        USUAL
        | scenarios(
            streams=['Given I open "streams.html"', 'Then the page comes to say "5"'],
            data=['Given I open "data.html"', 'Then the page comes to say "200 OK"'],
            hashes=['Given I open "hashes.html"', 'Then the page comes to say "21 31"'],
            # Last, since the scenarios share a browser and this service worker answers for the whole site.
            worker=['Given I open "install.html"', 'Then the page comes to say "made up 41 51"'],
        )
        | {
            "site/streams.html": "<script src=streams.js></script>",
            "site/streams.js": """
                const first = async (type) => (await fetch(`/open/${type}`)).body.getReader().read();
                const types = ["application/x-ndjson", "application/json", "text/plain"];
                const events = new Promise((heard) => (new EventSource("/open/text/event-stream").onmessage = heard));
                Promise.all([...types.map(first), events]).then((all) => (window.said = String(all.length + 1)));
                setTimeout(() => (window.said ??= "held back"), 6000);
            """,
            "site/install.html": """
                <script>
                  navigator.serviceWorker.register("worker.js");
                  navigator.serviceWorker.ready.then(() => location.assign("stored.html"));
                </script>
            """,
            "site/worker.js": """
                const files = ["stored.html", "stored.js"];
                oninstall = (event) => event.waitUntil(caches.open("all").then((cache) => cache.addAll(files)));
                onfetch = (event) => event.respondWith(
                  event.request.url.endsWith("/virtual") ? new Response("made up") : caches.match(event.request),
                );
            """,
            "site/stored.html": """
                <script src="stored.js"></script>
                <script>fetch("virtual").then((r) => r.text()).then((t) => (said = `${t} ${40 + 1} ${stored}`))</script>
            """,
            "site/stored.js": "window.stored = 50 + 1;",
            "site/hashes.html": f"""
                <script type="importmap">{json.dumps(import_map)}</script>
                <script type="module">
                  import {{ sum }} from "sum";
                  const script = document.createElement("script");
                  script.src = "added.js";
                  script.integrity = "{hash_of(added)}";
                  script.onload = script.onerror = () => (window.said = `${{sum}} ${{window.part}}`);
                  document.head.append(script);
                </script>
            """,
            "site/data.html": f"""
                <script>
                  fetch("list.json", {{ integrity: "{hash_of("[]")}" }})
                    .then((r) => (said = `${{r.status}} ${{r.statusText}}`), () => (said = "refused"));
                </script>
            """,
            "site/list.json": "[]",
            "site/sum.js": module,
            "site/added.js": added,
        },
        mutation_operators=["arithmetic", "response_failure"],
        **SETTINGS,
    )

    assert {(test.runtime.status, test.runtime.engine) for test in tests.values()} == {("pass", "fast")}
    assert {mutant.file: mutant.killed_by_record_keys for mutant in report.mutation_results["shop"]} == {
        "site/streams.js": ("shop::f::streams",),
        "site/stored.html": ("shop::f::worker",),
        "site/stored.js": ("shop::f::worker",),
        "site/sum.js": ("shop::f::hashes",),
        "site/added.js": ("shop::f::hashes",),
        "served/list.json": ("shop::f::data",),
    }
    kills = [failure.message for mutant in report.mutation_results["shop"] for failure in mutant.kills.values()]
    assert set(kills) == {"3", "made up 39 51", "made up 41 49", "19 31", "21 29", "500 Internal Server Error"}
