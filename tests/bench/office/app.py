"""This application punishes haste: its data is in memory, a thread finishes its exports, and its passes expire."""

import threading
import time
from collections import defaultdict

from flask import Flask, request

EXPORT_SECONDS = 0.6
PASS_SECONDS = 1.5

app = Flask(__name__)
# Each scenario has a desk of its own, so the suite passes in any order. Nothing ever clears a desk.
desks = defaultdict(lambda: {"notes": ["Water the plants"], "export": {"state": "none", "lines": 0}, "until": 0})


@app.get("/")
def page():
    return app.send_static_file("index.html")


@app.route("/notes", methods=["GET", "POST"])
def list_notes():
    notes = desks[request.referrer]["notes"]
    if request.method == "POST":
        notes.append(request.json["text"])
    return notes


@app.route("/export", methods=["GET", "POST"])
def export_notes():
    notes, export = desks[request.referrer]["notes"], desks[request.referrer]["export"]
    if request.method == "POST":
        export.update(state="running")
        threading.Timer(EXPORT_SECONDS, lambda: export.update(state="done", lines=len(notes))).start()
    return export


@app.route("/pass", methods=["GET", "POST"])
def visitors_pass():
    visitor = desks[request.referrer]
    if request.method == "POST":
        visitor["until"] = time.time() + PASS_SECONDS
    return {"valid": time.time() < visitor["until"]}
