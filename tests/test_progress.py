import errno
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from protokit import progress
from protokit.cli import main

VERSION_1 = (Path(__file__).parent / "fixtures/progress_v1.json").read_bytes()
WRITER = """
import sys
from protokit import progress
progress.LOCK_SECONDS = 60
print("ready", flush=True)
input()
for _ in range(int(sys.argv[1])):
    assert progress.record("quiz", "shared", True) is None
    print("saved", flush=True)
"""


@pytest.fixture
def file(progress_home):
    progress_home.mkdir()
    return progress_home / "progress.json"


def writer(times):
    command = [sys.executable, "-c", WRITER, str(times)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    process.stdout.readline()
    return process


def test_first_ever_and_last_results_are_kept_apart():
    for correct in [False, np.True_, False]:
        assert progress.record("practice", "01/σ", correct) is None
    saved = progress.load().records
    task = saved["practice"]["01/σ"]
    assert (task.first_correct, task.ever_correct, task.last_correct) == (False, True, False)
    assert task.attempts == 3
    assert saved["quiz"] == {}


def test_loading_creates_nothing(progress_home):
    assert progress.load() == progress.Progress({"quiz": {}, "practice": {}}, None)
    assert not progress_home.exists()


def test_version_1_always_opens(file):
    file.write_bytes(VERSION_1)
    assert progress.record("quiz", "02/ties", True) is None
    assert progress.load().records["quiz"]["01/units"] == progress.Record(
        3, False, True, False, "2026-12-01T09:30:00+00:00"
    )


def test_two_writers_lose_nothing():
    with writer(60) as first, writer(60) as second:
        first.stdin.write(b"\n")
        second.stdin.write(b"\n")
        assert (first.wait(), second.wait()) == (0, 0)
    assert progress.load().records["quiz"]["shared"].attempts == 120


def test_a_killed_writer_leaves_a_sound_file_and_no_lock():
    confirmed = 0
    for saves in [1, 4, 9]:
        with writer(10**9) as process:
            process.stdin.write(b"\n")
            confirmed += sum(b"saved" in process.stdout.readline() for _ in range(saves))
            process.kill()
        assert progress.record("quiz", "other", True) is None
    assert progress.load().records["quiz"]["shared"].attempts >= confirmed == 14


DAMAGE = {
    "empty": b"",
    "cut off": VERSION_1[:90],
    "not UTF-8": b'{"\xe9\xff',
    "a list": b"[]",
    "too deep": b"[" * 100_000,
    "version as text": VERSION_1.replace(b'"version": 1', b'"version": "1"'),
    "count as text": VERSION_1.replace(b": 3", b': "3"'),
    "negative count": VERSION_1.replace(b": 3", b": -3"),
    "result as number": VERSION_1.replace(b"false", b"0"),
    "no time": VERSION_1.replace(b"2026-12-01", b"today"),
    "no attempt": b'{"version": 2, "quiz": {"a": {"log": []}}, "practice": {}}',
    "records as list": b'{"version": 1, "quiz": [], "practice": {}}',
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_kept_under_a_fresh_name(file, damage):
    file.write_bytes(DAMAGE[damage])
    assert "progress-damaged-1.json" in progress.load().notice
    file.write_bytes(DAMAGE[damage])
    assert "progress-damaged-2.json" in progress.record("quiz", "a", True)
    assert [kept.read_bytes() for kept in file.parent.glob("*damaged*")] == [DAMAGE[damage]] * 2
    assert list(progress.load().records["quiz"]) == ["a"]


def test_a_newer_file_is_left_untouched(file):
    file.write_text('{"version": 3, "answers": []}')
    assert "newer" in progress.record("quiz", "a", True)
    assert "newer" in progress.load().notice
    assert file.read_text() == '{"version": 3, "answers": []}'


def test_an_impossible_home_is_a_notice(file, monkeypatch):
    file.touch()
    monkeypatch.setenv("PROTOKIT_HOME", str(file / "below"))
    assert "PROTOKIT_HOME" in progress.record("quiz", "a", True)
    assert progress.load().records["quiz"] == {}


def test_a_failed_write_keeps_what_was_saved(file, monkeypatch):
    def refuse(_):
        raise OSError(errno.EROFS, "Read-only file system")

    file.write_bytes(VERSION_1)
    monkeypatch.setattr("os.fsync", refuse)
    assert "Read-only" in progress.record("quiz", "a", True)
    assert file.read_bytes() == VERSION_1


def test_a_stuck_lock_is_a_notice(file, monkeypatch):
    file.write_bytes(VERSION_1)
    monkeypatch.setattr(progress, "LOCK_SECONDS", 0.05)
    with FileLock(file.with_suffix(".lock")):
        assert "Another program" in progress.record("quiz", "a", True)
        assert "01/units" in progress.load().records["quiz"]


def test_two_records_merge_without_counting_anything_twice(file, tmp_path, monkeypatch):
    file.write_bytes(VERSION_1)
    progress.record("quiz", "01/units", False, ["A"])
    progress.export(tmp_path / "first.json")
    progress.record("quiz", "01/units", True)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("PROTOKIT_HOME", str(tmp_path / "other"))
        progress.merge(tmp_path / "first.json")
        progress.record("quiz", "01/units", False)
        progress.record("practice", "new", True)
        main(["progress", "--export", str(tmp_path / "second.json")])
    assert [progress.merge(tmp_path / "second.json") for _ in range(2)] == [2, 0]
    units = progress.load().records["quiz"]["01/units"]
    assert (units.attempts, units.last_correct, units.log[0].slips) == (6, False, ("A",))


def test_a_wrong_file_to_merge_or_export_to_costs_nothing(file, tmp_path):
    file.write_bytes(VERSION_1)
    (tmp_path / "notes.json").write_text("my notes")
    for flag, name, message in [
        ("--merge", "notes.json", "not a whole progress file"),
        ("--merge", "absent.json", "no file"),
        ("--export", "notes.json", "there already"),
    ]:
        with pytest.raises(SystemExit, match=message):
            main(["progress", flag, str(tmp_path / name)])
    assert (file.read_bytes(), (tmp_path / "notes.json").read_text()) == (VERSION_1, "my notes")
