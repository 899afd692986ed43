// The search and filters of the tests' table, and the order of any table. The address keeps them all.
const plain = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();

function filter(form) {
  const { search, ...chosen } = Object.fromEntries(new FormData(form));
  const words = plain(search).split(/\s+/);
  let count = 0;
  for (const row of main.querySelectorAll("tbody tr")) {
    const text = plain(`${row.textContent} ${row.dataset.words}`);
    const fits = Object.entries(chosen).every(([name, value]) => !value || row.dataset[name] === value);
    row.hidden = !(fits && words.every((word) => text.includes(word)));
    count += !row.hidden;
  }
  form.querySelector("output").value = `${count} shown`;
}

main.addEventListener("shown", ({ detail: asked }) => {
  restoreOrder();
  const form = main.querySelector("form[role=search]");
  if (!form) return;
  for (const field of form.querySelectorAll("[name]")) field.value = asked.get(field.name) ?? "";
  filter(form);
});

main.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[role=search]")) return;
  keepInAddress(Object.fromEntries(new FormData(form)));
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

// The first table's order is `sort=Score` or `sort=-Score`. The next has `sort2`, and so on.
const orderName = (position) => (position ? `sort${position + 1}` : "sort");

function restoreOrder() {
  const { asked } = address();
  main.querySelectorAll("table").forEach((table, position) => {
    const [, minus, name] = asked.get(orderName(position))?.match(/^(-?)(.*)/s) ?? [];
    const heading = [...table.querySelectorAll("thead th")].find((cell) => cell.textContent === name);
    if (heading) sortBy(heading, minus ? -1 : 1);
  });
}

function sortBy(heading, sign) {
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const keyOf = ({ cells: { [heading.cellIndex]: cell } }) => cell?.dataset.order ?? cell?.textContent.trim();
  const rows = [...body.rows];
  // Rows that are alike keep their first order, so that an address always gives the same list.
  rows.forEach((row, position) => (row.firstPosition ??= position));
  // What has no value comes last either way.
  const order = (a, b) => !keyOf(a) - !keyOf(b) || sign * compare(keyOf(a), keyOf(b)) || a.firstPosition - b.firstPosition;
  body.append(...rows.sort(order));
}

main.addEventListener("click", ({ target }) => {
  const heading = target.closest("th button")?.parentElement;
  if (!heading) return;
  const position = [...main.querySelectorAll("table")].indexOf(heading.closest("table"));
  keepInAddress({ [orderName(position)]: `${heading.ariaSort === "ascending" ? "-" : ""}${heading.textContent}` });
  restoreOrder();
});

if (!views.size) restoreOrder();
