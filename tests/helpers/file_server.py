"""An HTTP server on loopback, for the tests of downloads."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Response:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    stalls: bool = False
    """Whether the connection stays open after `body`, until the server is closed."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(path := unquote(self.path).removeprefix("/"))
        response = self.server.responses.get(path, Response(status=404))
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.body)
        if response.stalls:
            self.server.has_stalled.set()
            self.server.is_closed.wait()

    def log_message(self, *arguments):
        pass


class FileServer(ThreadingHTTPServer):
    """Serves `responses` by path, from its creation until it is closed."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.responses: dict[str, Response] = {}
        self.requested_paths: list[str] = []
        self.has_stalled, self.is_closed = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def get_url(self, path):
        return f"http://127.0.0.1:{self.server_port}/{path}"

    def add_dataset(self, name):
        """Serve a small ARFF file as `name`, and return its catalog entry."""
        body = f"@relation {name}\n@attribute x {{p,q}}\n@data\np\nq\n".encode()
        self.responses[name] = Response(body, headers={"Content-Length": str(len(body))})
        checksum = hashlib.sha256(body).hexdigest()
        return {"name": name, "url": self.get_url(name), "bytes": len(body), "sha256": checksum}

    def server_close(self):
        self.is_closed.set()
        self.shutdown()
        super().server_close()
