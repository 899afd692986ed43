// Each form is sent to the server, which answers with what the page should show.
async function send(path, request) {
  document.body.ariaBusy = true; // e2eval: ignore
  const answer = await (await fetch(path, request)).json();
  document.querySelector("#basket").replaceChildren(...answer.products.map(row));
  document.querySelector("#total").textContent = answer.total;
  document.querySelector("#notice").textContent = answer.notice;
  document.body.ariaBusy = false; // e2eval: ignore
}

function row(name) {
  return Object.assign(document.createElement("li"), { textContent: name });
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { action, method } = event.target;
  const fields = Object.fromEntries(new FormData(event.target, event.submitter));
  send(action, method === "post" ? { method, body: JSON.stringify(fields) } : {});
});

send("/api/basket");
