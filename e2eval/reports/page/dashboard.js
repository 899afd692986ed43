// What only a served page has: labels, and progress.
const SECONDS_BETWEEN_LOOKS = 2;

main.addEventListener("click", async ({ target }) => {
  const group = target.closest("button[value]")?.closest("[data-focus]");
  if (!group) return;
  const status = target.ariaPressed === "true" ? null : target.value;
  const body = JSON.stringify({ source_record_key: group.dataset.key, focus: group.dataset.focus, expected_status: status });
  const answer = await fetch("/labels", { method: "POST", body }).catch(() => null);
  group.querySelector("output").value = answer?.ok ? "Saved" : `Not saved. ${(await answer?.text()) ?? "The server is gone."}`;
  if (answer?.ok) press(group, status);
});

function press(group, status) {
  for (const button of group.querySelectorAll("button")) button.ariaPressed = button.value === status;
}

main.addEventListener("shown", async () => {
  const groups = main.querySelectorAll("[data-focus]");
  const labels = groups.length ? await (await fetch("/labels")).json() : [];
  for (const group of groups) {
    const { key, focus } = group.dataset;
    press(group, labels.find((label) => label.source_record_key === key && label.focus === focus)?.expected_status);
  }
});

async function follow(last) {
  const answer = await fetch("/live").catch(() => null);
  const text = answer?.ok ? await answer.text() : last;
  const live = document.getElementById("live");
  if (text !== last) {
    const focused = live.contains(document.activeElement) && document.activeElement.getAttribute("href");
    live.innerHTML = text;
    [...live.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
  }
  setTimeout(follow, 1000 * SECONDS_BETWEEN_LOOKS, text);
}

if (document.getElementById("live")) setTimeout(follow, 1000 * SECONDS_BETWEEN_LOOKS);
