import pytest

from triagym.files.errors import InputError
from triagym.files.runs import claim_folder, read_json, write_files


def test_two_runs_get_two_folders_and_cannot_share_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with claim_folder(None, "x", []) as first, claim_folder(None, "x", []) as second:
        assert first != second
        with pytest.raises(InputError, match="another run is writing"), claim_folder(first, "x", []):
            pass


def test_files_are_written_all_or_none(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(FileNotFoundError):
        write_files(tmp_path, {"a": "new", "missing/b": "new"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "summary.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="newer triagym"):
        read_json(tmp_path / "summary.json")
