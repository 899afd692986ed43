// What only a served page has: labels, and progress.
const SECONDS_BETWEEN_LOOKS = 2;
const SECONDS_FOR_AN_ANSWER = 60;
const runName = new URLSearchParams(location.search).get("name");

// Gives null if the server is gone.
async function askServer(path, options) {
  try {
    const answer = await fetch(path, { ...options, signal: AbortSignal.timeout(1000 * SECONDS_FOR_AN_ANSWER) });
    return { ok: answer.ok, status: answer.status, text: await answer.text() };
  } catch {
    return null;
  }
}

main.addEventListener("click", async ({ target, detail: clicks }) => {
  const group = target.closest("button[value]")?.closest("[data-focus]");
  // The second click of a double click would take the label back.
  if (!group || clicks > 1) return;
  const choice = {
    source_record_key: group.dataset.key,
    focus: group.dataset.focus,
    expected_status: target.ariaPressed === "true" ? null : target.value,
    content_digest: group.dataset.digest,
    run: runName,
  };
  const answer = await askServer("/labels", { method: "POST", body: JSON.stringify(choice) });
  if (answer?.ok) await showLabels();
  group.querySelector("output").value = answer?.ok ? "Saved" : `Not saved. ${answer?.text ?? "The server is gone."}`;
});

main.addEventListener("shown", showLabels);

async function showLabels() {
  const groups = main.querySelectorAll("[data-focus]");
  if (!groups.length) return;
  const answer = await askServer("/labels");
  const labels = answer?.ok ? JSON.parse(answer.text) : [];
  for (const group of groups) {
    const { key, focus, digest } = group.dataset;
    const own = labels.filter((label) => label.source_record_key === key && label.focus === focus);
    const label = own.find((one) => one.content_digest === digest) ?? own.find((one) => !one.content_digest);
    for (const button of group.querySelectorAll("button")) button.ariaPressed = button.value === label?.expected_status;
    let note = "";
    if (!answer?.ok) note = `Labels cannot be read. ${answer?.text ?? "The server is gone."}`;
    else if (own.length && !label) note = "You labelled other code of this test.";
    group.querySelector("output").value = note;
  }
}

// Asks for the path again and again, and hands each answer on.
async function followServer(path, update) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * SECONDS_BETWEEN_LOOKS));
    const answer = await askServer(path);
    document.getElementById("gone").hidden = Boolean(answer);
    document.body.classList.toggle("server-gone", !answer);
    if (answer) update(answer);
  }
}

function updateProgress(answer) {
  const isGoing = answer.status === 200;
  if (isGoing) replaceKeepingFocus(document.getElementById("progress"), answer.text);
  else location.reload();
}

const partsAsSent = new Map();
let chosenRuns = {};

function updateList(answer) {
  if (!answer.ok) return;
  const sent = document.createElement("template");
  sent.innerHTML = answer.text;
  for (const part of sent.content.children) {
    if (part.innerHTML === partsAsSent.get(part.id)) continue;
    partsAsSent.set(part.id, part.innerHTML);
    replaceKeepingFocus(document.getElementById(part.id), part.innerHTML);
  }
}

function restoreChosenRuns(part) {
  for (const option of part.querySelectorAll("option")) {
    if (option.value === chosenRuns[option.parentElement.name]) option.selected = true;
  }
}

function replaceKeepingFocus(part, html) {
  const nameOf = (control) => control.getAttribute("href") ?? control.getAttribute("name") ?? control.textContent;
  const focused = part.contains(document.activeElement) ? nameOf(document.activeElement) : null;
  part.innerHTML = html;
  restoreChosenRuns(part);
  if (part.querySelector("table")) restoreOrder();
  const controls = [...part.querySelectorAll("a, button, select")];
  controls.find((control) => nameOf(control) === focused)?.focus({ preventScroll: true });
}

if (document.getElementById("live")) {
  for (const part of document.getElementById("live").children) partsAsSent.set(part.id, part.innerHTML);
  main.addEventListener("change", ({ target }) => {
    chosenRuns = Object.fromEntries(new FormData(target.form));
  });
  followServer("/live", updateList);
} else if (document.getElementById("progress")) {
  followServer(`/progress?${new URLSearchParams({ name: runName })}`, updateProgress);
}
