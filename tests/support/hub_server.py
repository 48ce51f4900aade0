"""A loopback stand-in for the Hugging Face Hub, enough for the real client's transfers."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from huggingface_hub import constants

TOKEN = "loopback-token"
REPO = r"([^/]+/[^/]+)"


@dataclass
class Repo:
    private: bool
    commits: dict[str, dict[str, bytes]] = field(default_factory=dict)
    refs: dict[str, str] = field(default_factory=dict)

    @property
    def files(self):
        return self.commits[self.refs["main"]]

    def commit(self, files):
        sha = hashlib.sha1(f"{id(self)} {len(self.commits)}".encode()).hexdigest()
        self.commits[sha], self.refs["main"] = files, sha
        return sha


class Refused(Exception):
    pass


class Hub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs, self.requests = {}, {}, []
        self.breaking = None
        """Requests whose "METHOD path" matches this pattern lose their connection midway."""

    def environment(self, home):
        """For a client in another process, with its own Hub cache under `home`."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_OFFLINE": "0",
            "NO_PROXY": "127.0.0.1",
        }


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        path = unquote(urlsplit(self.path).path)
        request = f"{self.command} {path}"
        self.server.requests.append(request)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.broken = self.server.breaking and re.search(self.server.breaking, request)
        if self.broken and "/resolve/" not in path:
            return None
        try:
            for pattern, method in ROUTES.items():
                if match := re.fullmatch(pattern, request):
                    return method(self, *match.groups())
            raise Refused(404, "NoRoute")
        except Refused as refusal:
            status, code = refusal.args
            return self.reply({"error": code}, status, {"X-Error-Code": code})

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def reply(self, content, status=200, headers=None):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: len(content) // 2] if self.broken else content)

    @property
    def trusted(self):
        return self.headers.get("Authorization") == f"Bearer {TOKEN}"

    def repo(self, name):
        repo = self.server.repos.get(name)
        if repo is None or ((repo.private or self.command == "POST") and not self.trusted):
            raise Refused(404 if self.trusted else 401, "RepoNotFound")
        return repo

    def at(self, name, revision):
        repo = self.repo(name)
        if (sha := repo.refs.get(revision, revision)) not in repo.commits:
            raise Refused(404, "RevisionNotFound")
        return sha, repo.commits[sha]

    def create(self):
        if not self.trusted:
            raise Refused(401, "Unauthorized")
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        exists = name in self.server.repos
        if not exists:
            self.server.repos[name] = Repo(asked.get("visibility") == "private")
            self.server.repos[name].commit({".gitattributes": b""})
        self.reply({"url": f"{self.server.url}/{name}"}, 409 if exists else 200)

    def validate(self):
        header = yaml.safe_load(json.loads(self.body)["content"].split("---\n")[1])
        errors = [] if isinstance(header.get("license"), str) else [{"message": "no license"}]
        self.reply({"errors": errors, "warnings": []}, 400 if errors else 200)

    def preupload(self, name):
        self.repo(name)
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "regular" if path.endswith((".md", ".json")) else "lfs" for path in paths}
        files = [
            {"path": p, "uploadMode": mode, "shouldIgnore": False} for p, mode in modes.items()
        ]
        self.reply({"files": files})

    def batch(self, name):
        self.repo(name)
        objects = json.loads(self.body)["objects"]
        for each in objects:
            if each["oid"] not in self.server.blobs:
                each["actions"] = {"upload": {"href": f"{self.server.url}/lfs/{each['oid']}"}}
        self.reply({"objects": objects})

    def store(self, oid):
        if hashlib.sha256(self.body).hexdigest() != oid:
            raise Refused(400, "BadHash")
        self.server.blobs[oid] = self.body
        self.reply({})

    def commit(self, name):
        repo = self.repo(name)
        files = dict(repo.files)
        for line in map(json.loads, self.body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif kind == "deletedFile":
                del files[value["path"]]
        sha = repo.commit(files)
        self.reply({"commitOid": sha, "commitUrl": f"{self.server.url}/{name}/commit/{sha}"})

    def info(self, name, revision):
        sha, files = self.at(name, revision)
        siblings = [{"rfilename": path} for path in files]
        self.reply(
            {"id": name, "sha": sha, "private": self.repo(name).private, "siblings": siblings}
        )

    def tree(self, name, revision):
        files = self.at(name, revision)[1].items()
        self.reply([{"type": "file", "path": p, "size": len(c), "oid": _oid(c)} for p, c in files])

    def resolve(self, name, revision, path):
        sha, files = self.at(name, revision)
        if path not in files:
            raise Refused(404, "EntryNotFound")
        self.reply(files[path], 200, {"ETag": f'"{_oid(files[path])}"', "X-Repo-Commit": sha})


def _oid(content):
    return hashlib.sha1(content).hexdigest()


ROUTES = {
    "POST /api/repos/create": Handler.create,
    "POST /api/validate-yaml": Handler.validate,
    f"POST /api/models/{REPO}/preupload/main": Handler.preupload,
    rf"POST /{REPO}\.git/info/lfs/objects/batch": Handler.batch,
    "PUT /lfs/(.+)": Handler.store,
    f"POST /api/models/{REPO}/commit/main": Handler.commit,
    f"GET /api/models/{REPO}/revision/(.+)": Handler.info,
    f"GET /api/models/{REPO}/tree/([^/]+)": Handler.tree,
    f"(?:GET|HEAD) /{REPO}/resolve/([^/]+)/(.+)": Handler.resolve,
}


@contextmanager
def loopback_hub(home):
    """Serve a Hub, and point this process's client at it, with an empty cache under `home`."""
    with Hub() as hub, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in hub.environment(home).items():
            patch.setenv(name, value)
        # The client read its environment when it was imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        patch.setattr(constants, "ENDPOINT", hub.url)
        patch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        try:
            yield hub
        finally:
            hub.shutdown()
