import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.browser.conftest import evaluated  # noqa: F401


class Counting(BaseHTTPRequestHandler):
    def do_OPTIONS(self):
        self.send_response(200)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Access-Control-Allow-Headers", "authorization")
        self.send_header("Content-Type", "application/json")
        self.send_header("Set-Cookie", "session=s3cr3t-cookie")
        self.end_headers()

    def do_GET(self):
        self.server.count += 1
        self.do_OPTIONS()
        self.wfile.write(json.dumps({"count": self.server.count, "access_token": "s3cr3t-token"}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Counting) as counting:
        counting.count = 0
        threading.Thread(target=counting.serve_forever, args=(0.01,), daemon=True).start()
        yield counting
        counting.shutdown()
