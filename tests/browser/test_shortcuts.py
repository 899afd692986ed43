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
<iframe srcdoc="<p id=plain>Framed"></iframe>
<button id=far style="margin-top: 3000px">Far</button>
<script>
  const log = [];
  for (const type of ["mousedown", "mouseup", "click", "focusin", "change"]) {
    addEventListener(type, (e) => log.push([type, e.target.id, e.isTrusted, e.detail, e.button, e.buttons]));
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

for name in "plain inner off hidden ghost unseen hover covered inherited box label option gone clipped far".split():
    element = el(name)
    for _ in range(2):
        for method in (element.is_displayed, element.is_enabled, element.is_selected, element.click):
            note(method)
    note(lambda: (element.get_attribute("data-x"), element == js(f"document.getElementById('{name}')")))
for by, what in [(By.XPATH, "//button"), (By.XPATH, "//text()"), (By.CSS_SELECTOR, "[["), (By.TAG_NAME, "b"),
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


def test_both_ways_give_the_same_values_errors_and_events(run, tmp_path):
    for engine in ("fast", "plain"):
        tour = TOUR.replace("OUTPUT", repr(str(tmp_path / engine)))
        assert run(PAGE, files={"next.html": "<p id=arrived>"}, when=tour, engine=engine).failure is None
    assert (tmp_path / "fast").read_text().split("\n") == (tmp_path / "plain").read_text().split("\n")


def test_the_common_commands_never_reach_chromedriver(run):
    steps = """
        el("plain")
        connection, d.command_executor = d.command_executor, None
        button = el("box")
        assert button.is_displayed() and button.is_enabled()
        button.click()
        assert button.is_selected() and button.get_attribute("id") == "box"
        d.command_executor = connection
    """
    assert run(PAGE, when=steps).failure is None
