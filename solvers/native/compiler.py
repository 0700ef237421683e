"""The one way in which this package compiles a function."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> Path:
    # numba notices an edit to a function's own file, but not to its callees' files.
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    texts = (text for text in map(Path.read_bytes, sources) if b"solvers.native" in text or b"numba" in text)
    root = Path(vars(config)["CACHE_DIR"] or user_cache_path("marginlab"))
    return root / hashlib.sha256(b"".join(texts)).hexdigest()[:16]


CACHE_FOLDER = _cache_folder()
# Infinities and NaN keep their meaning, which full fastmath would take away.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


def compiled(function: Function, **options: Any) -> Function:
    """Compile on first call, release the GIL, and keep the machine code for later processes."""
    settings = vars(config)
    previous = settings["CACHE_DIR"]
    settings["CACHE_DIR"] = str(CACHE_FOLDER)
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # nowhere to write
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))
    finally:
        settings["CACHE_DIR"] = previous


def in_place(function: Function) -> Function:
    """Compile a function that allocates nothing, without the reference counts that would slow its loops."""
    return compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Compile into each compiled caller, so that values stay in registers."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
