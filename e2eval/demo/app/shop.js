const byId = (id) => document.getElementById(id);

function addTea({ tea, price }) {
  const row = document.createElement("li");
  row.textContent = tea;
  byId("basket").append(row);
  byId("total").value = Number(byId("total").value) + Number(price);
}

function quoteDelivery() {
  const weight = Number(byId("weight").value);
  byId("delivery").value = weight > 5 ? "too heavy" : 3 + weight * 2;
}

byId("newsletter").onsubmit = (event) => {
  event.preventDefault();
  const email = byId("email").value;
  if (!email.includes("@")) {
    byId("notice").textContent = "That is not an email address";
    return;
  }
  localStorage.setItem("subscriber", email);
  byId("notice").textContent = "Thank you";
};
