// A report's views wait as text until the address names one, which keeps a large report quick to open.
const main = document.querySelector("main");
const views = new Map([...document.querySelectorAll("script[data-view]")].map((view) => [decoded(view.dataset.view), view]));
let shown;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function address() {
  const [view, query] = location.hash.slice(1).split("?");
  return { view, asked: new URLSearchParams(query) };
}

// An empty value takes its name out of the address.
function keepInAddress(values) {
  const { view, asked } = address();
  for (const [name, value] of Object.entries(values)) value ? asked.set(name, value) : asked.delete(name);
  history.replaceState(history.state, "", asked.size ? `#${view}?${asked}` : `#${view}`);
}

// A project's address may also name a line or a fault of one of its files.
function viewFor(wanted, at) {
  const project = wanted.match(/^project\/(.*)/s)?.[1];
  const holdsIt = ([name, view]) => name.startsWith(`file/${project}/`) && view.textContent.includes(`id="${at}"`);
  const file = project && at && [...views].find(holdsIt);
  if (file) return file[0];
  return views.has(wanted) ? wanted : "missing";
}

function show(event) {
  const { view, asked } = address();
  const name = viewFor(decoded(view), asked.get("at"));
  const place = history.state;
  if (name !== shown) {
    shown = name;
    main.innerHTML = views.get(name).textContent;
    document.title = `${main.querySelector("h1").textContent} · e2eval`;
    for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.getAttribute("href") === `#${name}` ? "page" : null;
    scrollTo(0, 0);
  }
  main.dispatchEvent(new CustomEvent("shown", { detail: asked }));
  const target = document.getElementById(asked.get("at"));
  main.querySelector(".target")?.classList.remove("target");
  if (target) {
    target.classList.add("target");
    target.tabIndex = -1;
    target.scrollIntoView({ block: target.matches("h2, h3") ? "start" : "center" });
  }
  if (event) (target ?? main).focus({ preventScroll: true });
  if (place) {
    controls()[place.focused]?.focus({ preventScroll: true });
    scrollTo(0, place.scroll);
  }
}

// Back and a reload lead to the place that the reader left.
const controls = () => [...main.querySelectorAll("a, button, input, select, summary")];

function rememberThePlace() {
  history.replaceState({ scroll: scrollY, focused: controls().indexOf(document.activeElement) }, "");
}

if (views.size) {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  addEventListener("DOMContentLoaded", () => show());
  for (const type of ["click", "scrollend", "beforeunload"]) addEventListener(type, rememberThePlace, true);
}

document.getElementById("skip").addEventListener("click", () => main.focus());
