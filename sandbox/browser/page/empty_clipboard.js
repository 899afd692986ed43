// The clipboard is the one thing that browser contexts share.
document.addEventListener("copy", (event) => {
  event.clipboardData.setData("text/plain", "");
  event.preventDefault();
});
document.execCommand("copy");
