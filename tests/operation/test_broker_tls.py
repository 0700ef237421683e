"""`rediss://` against a real Redis with a certificate of its own making."""

import shutil
import subprocess

import pytest

from tests.harness import Process
from tests.team import Service

PUBLISH = "from webapp.jobs import broker; broker.publish('job', 1, broker.TRAINING)"


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    if not (shutil.which("redis-server") and shutil.which("openssl")):
        pytest.skip("For the test of TLS: apt-get install redis-server openssl")
    folder = tmp_path_factory.mktemp("tls")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
    subprocess.run(
        [*make.split(), "-addext", "subjectAltName=DNS:localhost"], cwd=folder, check=True, capture_output=True
    )
    serve = "redis-server --bind 127.0.0.1 --port 0 --tls-port PORT --tls-auth-clients no"
    service = Service([*serve.split(), "--tls-cert-file", "cert.pem", "--tls-key-file", "key.pem"], cwd=folder)
    service.certificate = folder / "cert.pem"
    service.start()
    yield service
    service.stop()


@pytest.mark.parametrize(
    ("host", "query", "accepted"),
    [
        ("localhost", "", False),
        ("localhost", "?ssl_ca_certs={}", True),
        ("127.0.0.1", "?ssl_ca_certs={}", False),
    ],
)
def test_the_certificate_and_its_host_are_verified(redis, tmp_path, host, query, accepted):
    url = f"rediss://{host}:{redis.port}/0{query.format(redis.certificate)}"
    done = Process(tmp_path / "home", MARGINLAB_BROKER_URL=url).run("shell", "-c", PUBLISH, check=False)
    assert (done.returncode == 0, "certificate verify failed" in done.stderr) == (accepted, not accepted)
