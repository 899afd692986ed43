"""A list of notes, which counts their words."""

from flask import Flask, render_template, request

LONGEST_NOTE = 40


def count_words(notes: list[str]) -> int:
    total = 0
    for note in notes:
        total += len(note.split())
    return total


def create_app() -> Flask:
    app = Flask(__name__)
    notes = ["Water the plants"]

    @app.get("/")
    def index():
        return render_template("notes.html", notes=notes, words=count_words(notes))

    @app.post("/notes")
    def add():
        text = request.json["text"].strip()
        if len(text) > LONGEST_NOTE:
            return {"error": "That note is too long."}, 400
        notes.append(text)
        return {"text": text, "words": count_words(notes)}

    return app
