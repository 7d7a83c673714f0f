"""`ranking aggregate` and `ranking next` as functions."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from triagym.files.errors import InputError, quote, suggest
from triagym.files.runs import REPORT, SUMMARY, claim_folder, new_summary
from triagym.files.sheets import to_csv
from triagym.files.tables import as_table
from triagym.ranking.example import example_comparisons
from triagym.ranking.judgements import Judgements, comparisons_table, read_judgements
from triagym.ranking.options import Columns
from triagym.ranking.report import aggregate_parts, pair_rows
from triagym.ranking.spectral import (
    Tally,
    paper_spectral_mle,
    rank_centrality,
    rough_variances,
    spectral_mle,
    standard_errors,
    tally,
)
from triagym.ranking.uncertainty import next_pairs, sure_share
from triagym.report.page import write_run
from triagym.report.statistics import Z95

RANKING, _PAIRS = "ranking.csv", "pairs.csv"
METHODS = {
    "spectral-mle": lambda pairs, rng: spectral_mle(pairs),
    "rank-centrality": lambda pairs, rng: rank_centrality(pairs),
    "paper": paper_spectral_mle,
}
_SYNTHETIC = "These comparisons are the built-in example, and synthetic."


def in_rank_order(records: pd.DataFrame) -> pd.DataFrame:
    """Adds each one's rank within its group. Equal scores share a rank."""
    records = records.round(dict.fromkeys(("score", "low", "high"), 5))
    records.insert(3, "rank", records.groupby("group")["score"].rank(ascending=False, method="min").astype(int))
    return records.sort_values(["group", "rank", "item"])


def read_comparisons(file: Path | None, columns: Columns) -> tuple[Judgements, Tally, list[str]]:
    judged = read_judgements(
        as_table(example_comparisons()) if file is None else comparisons_table(file, columns), columns
    )
    pairs = tally(len(judged.items), judged.left, judged.right, judged.outcomes)
    return judged, pairs, [*[_SYNTHETIC] * (file is None), *judged.notes]


def aggregate(
    file: Path | None = None,
    columns: Columns = Columns(),
    *,
    method: str = "spectral-mle",
    top: int = 10,
    seed: int = 0,
    out: Path | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Ranks the items of a table of comparisons, writes a run, and returns its summary."""
    if method not in METHODS:
        raise InputError(f"--method {quote(method)}: no such method. {suggest(method, METHODS)}")
    judged, pairs, notes = read_comparisons(file, columns)
    if not len(judged.outcomes):
        raise InputError(f"{file}: no row has a winner. Fill in the column {quote(columns.winner)}.")
    with claim_folder(
        out, "ranking-aggregate", [SUMMARY, REPORT, RANKING], inputs=[file] if file else [], force=force
    ) as folder:
        rng = np.random.default_rng(seed)
        scores, parts = METHODS[method](pairs, rng), pairs.groups()
        margins, sizes = Z95 * standard_errors(pairs, scores, rng), np.bincount(parts)
        numbers = 1 + np.argsort(np.argsort(-sizes, kind="stable"))
        records = pd.DataFrame(
            {
                "item": judged.items,
                "group": numbers[parts],
                "score": scores,
                "low": scores - margins,
                "high": scores + margins,
            }
        )
        games, wins = pairs.sums(pairs.games, pairs.games), pairs.sums(pairs.wins, pairs.games - pairs.wins)
        records = in_rank_order(records.assign(comparisons=games.astype(int), wins=wins.round(5)))
        if len(sizes) > 1:
            notes.append(
                f"The items fall into {len(sizes):,} unconnected groups, which no comparison links. "
                "Each is ranked apart, and scores cannot be compared across them. Group 1 is the largest."
            )
        if extremes := int(((games > 0) & ((wins == 0) | (wins == games))).sum()):
            notes.append(f"{extremes:,} items never lost or never won, so their scores are bounded on one side only.")
        best, where = records[records["group"] == 1].head(top), " in the largest group" * (len(sizes) > 1)
        summary = new_summary(
            "ranking aggregate",
            folder,
            settings={"method": method},
            answer=f"{best['item'].iloc[0]} ranks first of {sizes.max():,}{where}, "
            f"from {len(judged.outcomes):,} comparisons in all.",
            notes=notes,
            items=len(judged.items),
            comparisons=len(judged.outcomes),
            groups=len(sizes),
            top=best.to_dict("records"),
            ranking=str(folder / RANKING),
        )
        write_run(folder, summary, "aggregate.html", {RANKING: to_csv(records)}, **aggregate_parts(summary, records))
    return summary


def choose_pairs(pairs: Tally, scores: np.ndarray, top: int, count: int) -> list[tuple[int, int]]:
    return next_pairs(scores, rough_variances(pairs, scores), top, count)


def suggest_next(
    file: Path | None = None,
    columns: Columns = Columns(),
    *,
    top: int = 10,
    count: int = 10,
    out: Path | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Says which `count` pairs would tell most about who is in the top. Rows with no winner bring in new items."""
    judged, pairs, notes = read_comparisons(file, columns)
    if top >= pairs.size:
        raise InputError(f"--top {top}: there are only {pairs.size} items. Ask for fewer.")
    with claim_folder(
        out, "ranking-next", [SUMMARY, REPORT, _PAIRS], inputs=[file] if file else [], force=force
    ) as folder:
        scores = spectral_mle(pairs)
        chosen = [[judged.items[each] for each in pair] for pair in choose_pairs(pairs, scores, top, count)]
        if pairs.groups().any():
            notes.append(
                "Some items are not yet linked to the rest by any comparison. All are taken to be in one contest."
            )
        found = sure_share(scores, rough_variances(pairs, scores), top, np.random.default_rng(0))
        summary = new_summary(
            "ranking next",
            folder,
            answer=f"Judge these {len(chosen)} pairs next. "
            f"So far about {found * top:.1f} of the top {top} are likely to be right.",
            notes=[*notes, f"Fill in {_PAIRS}, add its rows to your file, and ask again."],
            found=found,
            next=chosen,
            pairs=str(folder / _PAIRS),
        )
        sheet = pd.DataFrame(chosen, columns=[columns.left, columns.right]).assign(
            **dict.fromkeys(columns.winner.split(","), "")
        )
        write_run(folder, summary, "next.html", {_PAIRS: to_csv(sheet)}, pairs=pair_rows(summary))
    return summary
