"""From DataFrames and arrays to what the server takes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from marginlab_client.connection import MarginlabError

BATCH_ROWS = 5000
BATCH_CELLS = 100_000
MISSING = "<NA>"


def as_frame(data: Any, names: list[str] | None = None) -> pd.DataFrame:
    """An array's columns take `names`, or x1, x2 and so on. A dict of single values is one row."""
    if isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values())):
        data = [data]
    if isinstance(data, pd.Series):
        data = data.to_frame().T.infer_objects()
    frame = pd.DataFrame(data)
    if not isinstance(data, pd.DataFrame | Mapping) and isinstance(frame.columns, pd.RangeIndex):
        if names is not None and len(names) != frame.shape[1]:
            raise MarginlabError(f"An array needs {len(names)} columns here, in this order: {', '.join(names)}.")
        frame.columns = names or [f"x{at + 1}" for at in range(frame.shape[1])]
    frame = frame.set_axis([tidy(name) or f"column {at + 1}" for at, name in enumerate(frame.columns)], axis=1)
    if not frame.columns.is_unique:
        raise MarginlabError(f"The column {frame.columns[frame.columns.duplicated()][0]!r} appears twice. Rename one.")
    return frame


def tidy(name: Any) -> str:
    """A column's name as the server keeps it."""
    return " ".join(str(name).split())


def labelled(frame: pd.DataFrame, y: Any, name: str) -> pd.DataFrame:
    """With the labels `y`, if there are any, as one more column."""
    if y is not None and name in frame:
        raise MarginlabError(f"The labels would replace the column {name!r}. Drop that column, or rename the labels.")
    return frame if y is None else frame.assign(**{name: np.asarray(y)})


def as_upload(frame: pd.DataFrame) -> tuple[bytes, dict[str, Any]]:
    """CSV, with options that leave the server nothing to guess."""
    exact = {"encoding": "utf-8", "delimiter": ",", "decimal": ".", "header": True, "skip_rows": 0, "fold_case": False}
    types = {name: _type(column) for name, column in frame.items()}
    blank = frame.isna()
    for name, column in frame.select_dtypes(["object", "string"]).items():
        blank[name] |= column.astype(str).str.strip() == ""
    frame = _widened(frame)
    empty = blank.all(axis=1)
    if empty.any():  # a line of blanks would be no row
        first = frame.columns[0]
        frame = frame.assign(**{first: frame[first].astype(object).mask(empty, MISSING)})
    content = frame.to_csv(index=False, lineterminator="\r\n").encode()
    return content, exact | {"keep_totals": True, "missing": [MISSING], "types": types}


def _widened(frame: pd.DataFrame) -> pd.DataFrame:
    """So that a float32 has the same digits in an upload as in a prediction."""
    return frame.astype(dict.fromkeys(frame.select_dtypes("float32").columns, "float64"))


def _type(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(column):
        return "category"
    if pd.api.types.is_datetime64_any_dtype(column):
        return "date"
    return "number" if pd.api.types.is_numeric_dtype(column.infer_objects()) else "string"


def batches(frame: pd.DataFrame, wanted: list[str] | None, most: int = BATCH_ROWS) -> Iterator[list[dict[str, Any]]]:
    """JSON rows, with only the columns that the model needs."""
    frame = frame[[name for name in wanted if name in frame]] if wanted and set(wanted) & set(frame) else frame
    size = min(most, max(30, BATCH_CELLS // max(1, frame.shape[1])))
    names = list(frame)
    for start in range(0, len(frame), size):
        part = frame.iloc[start : start + size]
        columns = [(c.astype(object).where(c.notna(), None) if c.hasnans else c).tolist() for _, c in part.items()]
        yield [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def label_values(labels: Any) -> dict[str, Any]:
    """Each label by the text that the server knows it as."""
    distinct = pd.Series(labels).dropna().drop_duplicates().tolist()
    return {label_text(label): label for label in distinct}


def label_text(label: Any) -> str:
    """A label as the server knows it."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label).strip()


def of_answer(answer: dict[str, Any], labels: list[Any]) -> pd.DataFrame:
    """For two classes, the positive one's `score` and `probability`; with more, a column of each for every class."""
    classes = answer["classes"]
    is_binary = len(classes) == 2
    part = pd.DataFrame(answer["scores"], columns=["score"] if is_binary else [f"score {label}" for label in classes])
    part.insert(0, "prediction", labels)
    if answer["confidence"] is not None:
        part["confidence"] = answer["confidence"]
    if answer.get("probabilities") is None:
        return part
    probabilities = pd.DataFrame(answer["probabilities"], columns=classes)
    if is_binary:
        return part.assign(probability=probabilities[answer["positive_class"]])
    return pd.concat([part, probabilities.add_prefix("probability ")], axis=1)
