const byId = (id) => document.getElementById(id);

async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await fetch(path, options)).json();
}

function showNotes(notes) {
  byId("notes").innerHTML = notes.map((note) => `<li>${note}</li>`).join("");
  byId("count").textContent = notes.length + (notes.length === 1 ? " note" : " notes");
}

async function showExport() {
  const found = await ask("/export");
  byId("state").textContent = found.state === "done" ? "Exported " + found.lines : "Not ready";
  return found.state !== "done";
}

async function watchExport() {
  if (await showExport()) setTimeout(watchExport, 250);
}

byId("add").addEventListener("click", async () => {
  const text = byId("text").value.trim();
  if (text.length > 0) showNotes(await ask("/notes", { text }));
  byId("text").value = "";
});
byId("export").addEventListener("click", () => ask("/export", {}));
byId("watch").addEventListener("click", () => ask("/export", {}).then(watchExport));
byId("refresh").addEventListener("click", showExport);
byId("issue").addEventListener("click", () => ask("/pass", {}).then(() => (byId("door").textContent = "Issued")));
byId("enter").addEventListener("click", async () => {
  const { valid } = await ask("/pass");
  byId("door").textContent = valid ? "Welcome" : "Expired";
});

ask("/notes").then(showNotes);
