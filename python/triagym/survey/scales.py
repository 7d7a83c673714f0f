"""What may be answered to an item, and what each answer is worth."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from triagym.files.errors import InputError, quote
from triagym.files.tables import plain, split_list

MAX_POINTS = 101
NO_ANSWER = frozenset(
    map(
        plain,
        (
            *("", "NA", "N/A", "#N/A", "NaN", "NULL", "#NULL!", "missing", "no answer", "prefer not to say"),
            *("not applicable", "does not apply", "don't know", "do not know", "does not apply or don't know"),
            *("does not apply / don't know", "NI", "UNK", "NASK", "ASKU", "NAVU"),  # the last five are REDCap's
        ),
    )
)
_RANGE = re.compile(r"(-?\d{1,4})\s*(?:-|\u2013|\.\.|to)\s*(-?\d{1,4})")
_WHOLE = re.compile(r"([+-]?\d{1,9})(?:[.,]0+)?")
_NUMBER_AND_WORDS = re.compile(r"\(?(-?\d{1,4})\)?\s*[-=.:,) ]\s*(\D+)|(\D+?)\s*\((-?\d{1,4})\)")


def whole_number(text: str) -> int | None:
    return int(match[1]) if (match := _WHOLE.fullmatch(text)) else None


def _number_and_words(text: str) -> tuple[int | None, str]:
    """Of "4", "Agree", "4 - Agree" or "Agree (4)"."""
    if (number := whole_number(text)) is not None:
        return number, ""
    if match := _NUMBER_AND_WORDS.fullmatch(text):
        return int(match[1] or match[4]), (match[2] or match[3]).strip()
    return None, text


@dataclass(frozen=True)
class Scale:
    low: int
    high: int
    labels: tuple[str, ...] = ()
    """One for each point from `low` up, or none."""

    @property
    def points(self) -> int:
        return self.high - self.low + 1

    def __str__(self) -> str:
        return f"{self.low} to {self.high}" + (f" ({self.labels[0]} to {self.labels[-1]})" if self.labels else "")

    def read(self, text: str, missing: Collection[str] = ()) -> float | None:
        """The answer's number, NaN for no answer, or None for one that is not on this scale."""
        number, words = _number_and_words(text)
        labels = [plain(each) for each in self.labels]
        for name in (text, words):
            if name and plain(name) in labels and whole_number(name) is None:
                return self.low + labels.index(plain(name))
        codes = [whole_number(each) for each in missing]
        is_excused = plain(words) in NO_ANSWER or plain(words) in map(plain, missing)
        if (number is not None and number in codes) or (is_excused and (words or number is None)):
            return float("nan")
        return number if number is not None and self.low <= number <= self.high else None


def parse_scale(text: str, place: str, low: int | None = None) -> Scale:
    """From "1-5", from labels in order, or from "0=Never, 1=Seldom, ...". Labels alone count up from `low`, or 1."""
    if match := _RANGE.fullmatch(text.strip()):
        scale = Scale(int(match[1]), int(match[2]))
    else:
        parts = [_number_and_words(each) if "=" in each else (whole_number(each), each) for each in split_list(text)]
        first = 1 if low is None else low
        numbered = sorted((first + at if number is None else number, words) for at, (number, words) in enumerate(parts))
        numbers, labels = [each[0] for each in numbered] or [1], tuple(each[1] for each in numbered)
        scale = Scale(numbers[0], numbers[-1], () if all(whole_number(each) is not None for each in labels) else labels)
        if numbers != list(range(scale.low, scale.low + len(numbers))) or len(set(map(plain, labels))) < len(labels):
            raise InputError(f"{place}: {quote(text)} skips or repeats an answer. List each point once, in order.")
    if not 2 <= scale.points <= MAX_POINTS:
        raise InputError(
            f"{place}: {quote(text)} is no scale of 2 to {MAX_POINTS} points. "
            "Write it as 1-5, or as labels with commas between, lowest first."
        )
    return scale
