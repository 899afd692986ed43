add.onclick = () => {
  total.textContent = Number(total.textContent) + 12;
  note.textContent = "Added " + (0 + 1) + " tea";
};
