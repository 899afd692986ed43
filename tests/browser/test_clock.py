"""A skipped sleep looks like a real one, from the page and from Python."""

import pytest

from tests.browser.test_isolation import SERVE

# These tests sleep for hours, so they could not end at all in real time.
HOUR = 3600


@pytest.fixture(scope="module")
def run(start_worker):
    run = start_worker(runner_timeout=5 * HOUR)
    return lambda *args, **steps: run(*args, **steps).failure


def test_timers_fire_in_order_and_not_before_their_time(run):
    page = """<script>
        const log = [], MINUTE = 60000;
        setTimeout(() => log.push("late"), 90 * MINUTE);
        setTimeout(() => { log.push("b"); setTimeout((x) => log.push(x), 10 * MINUTE, "nested") }, 30 * MINUTE);
        setTimeout(() => Promise.resolve().then(() => log.push("a")), 5 * MINUTE);
        setTimeout(() => { throw new Error() }, MINUTE);
        clearTimeout(setTimeout(() => log.push("cancelled"), MINUTE));
        AbortSignal.timeout(45 * MINUTE).onabort = () => log.push("abort");
        setInterval(() => log.push("tick"), 25 * MINUTE);
    </script>"""
    then = "assert js('log') == ['a', 'tick', 'b', 'nested', 'abort', 'tick'], js('log')"
    assert run(page, when=f"time.sleep({HOUR})", then=then) is None


def test_all_clocks_move_together_and_stay_moved_after_a_reload(run):
    steps = f"""
        import datetime, pickle
        pickle.dumps(datetime.datetime.now())
        def read():
            return [time.time(), time.monotonic(), time.time_ns() / 1e9, datetime.datetime.now().timestamp(),
                    js("Date.now()") / 1e3, js("+new Date()") / 1e3, js("performance.now()") / 1e3]
        before = read()
        time.sleep({HOUR})
        assert all({HOUR} - 1 < b - a < {HOUR} + 200 for a, b in zip(before, read()))
        d.refresh()
        assert abs(js("Date.now()") / 1e3 - time.time()) < 200
        assert js("new Date(0).getTime() === 0 && new Date() instanceof Date")
    """
    assert run(when=steps) is None


def test_every_way_for_a_page_to_read_the_time_moves(run):
    page = """<p id=box><div id=host></div><script>
        const style = { timeZone: "UTC", dateStyle: "medium", timeStyle: "long" };
        const format = new Intl.DateTimeFormat("en", style);
        const parsed = (text) => Date.parse(text.replace(/\\s/g, " "));
        const spin = box.animate({ opacity: [0, 1] }, 1e8);
        const shaded = host.attachShadow({ mode: "closed" }).appendChild(new Image()).animate({ opacity: [0, 1] }, 1e8);
        const Now = globalThis.Temporal?.Now;  // an older Chrome lacks it
        const early = new Event("early");
        performance.mark("opened");
        const moving = () => ({
          format: parsed(format.format()),
          parts: parsed(format.formatToParts().map((part) => part.value).join("")),
          instant: Now?.instant().epochMilliseconds ?? Date.now(),
          plain: Now?.plainDateTimeISO("UTC").toZonedDateTime("UTC").epochMilliseconds ?? Date.now(),
          file: new File([], "a").lastModified,
          mark: performance.mark("now").startTime,
          built: new PerformanceMark("now").startTime,
          whole: performance.measure("a").duration,
          since: performance.measure("b", "opened").duration,
          detailed: performance.measure("c", { start: "opened", detail: 1 }).duration,
          between: performance.measure("d", "opened", "now").duration,
          timeline: document.timeline.currentTime,
          running: document.timeline.currentTime - spin.startTime,
          shaded: shaded.currentTime,
          stamp: new Event("late").timeStamp,
        });
        const fixed = () => [early.timeStamp, parsed(format.format(0)), performance.measure("e", { end: 5 }).duration];
        const origins = () => [performance.timeOrigin, performance.timing.navigationStart];
    </script>"""
    steps = f"""
        js("spin.ready.then(() => 0)")
        before = js("moving()")
        time.sleep({HOUR})
        passed = {{name: (after - before[name]) / 1000 for name, after in js("moving()").items()}}
        assert all({HOUR} - 200 < seconds < {HOUR} + 200 for seconds in passed.values()), passed
        assert all(value < 200_000 for value in js("fixed()")), js("fixed()")
        d.refresh()
        assert all(abs(origin / 1000 - time.time()) < 200 for origin in js("origins()"))
    """
    assert run(page, when=steps) is None


def test_every_way_for_a_test_to_read_the_time_moves(start_worker):
    steps = """
        import calendar, logging, os, pickle, timeit
        from datetime import date, datetime, timezone

        logging.Formatter.converter = time.gmtime
        def read():
            return {
                "utcnow": datetime.utcnow().replace(tzinfo=timezone.utc).timestamp(),
                "today": datetime.today().timestamp(),
                "localtime": time.mktime(time.localtime()),
                "gmtime": calendar.timegm(time.gmtime(None)),
                "strftime": time.mktime(time.strptime(time.strftime("%c"))),
                "ctime": time.mktime(time.strptime(time.ctime())),
                "asctime": time.mktime(time.strptime(time.asctime())),
                "converter": calendar.timegm(logging.Formatter().converter()),
                "clock_gettime": time.clock_gettime_ns(time.CLOCK_MONOTONIC) / 1e9,
                "timeit": timeit.default_timer(),
                "times": os.times().elapsed,
            }
        before, used = read(), time.clock_gettime(time.CLOCK_PROCESS_CPUTIME_ID)
        time.sleep(23 * 3600)
        hours = {name: (after - before[name]) / 3600 for name, after in read().items()}
        assert all(21 < passed < 25 for passed in hours.values()), hours  # summer time may begin or end
        assert datetime.now().date() <= date.today() <= datetime.now().date()
        assert time.gmtime(0).tm_year == 1970 and time.clock_gettime(time.CLOCK_PROCESS_CPUTIME_ID) - used < 200
        assert isinstance(datetime.min, datetime) and pickle.loads(pickle.dumps(datetime.min)) == datetime.min
    """
    assert start_worker(runner_timeout=24 * HOUR)(when=steps).failure is None


def test_a_wait_that_must_fail_expires(run):
    failure = run(then=f"WebDriverWait(d, {HOUR}, poll_frequency=600).until(lambda _: False)")
    assert failure.exception == "TimeoutException"


def test_transitions_move_on_and_end(run):
    page = """
        <style>#box { opacity: 1; transition: opacity 4000s linear } #box.gone { opacity: 0 }</style>
        <p id=box onclick="this.className = 'gone'" ontransitionend="this.textContent = 'ended'">box
    """
    then = """
        assert 0.4 < float(el("box").value_of_css_property("opacity")) < 0.51
        time.sleep(2100)
        assert el("box").get_property("textContent") == "ended"
    """
    assert run(page, when="el('box').click(); time.sleep(2000)", then=then) is None


def test_animation_frames_and_chains_of_timers_go_on(run):
    page = """<script>
        let latest = 0, links = 0;
        const draw = (time) => { latest = time; if (time < 2000) requestAnimationFrame(draw) };
        const link = () => { if (++links < 100) setTimeout(link) };
        requestAnimationFrame(draw); link();
    </script>"""
    assert run(page, when=f"time.sleep({HOUR})", then="assert js('latest >= 2000 && links === 100')") is None


def test_frames_and_new_pages_share_the_clock(run):
    files = {
        "inner.html": "<script>setTimeout(() => parent.postMessage(1, '*'), 600e3)</script>",
        "next.html": "<script>setTimeout(() => (document.title = 'arrived'), 600e3)</script>",
    }
    page = "<iframe src=inner.html></iframe><script>onmessage = () => (location = 'next.html')</script>"
    assert run(page, files=files, when=f"time.sleep({HOUR})", then="assert d.title == 'arrived'") is None


def test_a_sleep_leaves_a_dialog_open(run):
    page = "<script>setTimeout(() => alert('Saved'), 600e3)</script>"
    then = f"time.sleep({HOUR}); assert d.switch_to.alert.text == 'Saved'"
    assert run(page, when=f"time.sleep({HOUR})", then=then) is None


def test_work_that_no_clock_moves_is_waited_for(run):
    page = """<script>setTimeout(() => {
        const reader = new FileReader();
        reader.onload = () => crypto.subtle.digest("SHA-256", reader.result).then(() => (document.title = "done"));
        reader.readAsArrayBuffer(new Blob([new Uint8Array(5e7)]));
    }, 600e3)</script>"""
    assert run(page, when=f"time.sleep({HOUR})", then="assert d.title == 'done'") is None


@pytest.mark.parametrize(
    ("page", "when"),
    [
        ("<script>new Worker(URL.createObjectURL(new Blob([''])))</script>", "pass"),
        ("<svg><rect><set attributeName=x to=1 begin=0.5s /></rect></svg>", "pass"),
        ("<meta http-equiv=Refresh content=600>", "pass"),
        ("<p>", SERVE),
        ("<p>", "import subprocess; context.server = subprocess.Popen(['sleep', '100'])"),
    ],
)
def test_what_has_a_clock_of_its_own_gets_real_time(run, page, when):
    then = """
        from _e2eval_sandbox.system.python_clock import real_monotonic as real
        before = real()
        time.sleep(1)
        assert real() - before >= 0.99
    """
    assert run(page, when=when, then=then) is None


def test_chance_is_the_same_in_each_run_but_not_on_each_load(run):
    draw = "first = js('drawn'); d.refresh(); assert False, f\"{first} {js('drawn')}\""
    runs = [run("<script>drawn = Math.random()</script>", then=draw).message for _ in range(2)]
    assert runs[0] == runs[1]
    assert len(set(runs[0].split())) == 2
