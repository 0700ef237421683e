"""Template filters that round numbers for reading."""

import re
from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince

from frontend.parameter_form import as_text
from frontend.views.system import PLOTLY
from webapp.figures import style
from webapp.models import Run
from webapp.tasks import class_metrics

register = template.Library()
DASH = "–"


@register.filter
def percent(share: float | None) -> str:
    """To one decimal. Only a share of exactly 1 reads as 100%."""
    return score(share, "accuracy")


@register.filter
def score(value: float | None, metric: str) -> str:
    """As that metric is usually written."""
    return class_metrics.written(metric, value) if isinstance(value, int | float) else DASH


@register.filter
def chance(probability: float) -> str:
    """In whole percent, or to a decimal near the ends. Nothing reads as certain."""
    if 0.01 <= probability <= 0.99:
        return f"{probability:.0%}"
    if 0.001 <= probability <= 0.999:
        return f"{probability:.1%}"
    return "Under 0.1%" if probability < 0.5 else "Over 99.9%"


@register.filter
def as_percentage(probability: float, digits: int = 14) -> str:
    """Without the sign, as a number input takes it."""
    return f"{100 * probability:.{digits}g}"


register.filter("as_typed", as_text)
register.filter("class_colour", style.colour)


@register.filter
def signed(value: float) -> str:
    """To two decimals, or to two digits if it is very small or large."""
    return (f"{value:+.2f}" if 0.005 <= abs(value) < 100 else f"{value:+.2g}").replace("-", "−", value < 0)


@register.filter
def metric_title(metric: str) -> str:
    """Within a sentence."""
    return class_metrics.METRICS[metric].title


@register.simple_tag
def metrics() -> list[tuple[str, str]]:
    """The name and title of each."""
    return [(name, metric.title) for name, metric in class_metrics.METRICS.items()]


@register.filter
def measured(run: Run, metric: str) -> float | None:
    """A run's value of any metric."""
    return run.measured(metric)


@register.filter
def number(value: float | None, digits: int = 4) -> str:
    """To so many significant digits, but a large number whole."""
    if not isinstance(value, int | float):
        return DASH
    return (f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:,.{digits}g}").replace("e-0", "e-")


@register.filter
def duration(seconds: float | None) -> str:
    """In milliseconds, seconds or minutes."""
    if not isinstance(seconds, int | float):
        return DASH
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "< 1 ms"
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.1f} min"


@register.filter
def ago(moment: datetime | None) -> str:
    """In its largest unit."""
    if moment is None:
        return "never"
    return "just now" if (timezone.now() - moment).total_seconds() < 60 else f"{timesince(moment, depth=1)} ago"


@register.filter
def setting(value: Any) -> str:
    """The value of a setting or a parameter. A long list is only counted."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        value = [f"{name} × {setting(weight)}" for name, weight in value.items()]
    if isinstance(value, list):
        return ", ".join(map(setting, value)) if len(value) <= 4 else f"{len(value)} chosen"
    if isinstance(value, float):
        return number(value)
    return "auto" if value is None else str(value)


@register.filter
def words(name: str) -> str:
    """A name from the code, as a label."""
    return name.replace("_", " ")


@register.filter
def bars(counts: list[int]) -> str:
    """An SVG path of a histogram, 4 units a bar and 20 high."""
    heights = (max(1, round(20 * count / max(counts))) if count else 0 for count in counts)
    return "".join(f"M{4 * at} 20v-{height}h3v{height}z" for at, height in enumerate(heights) if height)


@register.simple_tag
def plotly_url() -> str:
    """Its version is in the address, so that browsers can keep it."""
    return reverse("plotly", args=[PLOTLY.version])


@register.filter
def ticks(text: str) -> SafeString:
    """Shows `this` as code."""
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.simple_tag
def upload_limit() -> int:
    """In bytes, for the drop zone to refuse a file before it is sent."""
    return int(settings.MAX_UPLOAD_BYTES)
