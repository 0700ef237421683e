"""Sentences for failures of the machine, which are neither the user's fault nor a bug."""

import errno

from django.db import IntegrityError, InterfaceError, OperationalError

from webapp.errors import UserError, WrongState


class OutOfService(UserError):
    """Worth trying again later."""

    status = 503
    code = "unavailable"


class StorageFull(UserError):
    """The server's disk, not the user's quota."""

    status = 507
    code = "storage_full"


def as_refusal(error: BaseException) -> UserError | None:
    """What to tell the user of an error. None if it is a bug."""
    if isinstance(error, UserError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return StorageFull("The server's disk is full. Delete what you no longer need, or tell its operator.")
    if isinstance(error, OperationalError | InterfaceError):
        return OutOfService("The database is out of reach for now. Try again in a moment.")
    if isinstance(error, IntegrityError):
        return WrongState("Something that this needs was changed or deleted meanwhile. Try again.")
    if isinstance(error, MemoryError):
        return OutOfService("There was not enough memory. Use fewer rows or features.", code="out_of_memory")
    return None
