import zipfile

import pytest

from triagym.files.errors import InputError, TriagymError
from triagym.files.resuming import training_folder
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


def train_in(folder, **options):
    settings = {"asked": {}, "defaults": {}, "growing": {"steps": None}, "resume": False, "force": False} | options
    return training_folder(folder, "toy train", ["policy.onnx"], **settings)


def test_force_keeps_the_earlier_run_if_the_new_one_fails_to_start(tmp_path):
    with train_in(tmp_path):
        (tmp_path / "policy.onnx").write_text("earlier")
    with pytest.raises(TriagymError, match=r"bad config\. The earlier run"), train_in(tmp_path, force=True):
        raise TriagymError("bad config.")
    assert (tmp_path / "policy.onnx").read_text() == "earlier"
    with train_in(tmp_path, force=True):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["settings.json"]


def test_force_never_removes_what_no_run_wrote(tmp_path):
    (tmp_path / "training").mkdir()
    with pytest.raises(InputError, match="no toy-train run wrote it"), train_in(tmp_path, force=True):
        pass


def test_resuming_passes_over_a_damaged_checkpoint_and_never_goes_back(tmp_path):
    with train_in(tmp_path):
        (tmp_path / "training/Toy").mkdir(parents=True)
        zipfile.ZipFile(tmp_path / "training/Toy/Toy-300.pt", "w").close()
        (tmp_path / "training/Toy/Toy-400.pt").write_text("cut short")
    with pytest.raises(InputError, match="has 300 already"), train_in(tmp_path, resume=True, growing={"steps": 200}):
        pass
