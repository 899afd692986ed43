"""This application punishes haste: its data is in memory, a thread finishes its exports, and its passes expire."""

import threading
import time

from flask import Flask, request

EXPORT_SECONDS = 0.6
PASS_SECONDS = 1.5

app = Flask(__name__)
notes = ["Water the plants"]
export = {"state": "none", "lines": 0}
visitor = {"until": 0}


@app.get("/")
def page():
    return app.send_static_file("index.html")


@app.route("/notes", methods=["GET", "POST"])
def list_notes():
    if request.method == "POST":
        notes.append(request.json["text"])
    return notes


@app.route("/export", methods=["GET", "POST"])
def export_notes():
    if request.method == "POST":
        export.update(state="running")
        threading.Timer(EXPORT_SECONDS, lambda: export.update(state="done", lines=len(notes))).start()
    return export


@app.route("/pass", methods=["GET", "POST"])
def visitors_pass():
    if request.method == "POST":
        visitor["until"] = time.time() + PASS_SECONDS
    return {"valid": time.time() < visitor["until"]}
