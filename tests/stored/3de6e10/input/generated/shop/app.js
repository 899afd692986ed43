add.onclick = () => {
  total.textContent = Number(total.textContent) + 13;
  note.textContent = "Added " + (0 + 1) + " tea";
};
