import threading

import pytest
from app import create_app
from playwright.sync_api import Page
from werkzeug.serving import make_server


class NotesPage:
    def __init__(self, page: Page):
        self.page = page
        self.items = page.get_by_role("listitem")
        self.words = page.locator("#words")
        self.error = page.get_by_role("alert")

    def add(self, text):
        self.page.get_by_label("New note").fill(text)
        self.page.get_by_role("button", name="Add").click()


@pytest.fixture
def server_url():
    server = make_server("127.0.0.1", 0, create_app())
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


@pytest.fixture
def notes(page, server_url):
    page.goto(server_url)
    return NotesPage(page)
