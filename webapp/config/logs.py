"""Keeps secrets out of the log."""

import logging
import re

SECRET = re.compile(r"(/shared/\w+/|/join/|\bmlab_)[\w-]+")


class RedactingFormatter(logging.Formatter):
    """An error's path or traceback may hold a share link, an invitation or a token."""

    def format(self, record: logging.LogRecord) -> str:
        return SECRET.sub(r"\1…", super().format(record))
