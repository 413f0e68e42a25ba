import json
import os
import signal
import subprocess
import sys
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from protokit.chapters import course
from protokit.cli import lab, main

LEARNER_FILES = ["exercises/graded/release/ps1/a.ipynb", "exercises/practice/b.ipynb"]
LEARNER_FILES += ["notebooks/c.ipynb"]
OTHER_FILES = ["exercises/graded/source/ps1/a.ipynb", "notebooks/.ipynb_checkpoints/c.ipynb"]


@pytest.fixture
def source(tmp_path, monkeypatch):
    for name in LEARNER_FILES + OTHER_FILES:
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("first release")
    monkeypatch.setattr(course, "SOURCE", tmp_path / "source")
    monkeypatch.delenv("PROTOKIT_FOLDER", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "source"


def test_only_the_learners_files_are_copied(source, tmp_path):
    main(["lab", "--copy-only"])
    folder = tmp_path / "my-course"
    found = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.ipynb"))
    assert found == LEARNER_FILES


def test_work_survives_a_new_release(source, tmp_path, capsys):
    folder, name = tmp_path / "my work", "notebooks/c.ipynb"
    course.copy_course(folder)
    (folder / name).write_text("my notes")
    assert course.copy_course(folder) == ([], [])
    (source / name).write_text("second release")
    main(["lab", "--copy-only", "my work"])
    assert f"{name}\nTo get the new version" in capsys.readouterr().out
    assert (folder / name).read_text() == "my notes"
    (folder / name).rename(folder / "old.ipynb")
    assert course.copy_course(folder) == ([name], [])
    assert (folder / name).read_text() == "second release"


@pytest.mark.parametrize("manifest", ["{", "[]", '{"version": 1, "files": 3}', '{"version": 2}'])
def test_a_strange_manifest_costs_no_work(source, tmp_path, manifest):
    folder = tmp_path / "mine"
    course.copy_course(folder)
    (folder / "notebooks/c.ipynb").write_text("my notes")
    (folder / course.MANIFEST).write_text(manifest)
    assert course.copy_course(folder) == ([], ["notebooks/c.ipynb"])
    assert (folder / "notebooks/c.ipynb").read_text() == "my notes"
    assert ((folder / course.MANIFEST).read_text() == manifest) == ("2" in manifest)


@pytest.mark.parametrize(
    ("folder", "message"), [("source", "originals"), ("source/notebooks/c.ipynb", "cannot use")]
)
def test_an_impossible_folder_gets_one_message(source, folder, message):
    with pytest.raises(SystemExit, match=message):
        main(["lab", folder, "--copy-only"])


def test_a_jupyter_options_value_is_not_taken_for_the_folder(source, monkeypatch, capsys):
    calls = []
    monkeypatch.setattr(lab, "open_lab", lambda *call: calls.append(call))
    main(["lab", "--port", "9000", "--no-browser", "mine", "--debug"])
    assert [(str(folder), options) for folder, options in calls] == [
        ("mine", ["--no-browser", "--debug", "--port=9000"])
    ]
    with pytest.raises(SystemExit):
        main(["lab", "--browser", "firefox"])
    assert "--browser=firefox" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_lab_serves_this_python_behind_a_token_until_ctrl_c(tmp_path):
    decoy = tmp_path / "data/kernels/python3/kernel.json"
    decoy.parent.mkdir(parents=True)
    decoy.write_text(json.dumps({"argv": ["other"], "display_name": "x", "language": "python"}))
    environment = os.environ | {
        "JUPYTER_PATH": str(tmp_path / "data"),
        "JUPYTER_DATA_DIR": str(tmp_path / "data"),
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
        "JUPYTER_RUNTIME_DIR": str(tmp_path),
    }
    command = [sys.executable, "-m", "protokit", "lab", str(tmp_path / "my course")]
    command += ["--no-browser", "--port", "0", "--allow-root"]
    fetch = build_opener(ProxyHandler({})).open
    with subprocess.Popen(command, env=environment) as server:
        try:
            deadline = time.monotonic() + 120
            while not list(tmp_path.glob("jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            info = json.loads(next(tmp_path.glob("jpserver-*.json")).read_text())
            assert info["hostname"] == "localhost"
            assert info["root_dir"].endswith("my course")
            assert "00_linear_baseline" in next(tmp_path.glob("jpserver-*.html")).read_text()
            with fetch(f"{info['url']}api/kernelspecs?token={info['token']}") as reply:
                kernel = json.load(reply)["kernelspecs"]["python3"]
            assert kernel["spec"]["argv"][0] == sys.executable
            with pytest.raises(HTTPError, match="403") as refusal:
                fetch(f"{info['url']}api/contents")
            refusal.value.close()
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
        finally:
            server.kill()
