// The search and filters of the tests' table, which the address keeps, and the order of any table.
function filter(form) {
  const { search, ...chosen } = Object.fromEntries(new FormData(form));
  const words = search.toLowerCase().split(/\s+/);
  let count = 0;
  for (const row of main.querySelectorAll("tbody tr")) {
    const text = `${row.textContent} ${row.dataset.words}`.toLowerCase();
    const fits = Object.entries(chosen).every(([name, value]) => !value || row.dataset[name] === value);
    row.hidden = !(fits && words.every((word) => text.includes(word)));
    count += !row.hidden;
  }
  form.querySelector("output").value = `${count} shown`;
}

main.addEventListener("shown", ({ detail: asked }) => {
  const form = main.querySelector("form[role=search]");
  if (!form) return;
  for (const field of form.querySelectorAll("[name]")) field.value = asked.get(field.name) ?? "";
  filter(form);
});

main.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[role=search]")) return;
  history.replaceState(null, "", `#tests?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`);
  filter(form);
});
main.addEventListener("submit", (event) => event.target.matches("[role=search]") && event.preventDefault());

addEventListener("keydown", (event) => {
  if (event.key !== "/" || !views.size || event.target.matches("input, select")) return;
  event.preventDefault();
  if (shown !== "tests") history.pushState(null, "", "#tests");
  show();
  main.querySelector("[name=search]").focus();
});

main.addEventListener("click", ({ target }) => {
  const heading = target.closest("th button")?.parentElement;
  if (!heading) return;
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const keyOf = ({ cells: { [heading.cellIndex]: cell } }) => cell.dataset.order ?? cell.textContent.trim();
  // What has no value comes last either way.
  body.append(...[...body.rows].sort((a, b) => !keyOf(a) - !keyOf(b) || sign * compare(keyOf(a), keyOf(b))));
});
