"""The web server: waitress on a thread of its own."""

import ipaddress
import socket
import tempfile
import threading

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.utilities import RequestEntityTooLarge

from webapp import limits
from webapp.errors import UserError
from webapp.models import Secret


def listen(host: str, port: int) -> socket.socket:
    """Bind the port. Other machines are served only under a public URL."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise UserError(f"Cannot listen on {host}:{port}: {reason}. Choose another with --port or --host.") from None
    if not settings.PUBLIC_URL and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        listener.close()
        raise UserError("To serve other machines, set MARGINLAB_PUBLIC_URL to the address that they will use.")
    return listener


def start(listener: socket.socket) -> None:
    """Serve on the socket, and return at once."""
    settings.SECRET_KEY = Secret.shared()
    tempfile.tempdir = str(settings.SCRATCH)
    RequestEntityTooLarge.to_response = _too_large
    server = waitress.create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=8,
        connection_limit=500,
        asyncore_use_poll=True,
        ident="Marginlab",
        url_scheme="https" if settings.HTTPS else "http",
        max_request_body_size=max(settings.MAX_UPLOAD_BYTES, limits.REQUEST_BYTES) + limits.MB,
        inbuf_overflow=limits.REQUEST_BYTES + limits.MB,  # a larger body goes to disk, which a stream's rows must not
        recv_bytes=256 * 1024,
    )
    threading.Thread(target=server.run, daemon=True).start()
    threading.Thread(target=_preload, daemon=True).start()


def _too_large(error: object, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
    """waitress refuses such a body before Django sees it, and has no setting for the answer."""
    from webapp.api import errors
    from webapp.services import datasets

    refusal = datasets.too_large()
    body = errors.response(refusal.status, refusal.code, refusal.message).content
    return "413 Content Too Large", [("Content-Type", "application/json")], body


def _preload() -> None:
    """Off the path of the first page: the solvers' declarations, then the loop behind kernel plots."""
    import numpy as np

    from solvers import KernelExpansion, registry

    registry.discover()
    KernelExpansion(np.zeros((1, 1)), np.ones(1), 0.0, "rbf", 1.0, 1, 0.0).decide(np.zeros((1, 1)))
