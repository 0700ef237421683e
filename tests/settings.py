"""For the tests that run Django in their own process."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("MARGINLAB_")]:
    del os.environ[name]
os.environ["MARGINLAB_HOME"] = tempfile.mkdtemp(prefix="marginlab-test-")
atexit.register(shutil.rmtree, os.environ["MARGINLAB_HOME"], ignore_errors=True)

from webapp.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
