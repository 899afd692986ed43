let share = 1;

async function update(options) {
  document.body.ariaBusy = true;
  try {
    const lines = await (await fetch("/api/cart", options)).json();
    const items = lines.map((line) => `<li>${line.quantity} x ${line.product}</li>`);
    const sum = lines.reduce((before, line) => before + line.quantity * line.price, 0);
    document.getElementById("cart").innerHTML = items.join("");
    document.getElementById("total").textContent = (sum * share).toFixed(2);
  } finally {
    document.body.ariaBusy = false;
  }
}

for (const button of document.querySelectorAll("[data-product]")) {
  button.addEventListener("click", () =>
    update({
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ product: button.dataset.product }),
    }),
  );
}

document.getElementById("apply").addEventListener("click", () => {
  const isValid = document.getElementById("coupon").value === "HALF";
  share = isValid ? 0.5 : 1;
  document.getElementById("message").textContent = isValid ? "Coupon applied" : "Unknown coupon";
  update();
});

update();
