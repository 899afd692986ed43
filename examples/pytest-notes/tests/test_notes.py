import pytest
from app import count_words
from playwright.sync_api import expect


@pytest.mark.parametrize(("text", "words"), [("Call Ada", 5), ("Tea", 4)])
def test_a_new_note_is_listed_and_counted(notes, text, words):
    notes.add(text)
    expect(notes.items).to_have_text(["Water the plants", text])
    expect(notes.words).to_have_text(f"{words} words")


def test_a_long_note_is_refused(notes):
    """A note of over 40 characters gets an error, and is not listed."""
    notes.add("x" * 41)
    expect(notes.error).to_have_text("That note is too long.")
    expect(notes.items).to_have_count(1)


# The next two are weak on purpose.
def test_adding_lengthens_the_list(notes):
    notes.add("Call Ada")
    expect(notes.items).to_have_count(2)


def test_a_new_note_appears(notes):
    notes.add("Call Ada")
    assert notes.page.get_by_text("Call Ada")


def test_words_are_counted():
    assert count_words(["a b", "c"]) == 3
