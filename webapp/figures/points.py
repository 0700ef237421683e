"""The rows on a boundary plot: by class, with rings and mistakes."""

import numpy as np

from solvers.models import Array
from webapp.figures import style
from webapp.figures.style import Trace
from webapp.figures.subject import Subject


def traces(
    subject: Subject, x: Array, y: Array, shown: Array, wrong: Array, models: list[int] | None = None
) -> list[Trace]:
    """`shown` and `wrong` are masks over the sample; `models` limits whose support vectors are ringed."""
    arrays = subject.evidence.arrays
    size = float(np.interp(np.count_nonzero(shown), [150, 2000], [8, 5]))
    xs, ys = np.array(style.rounded(x)), np.array(style.rounded(y))

    def scatter(name: str, mask: Array, marker: dict[str, object], **more: object) -> list[Trace]:
        mask = mask & shown
        where = {"x": xs[mask].tolist(), "y": ys[mask].tolist(), "customdata": arrays["row"][mask].tolist()}
        return [{"type": "scatter", "mode": "markers", "name": name, "marker": marker, **where, **more}] * bool(
            mask.any()
        )

    result = []
    for label in sorted(range(len(subject.classes)), key=subject.position):
        name, position = style.text(subject.classes[label]), subject.position(label)
        look = {"color": style.colour(position), "size": size, "opacity": 0.85}
        parts: list[Trace] = []
        for part, mask, suffix in (("train", ~arrays["test"], ""), ("test", arrays["test"], "-open")):
            parts += scatter(
                name,
                mask & (arrays["label"] == label),
                look | {"symbol": style.symbol(position) + suffix, "line": {"width": 1.6 if suffix else 0}},
                meta={"part": part},
                legendgroup=f"class {position}",
                showlegend=not parts,
                hovertemplate=f"<b>{name}</b><br>{part} row %{{customdata}}<br>%{{x:.4~g}}, %{{y:.4~g}}<extra></extra>",
            )
        result += parts

    rings: list[Trace] = []
    if subject.has_margin:
        relevant = np.ones(len(arrays["ring_model"]), bool) if models is None else np.isin(arrays["ring_model"], models)
        ringed, inside = np.zeros((2, len(x)), bool)
        ringed[arrays["ring_point"][relevant]] = True
        inside[arrays["ring_point"][relevant & arrays["ring_inside"]]] = True
        for name, mask, shade, width in (
            ("Support vector, inside", inside, style.MUTED, 0.9),
            ("Support vector, on margin", ringed & ~inside, style.INK, 1.6 if size > 6 else 1.0),
        ):
            ring = {"symbol": "circle-open", "size": size * 2, "color": shade, "line": {"width": width}}
            strength = float(
                np.interp(np.count_nonzero(mask), [40, 400], [1, 0.3])
            )  # or a crowd of rings hides its rows
            rings += scatter(
                name, mask, ring, opacity=strength, meta={"part": "train"}, hoverinfo="skip", legendrank=2000
            )

    cross = {"symbol": "x-thin", "size": size * 0.8, "line": {"width": size / 6, "color": style.INK}}
    mistakes: list[Trace] = []
    for part, mask in (("train", ~arrays["test"]), ("test", arrays["test"])):
        group = {"legendgroup": "mistakes", "showlegend": not mistakes}
        mistakes += scatter("Mistake", wrong & mask, cross, meta={"part": part}, hoverinfo="skip", **group)
    return rings + result + mistakes


def caption(subject: Subject) -> str:
    arrays, total = subject.evidence.arrays, subject.evidence.records["rows"]
    words = " Hollow markers are test rows." if arrays["test"].any() else ""
    if len(arrays["row"]) < total:
        extra = "mistakes and support vectors" if subject.has_margin else "mistakes"
        words += f" A sample of {len(arrays['row']):,} of {total:,} rows, with extra {extra}."
    return words


def padded(values: Array, share: float = 0.07) -> tuple[float, float]:
    pad = float(np.ptp(values)) * share or max(1.0, abs(float(values[0])) * share)
    return float(values.min()) - pad, float(values.max()) + pad
