"""A server whose summary fails for as long as it remembers a post. Usage: python3 forgetful.py PORT"""
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = b"""<h1>Store</h1><button onclick="fetch('/items', { method: 'POST' }); this.textContent = 'Add another'">Add</button>
<button onclick="fetch('/summary')">Sum up</button><button onclick="null.print()">Print</button>"""
posts = []


class Store(BaseHTTPRequestHandler):
    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        posts.append(self.path)
        self.answer(200, b"")

    def do_GET(self):
        self.answer(500 if self.path == "/summary" and posts else 200, PAGE)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Store).serve_forever()
