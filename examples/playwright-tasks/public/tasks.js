const find = (selector) => document.querySelector(selector);

async function ask(path, sent) {
  const response = await fetch(path, sent && { method: "POST", body: JSON.stringify(sent) });
  return response.json();
}

function show({ user, tasks, total }) {
  find("#login").hidden = Boolean(user);
  find("main").hidden = !user;
  if (!user) return;
  find("#greeting").textContent = `Hello, ${user}`;
  const items = tasks.map((task) => Object.assign(document.createElement("li"), { textContent: task.title }));
  find("ul").replaceChildren(...items);
  find("[role=status]").textContent = `${total} hours planned, ${40 - total} free`;
}

find("#login").addEventListener("submit", async (event) => {
  event.preventDefault();
  await ask("/api/login", { name: event.target.user.value });
  show(await ask("/api/tasks"));
});

find("#add").addEventListener("submit", async (event) => {
  event.preventDefault();
  const answer = await ask("/api/tasks", { title: event.target.task.value, hours: Number(event.target.hours.value) });
  if (answer.error) find("[role=alert]").textContent = answer.error;
  else show(answer);
});

ask("/api/tasks").then(show);
