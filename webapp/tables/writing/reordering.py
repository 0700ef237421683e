"""Puts the rows of a file in another order, without holding them in memory."""

import mmap
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLOCK_ROWS = 10_000


class Lines(NamedTuple):
    """Successive records, each with its line end. Only the file's last may lack one."""

    texts: list[str]
    are_rows: bool


def reordered(pieces: Iterable[Lines], order: Callable[[], NDArray[np.intp]], scratch: Path) -> Iterator[str]:
    """What stood above the rows stays there, and other lines go below. `order` is asked once every row is read."""
    lengths = array("q", [0])
    line_end = ""
    with (
        tempfile.TemporaryFile(dir=scratch) as rows,
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=scratch) as others,
    ):
        for texts, are_rows in pieces:
            line_end = line_end or texts[0][len(texts[0].rstrip("\r\n")) :] or "\n"
            if are_rows:
                encoded = [(text if text.endswith(("\r", "\n")) else text + line_end).encode() for text in texts]
                lengths.extend(map(len, encoded))
                rows.writelines(encoded)
            elif len(lengths) == 1:
                yield from texts
            else:
                others.writelines(texts)
        rows.flush()
        starts = np.cumsum(lengths)
        wanted = order()
        with mmap.mmap(rows.fileno(), 0, access=mmap.ACCESS_READ) as stored:
            for first in range(0, len(wanted), BLOCK_ROWS):
                block = wanted[first : first + BLOCK_ROWS]
                spans = zip(starts[block].tolist(), starts[block + 1].tolist(), strict=True)
                yield b"".join(stored[start:stop] for start, stop in spans).decode()
        others.seek(0)
        yield from others
