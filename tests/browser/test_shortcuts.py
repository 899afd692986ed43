"""Commands served over DevTools give what chromedriver gives: the same values, errors and events."""

PAGE = """
<style>#cover { position: absolute; inset: 0 } #hover:hover { color: red } .box { position: relative }</style>
<button id=plain data-x=1>Plain <b id=inner>text</b></button> <button id=off disabled>Off</button>
<button id=hidden hidden>Hidden</button> <button id=ghost style="opacity: 0">Ghost</button>
<button id=unseen style="visibility: hidden">Unseen</button> <span id=hover>Hover</span>
<div class=box><button id=covered>Covered</button><div id=cover></div></div>
<fieldset disabled><input id=inherited></fieldset> <input id=box type=checkbox> <label id=label for=box>Label</label>
<select id=choice><option>a<option id=option>b</select> <button id=gone onclick="this.remove()">Gone</button>
<div style="height: 20px; overflow: auto"><p>.</p><p>.</p><button id=clipped>Clipped</button></div>
<button id=ask onclick="log.push(confirm('Sure?'))">Ask</button>
<form action=next.html><button id=send>Send</button></form>
<input id=field value=old maxlength=12> <input id=blank> <input id=amount type=number value=3>
<input id=mail type=email>
<textarea id=area>one</textarea> <input id=fixed readonly value=1> <input id=day type=date> <input id=sunk hidden>
<input id=jumpy oninput="document.getElementById('blank').focus()">
<div id=prose>  Some <b>bold</b><i> and </i> <u hidden>no</u>
  <p style="text-transform: uppercase">loud <span style="opacity: 0">ghost</span></p><div></div>end<script>0</script>
  <ul style="display: flex"><li>one<li><a>two</a></ul><p style="display: inline-flex">in</p>line</div>
<p id=broken>a<br>b</p> <pre id=kept> a  b</pre> <p id=fancy style="text-transform: capitalize">a&nbsp; b</p>
<table id=grid><caption>Top</caption><col><thead><tr><th>One<th> <th hidden>No<th>Two</thead>
  <tr id=row><td id=cell> a <td><td><b>b</b> c<td><p>d</p>e<td style="display: block">f<td>g<tr><td>h</table>
<iframe srcdoc="<p id=plain>Framed"></iframe>
<button id=far style="margin-top: 3000px">Far</button>
<script>
  const log = [];
  for (const type of ["mousedown", "mouseup", "click", "focusin", "change"]) {
    addEventListener(type, (e) => log.push([type, e.target.id, e.isTrusted, e.detail, e.button, e.buttons]));
  }
  addEventListener("mouseout", (e) => e.isTrusted || log.push(["mouseout", e.target.id]));
  for (const type of ["keydown", "keypress", "keyup", "beforeinput", "input", "focusout"]) {
    addEventListener(type, (e) => log.push([type, e.target.id, e.key, e.code, e.keyCode, e.shiftKey, e.data].join()));
  }
</script>
"""
TOUR = """
seen = []
def note(question):
    try:
        seen.append(question())
    except Exception as error:
        seen.append(type(error).__name__)

note(lambda: d.switch_to.alert)
for answer in (lambda: d.switch_to.alert.accept(), lambda: d.switch_to.alert.dismiss(), lambda: el("plain")):
    el("ask").click()
    note(lambda: d.switch_to.alert.text)
    note(answer)
js("log.splice(0, Infinity, ...log.filter((entry) => !/^focus/.test(entry)))")  # only Chrome blurs for a dialog
for name in "option plain inner off hidden ghost unseen hover covered inherited box label gone clipped far".split():
    element = el(name)
    for _ in range(2 if name in ("option", "plain", "hover", "box", "label", "gone", "clipped", "far") else 1):
        for method in (element.is_displayed, element.is_enabled, element.is_selected, element.click):
            note(method)
    note(lambda: (element.get_attribute("data-x"), element == js(f"document.getElementById('{name}')")))
for name in "prose broken kept fancy grid row cell plain hidden ghost unseen choice option area".split():
    note(lambda: el(name).text)
for name in "field blank amount mail area fixed day sunk jumpy inherited hover".split():
    element = el(name)
    refuses = name in ("fixed", "sunk", "inherited", "hover")
    texts = "0102", "-1.5 Ab!@_:'<?", None, None, "\\u00e9", "", "a\\n", "\\ue006", "\\ue007"
    for keys in ("x", None, "") if refuses else texts:
        note(element.clear if keys is None else lambda: element.send_keys(keys))
        note(lambda: (element.get_attribute("value"), js("document.activeElement.id")))
try:
    el('no "such"')
except Exception as error:
    seen.append(error.msg.splitlines()[0].partition(";")[0])
for by, what in [(By.XPATH, "//div/button"), (By.XPATH, "//text()"), (By.CSS_SELECTOR, "[["), (By.TAG_NAME, "b"),
                 (By.LINK_TEXT, "x"), (By.CLASS_NAME, "box"), (By.NAME, "none")]:
    for root in (d, el("plain")):
        note(lambda: [found.tag_name for found in root.find_elements(by, what)])
        note(lambda: root.find_element(by, what).tag_name)
js("scrollTo(0, 0)")
note(lambda: js("log"))
el("ask").click()
note(lambda: d.switch_to.alert.text)
note(lambda: el("plain").tag_name)
note(lambda: js("log.includes(false)"))
old = el("plain")
el("send").click()
WebDriverWait(d, 60).until(lambda _: el("arrived"))
note(old.is_enabled)
d.back()
el("plain")
d.switch_to.frame(0)
note(lambda: el("plain").text)
open(OUTPUT, "w").write(repr(seen).replace(", ", "\\n"))
"""


def assert_alike(run, folder, page, tour):
    for engine in ("fast", "plain"):
        steps = tour.replace("OUTPUT", repr(str(folder / engine)))
        assert run(page, files={"next.html": "<p id=arrived>"}, when=steps, engine=engine).failure is None
    assert (folder / "fast").read_text().split("\n") == (folder / "plain").read_text().split("\n")


def test_both_ways_give_the_same_values_errors_and_events(run, tmp_path):
    assert_alike(run, tmp_path, PAGE, TOUR)


def test_both_ways_agree_on_scripts_sizes_and_implicit_waits(run, tmp_path):
    tour = """
        seen = []
        def note(question):
            try:
                seen.append(question())
            except Exception as error:
                seen.append((type(error).__name__, error.msg.splitlines()[0].partition(";")[0]))

        for size in ((900, 700), (320, 600)):
            d.set_window_size(*size)
            note(lambda: js("innerWidth + 'x' + innerHeight"))
        note(lambda: (d.title, d.current_url.rpartition("/")[2]))
        for name in ("disabled", "data-x", "id", "value", "multiple"):
            for found in map(el, ("off", "plain", "field")):
                note(lambda: (found.get_dom_attribute(name), found.get_property(name)))
        note(lambda: [el("ghost").value_of_css_property(name) for name in ("opacity", "display", "color")])
        d.implicitly_wait(0.5)
        note(lambda: el("late"))
        js("void setTimeout(() => { plain.id = 'late'; hidden.hidden = false }, 100)")
        d.implicitly_wait(30)
        note(lambda: (el("hidden").click(), el("late").text, d.timeouts.implicit_wait))
        gone = el("gone")
        gone.click()
        for script in ("return", "return this === window", "return 1.5", "return [1, {a: null}]", "return 0 / 0",
                       "return arguments[0].id + arguments[1] // no end", "return arguments[0] ", "throw Error('No')",
                       "return )", "return await 1", "return Promise.resolve('later')", "let a = 1; return a"):
            note(lambda: (lambda found: getattr(found, "text", found))(d.execute_script(script, el("off"), 7)))
        note(lambda: d.execute_script("return 1", gone))
        d.set_script_timeout(0.3)
        note(lambda: d.execute_async_script("return 1"))
        d.set_script_timeout(30)
        for script in ("setTimeout(arguments[1], 1, arguments[0])", "arguments[1]([2])", "nothing.there"):
            note(lambda: d.execute_async_script(script, "a"))
        note(lambda: (d.execute_script("alert(1); return 2"), d.switch_to.alert.accept()))
        note(lambda: (d.execute_script("location = 'next.html'; return 3"), el("arrived").tag_name))
        open(OUTPUT, "w").write("\\n".join(map(repr, seen)))
    """
    assert_alike(run, tmp_path, PAGE, tour)


def test_both_ways_agree_on_svg_and_mathml(run, tmp_path):
    page = """
        <div id=chart>Sales <svg id=root width=300 height=200 onclick="log.push(event.target.id)" viewBox="0 0 300 200">
          <title id=tip>A tip</title><desc id=about>About</desc><style>.bar { fill: red }</style>
          <defs><linearGradient id=fade /><clipPath id=clip><text id=unused>Unused</text></clipPath></defs>
          <g id=group><rect id=bar class=bar width=40 height=40 disabled />
            <text id=label y=60>One <tspan>two</tspan></text></g>
          <text y=80>Three</text><text id=off display=none>Off</text><path id=line d="M0 90h90" stroke=red />
          <a id=link href="#there"><text y=110><textPath id=bent href="#line">Bent</textPath></text></a>
          <foreignObject id=island x=100 width=150 height=60>
            <button id=inner>In</button><input id=field></foreignObject>
        </svg> end</div>
        <button id=icon>Save <svg width=9 height=9><path d="M0 0h9v9"/></svg> all</button>
        <math id=sum><mi id=term>x</mi><mo>+</mo><mn>1</mn></math>
        <script>
          const log = [];
          const made = document.createElementNS("http://www.w3.org/1999/xhtml", "oddCase");
          document.body.append(Object.assign(made, { id: "made" }));
        </script>
    """
    tour = """
        seen = []
        def note(name, question):
            try:
                seen.append((name, question()))
            except Exception as error:
                seen.append((name, type(error).__name__))

        for name in js("[...document.querySelectorAll('[id]')].map((element) => element.id)"):
            found = el(name)
            for question in (lambda: found.tag_name, lambda: found.text, found.is_displayed, found.is_enabled):
                note(name, question)
            note(name, lambda: [found.is_selected(), *map(found.get_attribute, ("class", "viewBox", "href"))])
        for what in ("linearGradient", "lineargradient", "foreignObject", "svg", "SVG", "a", "mi", "g > rect", "*"):
            for by in (By.TAG_NAME, By.CSS_SELECTOR):
                note(what, lambda: [found.get_attribute("id") for found in d.find_elements(by, what)])
        for name in ("root", "bar", "label", "fade", "inner", "term", "icon"):
            note(name, el(name).click)
        note("field", lambda: (el("field").send_keys("a"), el("field").get_attribute("value"), js("log")))
        open(OUTPUT, "w").write("\\n".join(map(repr, seen)))
    """
    assert_alike(run, tmp_path, page, tour)
    assert "('fade', 'linearGradient')" in (tmp_path / "fast").read_text()


def test_a_text_that_no_listener_hears_is_inserted_as_if_typed(run, tmp_path):
    page = PAGE.replace('"keydown", "keypress", "keyup", "beforeinput", "input", ', "")
    tour = """
        for name in ("field", "area", "blank", "field"):
            el(name).send_keys("Ab 7!@_:'<?")
        open(OUTPUT, "w").write(repr(js("[log, field.value, area.value, blank.value]")))
    """
    assert_alike(run, tmp_path, page, tour)


def test_the_common_commands_never_reach_chromedriver(run):
    steps = """
        connection, d.command_executor = d.command_executor, None
        d.get("file://index.html")
        d.maximize_window()
        d.set_window_size(1000, 900)
        d.implicitly_wait(0.1)
        assert js("1 + 1") == 2 and d.title == "" and el("cell").text == "a"
        el("option").click()
        el("ask").click()
        d.switch_to.alert.accept()
        el("field").clear()
        el("field").send_keys("Ab 1")
        assert el("prose").text.startswith("Some bold and") and not d.find_elements(By.ID, "none")
        button = el("box")
        assert button.is_displayed() and button.is_enabled()
        button.click()
        assert button.is_selected() and button.get_attribute("id") == "box"
        d.command_executor = connection
    """
    assert run(PAGE, when=steps).failure is None


def test_a_dialog_before_any_session_is_still_the_tests_to_answer(run):
    page = "<button id=ask onclick='this.textContent = prompt(1, true)'>Ask</button>"
    steps = {"when": "el('ask').click(); d.switch_to.alert.accept()", "then": "assert el('ask').text == 'true'"}
    assert run(page, **steps).failure is None


def test_the_log_has_what_pages_said_before_any_session(run):
    steps = {"when": "d.get('file://next.html')", "then": "assert 'early' in str(d.get_log('browser'))"}
    assert run("<script>console.error('early')</script>", files={"next.html": "<p>"}, **steps).failure is None
