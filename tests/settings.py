"""The product's settings, for a temporary installation that owes nothing to the developer's own."""

import atexit
import os
import shutil
import sys
import tempfile

for name in [name for name in os.environ if name.startswith("MEMORYHUB_")]:
    del os.environ[name]
os.environ["MEMORYHUB_HOME"] = tempfile.mkdtemp(prefix="memoryhub-")
atexit.register(shutil.rmtree, os.environ["MEMORYHUB_HOME"], ignore_errors=True)

# The tests start hundreds of processes. Without cached bytecode, each takes three times as long to import Django.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

from memoryhub.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The real one is slow on purpose.
WHITENOISE_AUTOREFRESH = True  # Otherwise each new test client lists every static file first.
