"""Judged pairs, from a table of comparisons or from grades."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from triagym.files.errors import InputError, quote
from triagym.files.tables import Table, plain, read_table, split_list
from triagym.ranking.candidates import first_spellings
from triagym.ranking.graphs import key
from triagym.ranking.options import Columns

MAX_COMPARISONS, MAX_ITEMS = 5_000_000, 200_000
_MOST_OPPONENTS = 300
_TIES = ("tie", "tied", "draw", "drawn", "equal", "tie bothbad")
_SIDES = {1.0: ("left", "l", "a", "first", "home"), 0.0: ("right", "r", "b", "second", "away")}
_UNJUDGED = ("", "na", "n a")


@dataclass(frozen=True)
class Judgements:
    items: list[str]
    left: np.ndarray
    right: np.ndarray
    outcomes: np.ndarray
    """The left's share of the win: 1, 0, a half for a tie, or a probability."""
    notes: tuple[str, ...] = ()

    def where(self, kept: np.ndarray) -> "Judgements":
        return replace(self, left=self.left[kept], right=self.right[kept], outcomes=self.outcomes[kept])


def comparisons_table(path: Path, columns: Columns) -> Table:
    names = [columns.left, columns.right, columns.winner, *split_list(columns.winner)]
    return read_table(
        Path(path), names, MAX_COMPARISONS, " left, right and winner, or give --left, --right and --winner"
    )


def read_judgements(table: Table, columns: Columns = Columns(), known: list[str] | None = None) -> Judgements:
    """The items are the `known` ones, or else all that the table names, in rows not yet judged too."""
    sides = [table.require([name]) for name in (columns.left, columns.right)]
    which, distinct = pd.factorize(pd.concat([table.cells[side] for side in sides]))
    items = known or first_spellings(pd.Series(distinct)).unique().tolist()
    if len(items) > MAX_ITEMS:
        raise InputError(f"{table.path}: names more than the limit of {MAX_ITEMS:,} items. Check --left and --right.")
    places = {key(name): place for place, name in enumerate(items) if name}
    left, right = np.array([places.get(key(name), -1) for name in distinct])[which].reshape(2, -1)
    for side, found in zip(sides, (left, right), strict=True):
        table.refuse(side, found < 0, "is none of those being ranked. Correct it.")
    table.refuse(sides[1], left == right, "is compared with itself. Correct one side, or delete the row.")
    notes = list(table.notes)
    if not known and (merged := len(distinct) - len(items)):
        notes.append(f"{merged:,} names that differ from another only in case or spacing count as that one.")
    if len(scores := split_list(columns.winner)) == 2 and not table.find([columns.winner]):
        outcomes = (1 + np.sign(np.subtract(*(_numbers(table, table.require([each])) for each in scores)))) / 2
    else:
        outcomes = _outcomes(table, table.require([columns.winner]), sides, places, (left, right), notes)
    if (unjudged := np.isnan(outcomes)).any():
        notes.append(
            f"{unjudged.sum():,} rows have no winner and were left out; "
            f"the first is row {table.cells.index[unjudged][0]}."
        )
    return Judgements(items, left, right, outcomes, tuple(notes)).where(~unjudged)


def _numbers(table: Table, heading: str) -> np.ndarray:
    cells = table.cells[[heading]]
    return Table(table.path, cells.mask(cells.isin(["NA", "N/A"]), "")).numbers(heading)


def _outcomes(
    table: Table,
    heading: str,
    sides: list[str],
    places: dict[str, int],
    pair: tuple[np.ndarray, np.ndarray],
    notes: list[str],
) -> np.ndarray:
    """A number names an item only if every number in the column does, since 0 and 1 may also be probabilities."""
    which, distinct = pd.factorize(table.cells[heading])
    said = [plain(each) for each in distinct]
    meanings = dict.fromkeys(_TIES, 0.5) | {word: share for share, words in _SIDES.items() for word in words}
    # Beside items called A and B, an "A" in a row that lacks it is a slip, not a side.
    meanings = {word: share for word, share in meanings.items() if word not in places}
    meanings |= {plain(sides[0]): 1.0, plain(sides[1]): 0.0}
    numbers = pd.to_numeric(pd.Series(distinct).str.replace(",", "."), errors="coerce").to_numpy(float)[which]
    named = np.array([places.get(key(each), -1) for each in distinct])[which]
    as_item = np.select([named == pair[0], named == pair[1]], [1.0, 0.0], np.nan)
    outcomes = np.where(np.isnan(as_item), np.array([meanings.get(each, np.nan) for each in said])[which], as_item)
    is_number = ~np.isnan(numbers)
    if np.isnan(as_item[is_number]).any() and np.isnan(as_item[is_number]).mean() >= _misfit(numbers[is_number]):
        is_side = set(numbers[is_number]) == {1, 2} or (numbers[is_number] == 2).all()
        shares = 2 - numbers if is_side else np.where((numbers >= 0) & (numbers <= 1), numbers, np.nan)
        outcomes = np.where(is_number, shares, outcomes)
        notes.append(
            f"Numbers under {quote(heading)} were read as "
            + ("1 for left and 2 for right." if is_side else f"the chance that {quote(sides[0])} wins.")
        )
    is_unjudged = np.isin(said, _UNJUDGED)[which]
    table.refuse(
        heading,
        np.isnan(outcomes) & ~is_unjudged,
        "is no winner. Give one of the row's items, left, right, tie, or the left's chance from 0 to 1.",
    )
    return outcomes


def _misfit(numbers: np.ndarray) -> float:
    """The share that can be neither a probability nor a side."""
    return float(min(((numbers < 0) | (numbers > 1)).mean(), (~np.isin(numbers, (1, 2))).mean()))


def read_grades(table: Table, heading: str, order: str | None) -> np.ndarray:
    """Higher is better, and NaN is not graded."""
    is_blank = table.cells[heading].map(plain).isin(_UNJUDGED)
    if order:
        grades = (
            table.cells[heading]
            .map(key)
            .map({key(name): -at for at, name in enumerate(split_list(order))})
            .to_numpy(float)
        )
    else:
        grades = table.numbers(heading, strict=False)
    table.refuse(
        heading,
        ~np.isfinite(grades) & ~is_blank,
        "is no grade. Give numbers, higher for better, or list the words, best first, with --order.",
    )
    return grades


def graded_pairs(items: list[str], groups: np.ndarray, grades: np.ndarray) -> Judgements:
    """Every two of a group whose grades differ; in a large group, a fixed sample of them."""
    pairs, rng = [np.zeros((2, 0), int)], np.random.default_rng(0)
    for members in pd.Series(groups).groupby(groups).indices.values():
        members = rng.permutation(members[~np.isnan(grades[members])])
        pairs += [np.array([members[:-gap], members[gap:]]) for gap in range(1, min(len(members), _MOST_OPPONENTS))]
    left, right = np.hstack(pairs)
    return Judgements(items, left, right, 1.0 * (grades[left] > grades[right])).where(grades[left] != grades[right])
