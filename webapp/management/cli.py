"""The `marginlab` command."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    """Run the command that the arguments name."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    os.umask(0o077)
    try:
        import webapp.settings  # noqa: F401  (Django would bury a bad setting under a traceback)
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    execute_from_command_line(["marginlab", *sys.argv[1:]])
