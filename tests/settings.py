"""For the tests that run Django in their own process."""

import atexit
import os
import shutil
import socket
import tempfile

for name in [name for name in os.environ if name.startswith("MARGINLAB_")]:
    del os.environ[name]
os.environ["MARGINLAB_HOME"] = tempfile.mkdtemp(prefix="marginlab-test-")
atexit.register(shutil.rmtree, os.environ["MARGINLAB_HOME"], ignore_errors=True)

ON_POSTGRESQL = os.environ.get("TEST_DATABASE") == "postgresql"
if ON_POSTGRESQL:  # conftest.py starts the server when a test first needs it
    with socket.create_server(("127.0.0.1", 0)) as probe:
        os.environ["MARGINLAB_DATABASE_URL"] = f"postgresql://lab@127.0.0.1:{probe.getsockname()[1]}/postgres"

from webapp.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
