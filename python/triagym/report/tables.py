"""A summary's figures as rows of text, headings first, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any

from triagym.report.statistics import read_estimate

Rows = list[list[str]]


def results_rows(summary: Mapping[str, Any], shares: Mapping[str, str] | None = None) -> Rows:
    """A row for each method. `shares` maps further keys, shown as percentages where present, to their headings."""
    results = summary["results"]
    first = next(iter(results.values()))
    measures = list(first.get("intervals", first))
    shown = {key: heading for key, heading in (shares or {}).items() if first.get(key) is not None}
    rows = [["policy", *measures, *shown.values()]]
    for name, result in results.items():
        figures = [
            format(read_estimate(result, each), ".2f") if "intervals" in result else f"{result[each]:g}"
            for each in measures
        ]
        rows.append([name, *figures, *(f"{result[key]:.1%}" for key in shown)])
    return rows


def difference_rows(summary: Mapping[str, Any]) -> Rows:
    differences = summary.get("differences") or {}
    rows = [
        [name, *(format(read_estimate(difference, measure), "+.2f") for measure in difference["intervals"])]
        for name, difference in differences.items()
    ]
    return [[f"minus {summary['reference']}", *next(iter(differences.values()))["intervals"]], *rows] if rows else []
