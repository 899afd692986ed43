"""A tea shop with a login, and a cart in SQLite."""

import sqlite3

from flask import Flask, g, redirect, render_template, request, session

PRICES = {"Sencha": 6, "Assam": 4}

app = Flask(__name__)
app.secret_key = "only an example"


def database():
    if "database" not in g:
        g.database = sqlite3.connect("shop.db", isolation_level=None)
        g.database.execute("create table if not exists cart (customer, product)")
    return g.database


@app.route("/login", methods=["GET", "POST"])
def login():
    if request.form.get("password") != "tea":
        return render_template("login.html")
    session["customer"] = request.form["name"]
    return redirect("/")


@app.get("/")
def shop():
    return render_template("shop.html", prices=PRICES) if "customer" in session else redirect("/login")


@app.route("/api/cart", methods=["GET", "POST", "DELETE"])
def cart():
    customer = session["customer"]
    if request.method == "POST":
        database().execute("insert into cart values (?, ?)", (customer, request.json["product"]))
    elif request.method == "DELETE":
        database().execute("delete from cart where customer = ?", (customer,))
    rows = database().execute("select product, count(*) from cart where customer = ? group by product", (customer,))
    return [{"product": product, "quantity": quantity, "price": PRICES[product]} for product, quantity in rows]
