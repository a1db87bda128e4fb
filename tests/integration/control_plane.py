"""A real Kubernetes control plane on loopback. No container runs: tests act as the kubelet."""

import base64
import json
import secrets
import ssl
import subprocess
import threading
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from harness import Json, free_port, installed, server, wait_until

IDENTITIES = {
    "server": "/CN=localhost",
    "admin": "/O=system:masters/CN=admin",
    # It has the admin's rights, and its requests are audited.
    "operator": "/O=system:masters/O=audited/CN=operator",
}
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "userGroups": ["audited"]}, {"level": "None"}],
}


class ControlPlane:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.kubelet_port = 0
        self.reader_token = secrets.token_hex(24)
        # By "NAMESPACE/POD/CONTAINER.log" or ".previous.log".
        self.logs: dict[str, str] = {}

        self._make_certificate("ca", "/CN=test-ca", "-addext", "keyUsage=critical,keyCertSign")
        for name, subject in IDENTITIES.items():
            self._make_certificate(
                name,
                subject,
                *["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"],
                *["-addext", "subjectAltName=IP:127.0.0.1,DNS:api.test"],
            )
        (folder / "tokens.csv").write_text(f"{self.reader_token},reader,reader,readers\n")
        (folder / "audit-policy.json").write_text(json.dumps(AUDIT_POLICY))
        self.admin = self.kubeconfig("admin", self.certificate_data("admin"))

        tls = ssl.create_default_context(cafile=folder / "ca.crt")
        tls.load_cert_chain(folder / "admin.crt", folder / "admin.key")
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
        )

    def _make_certificate(self, name: str, subject: str, *options: str) -> None:
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc -days 2"
        files = ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
        command = [*new.split(), *files, "-subj", subject, *options]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def encoded(self, file: str) -> str:
        return base64.b64encode((self.folder / file).read_bytes()).decode()

    def certificate_data(self, name: str) -> Json:
        return {
            "client-certificate-data": self.encoded(f"{name}.crt"),
            "client-key-data": self.encoded(f"{name}.key"),
        }

    def kubeconfig(self, name: str, user: Json, cluster: Json | None = None) -> Path:
        cluster = cluster or {"certificate-authority-data": self.encoded("ca.crt")}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": {"server": self.url, **cluster}}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        }
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    def request(self, method: str, path: str, body: Json | None = None) -> Any:
        """As the admin. A PATCH is a merge patch."""
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(
            self.url + path, data, {"Content-Type": media}, method=method
        )
        try:
            with self._opener.open(request, timeout=60) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            raise LookupError(f"{method} {path}: {error.read().decode()}") from error

    def has(self, path: str) -> bool:
        try:
            return bool(self.request("GET", path))
        except (LookupError, OSError):
            return False

    def kubectl(self, *arguments: str | Path) -> str:
        command = [installed("kubernetes", "kubectl"), "--kubeconfig", self.admin, *arguments]
        env = {"HOME": str(self.folder)}
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout

    def audit(self) -> list[Json]:
        """Every request that the operator has made."""
        return [json.loads(line) for line in (self.folder / "audit.log").read_text().splitlines()]


@contextmanager
def log_server(plane: ControlPlane) -> Iterator[int]:
    """The part of a kubelet that the API server asks for logs. Gives its port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            query = dict(parse_qsl(url.query))
            suffix = ".previous.log" if query.get("previous") == "true" else ".log"
            log = plane.logs.get(url.path.removeprefix("/containerLogs/") + suffix)
            lines = (log or "the container has no such log").splitlines(keepends=True)
            self.send_response(400 if log is None else 200)
            self.end_headers()
            self.wfile.write("".join(lines[-int(query.get("tailLines", 0)) :]).encode())

        def log_message(self, *_: object) -> None:
            """Suppresses the access log."""

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(plane.folder / "server.crt", plane.folder / "server.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as kubelet:
        kubelet.socket = tls.wrap_socket(kubelet.socket, server_side=True)
        threading.Thread(target=kubelet.serve_forever, daemon=True).start()
        try:
            yield kubelet.server_port
        finally:
            kubelet.shutdown()


@contextmanager
def running_control_plane(folder: Path) -> Iterator[ControlPlane]:
    plane = ControlPlane(folder)
    with ExitStack() as running:

        def start(program: str, port: int, options: str) -> None:
            command: list[str | Path] = [installed("kubernetes", program), *options.split()]
            running.enter_context(server(command, folder, port))

        etcd_port = free_port()
        etcd, peer = f"http://127.0.0.1:{etcd_port}", f"http://127.0.0.1:{free_port()}"
        start(
            "etcd",
            etcd_port,
            f"""--name=test --data-dir=etcd --listen-client-urls={etcd}
            --advertise-client-urls={etcd} --listen-peer-urls={peer}
            --initial-advertise-peer-urls={peer} --initial-cluster=test={peer}""",
        )
        serving = """--bind-address=127.0.0.1 --tls-cert-file=server.crt
            --tls-private-key-file=server.key"""
        # The endpoint reconciler cannot publish a loopback address. The watch cache needs a newer
        # etcd. TaintNodesByCondition would taint every new node as not ready.
        start(
            "kube-apiserver",
            plane.port,
            f"""{serving} --secure-port={plane.port} --etcd-servers={etcd}
            --advertise-address=127.0.0.1 --service-cluster-ip-range=10.96.0.0/24
            --endpoint-reconciler-type=none --watch-cache=false
            --disable-admission-plugins=TaintNodesByCondition
            --client-ca-file=ca.crt --token-auth-file=tokens.csv --authorization-mode=RBAC
            --service-account-issuer={plane.url} --service-account-key-file=server.crt
            --service-account-signing-key-file=server.key
            --kubelet-certificate-authority=ca.crt --kubelet-preferred-address-types=InternalIP
            --audit-policy-file=audit-policy.json --audit-log-path=audit.log""",
        )
        wait_until(lambda: plane.has("/api/v1/namespaces/default"), "the API server")
        plane.kubelet_port = running.enter_context(log_server(plane))

        client = f"{serving} --kubeconfig=admin.kubeconfig --leader-elect=false"
        port = free_port()
        start("kube-scheduler", port, f"{client} --secure-port={port}")
        # Nothing sends heartbeats, so the node lifecycle controller would mark every node down.
        port = free_port()
        start(
            "kube-controller-manager",
            port,
            f"""{client} --secure-port={port} --controllers=*,-node-lifecycle-controller
            --flex-volume-plugin-dir=flex --kube-api-qps=200 --kube-api-burst=200""",
        )
        account = "/api/v1/namespaces/default/serviceaccounts/default"
        wait_until(lambda: plane.has(account), "the controllers")
        yield plane
