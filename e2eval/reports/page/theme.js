// The reader's choice of light or dark. A browser may refuse storage to a local file, and the choice then lasts one visit.
{
  const KEY = "e2eval-theme";
  const { style } = document.documentElement;
  try {
    style.colorScheme = localStorage.getItem(KEY) ?? "";
  } catch {}

  document.getElementById("theme").addEventListener("click", () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    try {
      localStorage.setItem(KEY, style.colorScheme);
    } catch {}
  });
}
