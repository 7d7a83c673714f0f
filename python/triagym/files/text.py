"""A user's file as bytes or as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from triagym.files.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path, max_megabytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_megabytes * 2**20 + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if len(data) > max_megabytes * 2**20:
        raise InputError(f"{path}: larger than the limit of {max_megabytes} MB. Use a smaller file.")
    return data


def decode(data: bytes, path: Path) -> str:
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100)
    # Bytes that are valid UTF-8 are almost never anything else, however odd the text looks.
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{path}: not a text file that can be read. Save it as UTF-8.")
    return str(match)
