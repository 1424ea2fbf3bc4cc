"""A read-only npm registry on loopback, so that npm itself chooses, fetches and upgrades the packages under test."""

import hashlib
import json
import tarfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote


class Registry(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bodies: dict[str, bytes] = {}

    def offer(self, folder: Path) -> None:
        """Makes each tarball of a folder the latest version of its package."""
        for tarball in folder.glob("*.tgz"):
            with tarfile.open(tarball) as archive:
                file = archive.extractfile("package/package.json")
                assert file, tarball
                manifest = json.load(file)
            body = self.bodies[f"/-/{tarball.name}"] = tarball.read_bytes()
            manifest["dist"] = {"tarball": f"{self.url}/-/{tarball.name}", "shasum": hashlib.sha1(body).hexdigest()}
            name, version = manifest["name"], manifest["version"]
            versions: dict[str, Any] = json.loads(self.bodies.get(f"/{name}", b"{}")).get("versions", {})
            listing = {"name": name, "dist-tags": {"latest": version}, "versions": {**versions, version: manifest}}
            self.bodies[f"/{name}"] = json.dumps(listing).encode()


class _Handler(BaseHTTPRequestHandler):
    server: Registry

    def do_GET(self) -> None:
        body = self.server.bodies.get(unquote(self.path))
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving() -> Iterator[Registry]:
    with Registry() as registry:
        threading.Thread(target=registry.serve_forever, daemon=True).start()
        try:
            yield registry
        finally:
            registry.shutdown()
