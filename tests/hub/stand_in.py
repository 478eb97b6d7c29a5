"""As much of the Hub as uploading and downloading need, on loopback."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlparse

COMMIT = "a" * 40


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repositories = {}  # by id: kind, private, files
        self.url = f"http://127.0.0.1:{self.server_port}"
        Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content_Length": len(body),
            "X_Repo_Commit": COMMIT,
            "ETag": f'"{hashlib.sha1(body).hexdigest()}"',
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def target(self):
        name, action, rest = re.fullmatch(
            r"(?:/api)?(?:/models|/datasets|/spaces)?/([^/]+/[^/]+)/?([^/]*)/?[^/]*/?(.*)",
            unquote(urlparse(self.path).path),
        ).groups()
        return name, self.server.repositories.get(name), action, rest

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/api/validate-yaml":
            return self.reply({})
        if self.path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            exists = name in self.server.repositories
            if asked.get("sdk") == "gradio" and asked["organization"] == "free" and not asked.get("hardware"):
                return self.reply({}, 402)
            private = bool(asked.get("private")) or asked.get("visibility") == "private"
            self.server.repositories.setdefault(
                name, {"kind": asked.get("type", "model"), "private": private, "files": {}, "asked": asked}
            )
            return self.reply({"url": f"{self.server.url}/{name}"}, 409 if exists else 200)
        name, repository, action, _ = self.target()
        if action == "preupload":
            return self.reply(
                {
                    "files": [
                        {"path": file["path"], "uploadMode": "regular", "shouldIgnore": False}
                        for file in json.loads(body)["files"]
                    ]
                }
            )
        files = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
        repository["files"].update({file["path"]: base64.b64decode(file["content"]) for file in files})
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "deletedFile":
                del repository["files"][line["value"]["path"]]
        return self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{COMMIT}", "commitOid": COMMIT})

    def do_GET(self):
        name, repository, action, rest = self.target()
        if repository is None:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        files = repository["files"]
        if action == "resolve":
            return self.reply(files[rest]) if rest in files else self.reply({}, 404, X_Error_Code="EntryNotFound")
        if action == "tree":
            listed = [path for path in files if path.startswith(rest)]
            return self.reply(
                [
                    {
                        "type": "file",
                        "path": path,
                        "size": len(files[path]),
                        "oid": hashlib.sha1(files[path]).hexdigest(),
                    }
                    for path in listed
                ]
            )
        return self.reply(
            {
                "id": name,
                "sha": COMMIT,
                "private": repository["private"],
                "siblings": [{"rfilename": path} for path in files],
            }
        )

    do_HEAD = do_GET
