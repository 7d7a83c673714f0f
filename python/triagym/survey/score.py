"""`survey score` as a function."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from triagym.files.errors import InputError
from triagym.files.runs import REPORT, SUMMARY, claim_folder, new_summary
from triagym.files.sheets import to_csv
from triagym.report.page import write_run
from triagym.report.statistics import Estimate, as_result, estimate
from triagym.survey.answers import input_files, questionnaire_of, read_answers
from triagym.survey.measures import alpha, has_answered, item_rest_correlations, percent_positive, positives
from triagym.survey.options import Reading
from triagym.survey.privacy import shown_groups, withheld
from triagym.survey.questionnaire import Item, Questionnaire
from triagym.survey.report import score_parts

MAX_GROUPS = 1000
_DOMAINS, _ITEMS, _GROUPS = "domains.csv", "items.csv", "groups.csv"
_WEAKEST = 5
_FEWEST_ANSWERS = 3  # to an item, as AHRQ asks
_BEYOND_CHANCE = 1.64  # standard errors, one-sided


def score(
    file: Path | None = None,
    reading: Reading = Reading(),
    *,
    by: Sequence[str] = (),
    min_group: int = 5,
    out: Path | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Scores each domain, item and group, writes a run, and returns its summary."""
    answers = read_answers(file, questionnaire_of(reading), by)
    questionnaire, took_part = answers.questionnaire, has_answered(answers.values)
    values, notes = answers.values[took_part], list(answers.notes)
    if len(values) < min_group:
        raise InputError(
            f"{answers.source}: {len(values)} answered, and fewer than {min_group} could be told apart. "
            "Collect more, or lower --min-group."
        )
    values, too_few = _answered_enough(questionnaire, values, min_group)
    if np.isnan(values).all():
        raise InputError(
            f"{answers.source}: no domain was answered by {min_group} people. Collect more, or lower --min-group."
        )
    if too_few:
        notes.append(f"Too few answered these items, so they count in no figure: {', '.join(too_few)}.")
    if len({item.scale.points for item in questionnaire.items}) > 1:
        notes.append(
            "Scales differ in length, and the best two of a short one are easier to reach. Compare the means too."
        )
    if blank := answers.counts["blank"]:
        notes.append(f"{blank:,} of the {len(took_part):,} rows answer no item, and count in no figure.")
    positive = np.column_stack(
        [positives(each, item.scale) for each, item in zip(values.T, questionnaire.items, strict=True)]
    )
    items = _items(questionnaire, values, positive)
    domains = {
        name: _figures(values[:, places], positive[:, places], alpha=_alpha(values[:, places]))
        for name, places in questionnaire.domains.items()
    }
    for name, places in questionnaire.domains.items():
        domains[name] |= _on_the_scale(domains[name], [questionnaire.items[each] for each in places])
    groups, pooled = {}, 0
    if answers.groups is not None:
        members, pooled = shown_groups(answers.groups[took_part], min_group)
        if len(members) > MAX_GROUPS:
            raise InputError(f"--by: makes {len(members):,} groups, over the limit of {MAX_GROUPS:,}. Use wider ones.")
        groups = _groups(questionnaire, values, positive, members, min_group)
    if pooled:
        notes.append(
            f"Some groups are pooled, unnamed, so that none of fewer than {min_group} can be read or worked out."
            if groups
            else f"No group is shown: each has fewer than {min_group} people, or would give away one that has."
        )
    miskeyed = [code for code, each in items.items() if _seems_miskeyed(each)]
    notes += [
        f"Warning: {code} seems keyed the wrong way, as it falls when the other items rise "
        f"(r = {items[code]['item_rest']:.2f}). Check whether it should be reversed."
        for code in miskeyed
    ]
    overall = _figures(values, positive, alpha=_alpha(values))
    writes = [SUMMARY, REPORT, _DOMAINS, _ITEMS, _GROUPS]
    with claim_folder(out, "survey-score", writes, inputs=input_files(file, reading), force=force) as folder:
        summary = new_summary(
            "survey score",
            folder,
            settings={"by": list(by), "min_group": min_group},
            answer=_answer(overall, domains),
            notes=notes,
            rows=answers.counts,
            **{"alpha": None} | overall,
            domains=domains,
            items=items,
            weakest=_weakest_first(items)[:_WEAKEST],
            miskeyed=miskeyed,
            groups=groups,
        )
        by_group = [
            {"group": group} | row for group, each in groups.items() for row in _records("domain", each["domains"])
        ]
        tables = {_DOMAINS: _records("domain", domains), _ITEMS: _records("item", items), _GROUPS: by_group}
        files = {name: to_csv(pd.DataFrame(rows)) if rows else None for name, rows in tables.items()}
        write_run(folder, summary, "score.html", files, **score_parts(summary))
    return summary


def _if_enough(values: np.ndarray, least: int) -> np.ndarray:
    """Empties each item that has too few answers."""
    return np.where((~np.isnan(values)).sum(axis=0) >= min(_FEWEST_ANSWERS, least), values, np.nan)


def _answered_enough(questionnaire: Questionnaire, values: np.ndarray, least: int) -> tuple[np.ndarray, list[str]]:
    """Without the items and domains that too few answered, and with their codes."""
    kept = _if_enough(values, least)
    for places in questionnaire.domains.values():
        if has_answered(kept[:, places]).sum() < least:
            kept[:, places] = np.nan
    return kept, [
        item.code for item, is_kept in zip(questionnaire.items, has_answered(kept.T), strict=True) if not is_kept
    ]


def _figures(values: np.ndarray, positive: np.ndarray, **more: Estimate | None) -> dict[str, Any]:
    """`mean` is the mean of each respondent's own mean. Where nobody answered, there is only the count."""
    values = values[has_answered(values)]
    if np.isnan(positive).all():
        return {"respondents": 0}
    mean = estimate(np.nanmean(values, axis=1))
    within = Estimate(mean.mean, max(mean.low, 0), min(mean.high, 1)) if len(values) > 1 else Estimate(mean.mean, 0, 1)
    estimates = {"mean": within, "positive": percent_positive(positive)} | {
        key: each for key, each in more.items() if each
    }
    return {"respondents": len(values)} | as_result(estimates)


def _alpha(values: np.ndarray) -> Estimate | None:
    return alpha(values[:, has_answered(values.T)])


def _on_the_scale(figures: dict[str, Any], items: Sequence[Item]) -> dict[str, float]:
    """The mean in the scale's own points, with the highest as best, where the items share one."""
    (low, high), *others = {(item.scale.low, item.scale.high) for item in items}
    return {} if others or "mean" not in figures else {"scale_mean": low + (high - low) * figures["mean"]}


def _items(questionnaire: Questionnaire, values: np.ndarray, positive: np.ndarray) -> dict[str, dict[str, Any]]:
    items = {}
    for place, (item, correlation) in enumerate(zip(questionnaire.items, item_rest_correlations(values), strict=True)):
        steps = np.rint(values[~np.isnan(values[:, place]), place] * (item.scale.points - 1)).astype(int)
        items[item.code] = {
            "domain": item.domain,
            "text": " / ".join(item.texts),
            "reversed": item.is_reversed,
            **_figures(values[:, [place]], positive[:, [place]]),
            "item_rest": None if np.isnan(correlation) else float(correlation),
            "worst_to_best": np.bincount(steps, minlength=item.scale.points).tolist(),
        }
    return items


def _seems_miskeyed(item: dict[str, Any]) -> bool:
    return (item["item_rest"] or 0) * np.sqrt(item["respondents"]) < -_BEYOND_CHANCE


def _groups(
    questionnaire: Questionnaire, values: np.ndarray, positive: np.ndarray, members: dict[str, np.ndarray], least: int
) -> dict[str, dict[str, Any]]:
    """A large group may have few who answered some domain, so each domain is guarded again on its own."""
    groups: dict[str, dict[str, Any]] = {
        name: {"respondents": len(rows), "domains": {}} for name, rows in members.items()
    }
    for domain, places in questionnaire.domains.items():
        own, own_positive = values[:, places], positive[:, places]
        sizes = np.array([has_answered(own[rows]).sum() for rows in members.values()], dtype=int)
        for (name, rows), is_hidden in zip(members.items(), withheld(sizes, least), strict=True):
            if not is_hidden:
                groups[name]["domains"][domain] = _figures(own[rows], _if_enough(own_positive[rows], least))
    return groups


def _weakest_first(results: dict[str, dict[str, Any]]) -> list[str]:
    return sorted((name for name in results if "positive" in results[name]), key=lambda name: results[name]["positive"])


def _answer(overall: dict[str, Any], domains: dict[str, dict[str, Any]]) -> str:
    order = _weakest_first(domains)
    whole = f"Among {overall['respondents']:,} respondents, {overall['positive']:.0%} of answers are positive."
    if len(order) < 2:
        return whole
    weakest, strongest = (f"{name} ({domains[name]['positive']:.0%})" for name in (order[0], order[-1]))
    return f"{whole} The weakest domain is {weakest}, and the strongest {strongest}."


def _records(kind: str, results: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {kind: name}
        | {key: value for key, value in result.items() if not isinstance(value, dict | list)}
        | {
            f"{key}_{end}": bound
            for key, bounds in result.get("intervals", {}).items()
            for end, bound in zip(("low", "high"), bounds, strict=True)
        }
        for name, result in results.items()
    ]
