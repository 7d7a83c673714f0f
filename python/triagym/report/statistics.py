"""Means with 95% intervals, and differences between methods that met the same cases."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

Scores = Mapping[str, Mapping[str, np.ndarray]]
"""Method, then measure, to one value for each case. Every method has the same cases in the same order."""


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ± {(self.high - self.low) / 2:{spec.lstrip('+')}}"


def estimate(values: np.ndarray) -> Estimate:
    """The mean of two or more values, with Student's 95% interval."""
    size = len(values)
    mean = float(np.mean(values))
    margin = float(stdtrit(size - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(size))
    return Estimate(mean, mean - margin, mean + margin)


def summarise(scores: Scores) -> dict[str, dict[str, Any]]:
    """For each method, the mean of each measure by name, and their intervals under "intervals"."""
    results = {}
    for method, measures in scores.items():
        estimates = {measure: estimate(values) for measure, values in measures.items()}
        means: dict[str, Any] = {measure: each.mean for measure, each in estimates.items()}
        results[method] = means | {"intervals": {m: [each.low, each.high] for m, each in estimates.items()}}
    return results


def paired_differences(scores: Scores, reference: str) -> dict[str, dict[str, Any]]:
    """Each other method minus `reference`, case by case, in the shape of `summarise`."""
    return summarise(
        {
            method: {measure: values - scores[reference][measure] for measure, values in measures.items()}
            for method, measures in scores.items()
            if method != reference
        }
    )


def read_estimate(result: Mapping[str, Any], measure: str) -> Estimate:
    """The estimate of `measure` in one method's entry of `summarise`."""
    return Estimate(result[measure], *result["intervals"][measure])
