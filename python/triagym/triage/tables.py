"""A summary's figures as rows of text, headings first, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any

from triagym.report.statistics import read_estimate

Rows = list[list[str]]
MEASURES = ("reward", "survivors", "severe", "light")


def results_rows(summary: Mapping[str, Any]) -> Rows:
    results = summary["results"]
    with_share = all(result.get("share_of_optimum") is not None for result in results.values())
    rows = [["policy", *MEASURES, *["of best"] * with_share]]
    for name, result in results.items():
        figures = [
            format(read_estimate(result, measure), ".2f") if "intervals" in result else f"{result[measure]:g}"
            for measure in MEASURES
        ]
        rows.append([name, *figures, *([f"{result['share_of_optimum']:.1%}"] if with_share else [])])
    return rows


def difference_rows(summary: Mapping[str, Any]) -> Rows:
    if not summary.get("differences"):
        return []
    return [[f"minus {summary['reference']}", *MEASURES]] + [
        [name, *(format(read_estimate(difference, measure), "+.2f") for measure in MEASURES)]
        for name, difference in summary["differences"].items()
    ]


def tie_notes(results: Mapping[str, Any]) -> list[str]:
    fewest, most = results.get("optimum", {}).get("survivors_range", (0, 0))
    if fewest == most:
        return []
    return [
        f"Plans that tie for the best reward save from {round(fewest, 1):g} to {round(most, 1):g}, "
        "as they trade severe casualties for light ones; optimum is the one that saves most."
    ]
