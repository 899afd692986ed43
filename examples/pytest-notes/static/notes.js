const element = (id) => document.getElementById(id);

element("add").addEventListener("click", async () => {
  const response = await fetch("/notes", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ text: element("text").value }),
  });
  const answer = await response.json();
  if (!response.ok) {
    element("error").textContent = answer.error;
    return;
  }
  const item = document.createElement("li");
  item.textContent = answer.text;
  element("notes").append(item);
  element("words").textContent = answer.words + " words";
});
