// A report's views wait as text until the address names one, which keeps a large report quick to open.
const main = document.querySelector("main");
const views = new Map([...document.querySelectorAll("script[data-view]")].map((view) => [view.dataset.view, view]));
let shown;

function show(event) {
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = views.has(wanted) ? wanted : "";
  const asked = new URLSearchParams(query);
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
}

if (views.size) {
  addEventListener("hashchange", show);
  addEventListener("DOMContentLoaded", () => show());
}

document.getElementById("skip").addEventListener("click", () => main.focus());
document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
