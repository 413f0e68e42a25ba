"""What users stored with a release opens whole."""

import json
import pickle
import shutil
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch
from zipfile import ZipFile

import numpy as np
import pytest
from sklearn.base import clone

import protokit as pk
from protokit import progress
from protokit.chapters.course import SOURCE
from protokit.cli import main
from tests.released import pin

RELEASE = Path(__file__).parent / "045b34e"
MODELS = pickle.loads((RELEASE / "models.pickle").read_bytes())
EDITED = "exercises/practice/01_nearest_neighbor.ipynb"
with ZipFile(RELEASE / "my-course.zip") as archive:
    FILES = {name: archive.read(name) for name in archive.namelist()}


def run(notebook):
    """Run a released notebook's code, and return its variables."""
    variables = {"__name__": "__main__"}
    with patch("protokit.plots.figures.display"), redirect_stdout(StringIO()):
        for cell in json.loads(FILES[notebook])["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), variables)
    return variables


@pytest.mark.parametrize("name", MODELS)
def test_a_pickled_model_gives_the_same_results(name):
    content, queries, wanted = MODELS[name]
    model = pickle.loads(content)
    found = pin.results(model, queries)
    for method, values in wanted.items():
        if np.asarray(values).dtype.kind == "U":
            assert found[method] == values
        else:
            np.testing.assert_allclose(found[method], values, rtol=1e-7, atol=1e-9)
    assert repr(clone(model)) == repr(model)  # It has every setting that was added since.
    if hasattr(model, "explain"):
        assert model.explain(queries[0]).prediction == pytest.approx(wanted["predict"][0])


def test_a_pickled_model_goes_on_learning():
    content, queries, wanted = MODELS["NystromRidge"]
    model = pickle.loads(content).partial_fit(queries, np.add(wanted["predict"], 5))
    assert np.mean(model.predict(queries) - wanted["predict"]) > 1


def test_progress_opens_and_takes_another_answer(progress_home):
    progress_home.mkdir()
    saved = json.loads(Path(shutil.copy(RELEASE / "progress.json", progress_home)).read_bytes())
    assert progress.record("quiz", "new/question", True) is None
    records = progress.load().records
    for kind in ("quiz", "practice"):
        for item, fields in saved[kind].items():
            assert {name: getattr(records[kind][item], name) for name in fields} == fields
    assert pk.show_progress().notice is None


def test_a_learners_folder_keeps_its_work_through_an_update(tmp_path):
    with ZipFile(RELEASE / "my-course.zip") as archive:
        archive.extractall(tmp_path)
    ran = json.loads(FILES[RAN := "notebooks/09_choosing_a_similarity.ipynb"])
    for cell in ran["cells"]:
        cell |= {"execution_count": 1} if cell["cell_type"] == "code" else {}
    (tmp_path / RAN).write_text(json.dumps(ran))
    main(["lab", str(tmp_path), "--copy-only"])

    def sources(folder, name):
        cells = json.loads((folder / name).read_bytes())["cells"]
        return {cell["id"]: "".join(cell["source"]) for cell in cells}

    mine = "def distance(x, z):\n    return np.linalg.norm(x - z)\n\n\ncheck(distance)"
    for name in [name for name in FILES if name.endswith(".ipynb")]:
        edits = {"distance": mine} if name == EDITED else {}
        assert sources(tmp_path, name) == sources(SOURCE, name) | edits


def test_an_answer_in_a_released_notebook_is_still_right():
    run(EDITED)
    assert progress.load().records["practice"]["01/distance"].last_correct


@pytest.mark.slow
@pytest.mark.parametrize("name", [n for n in FILES if n.startswith(("notebooks", "exercises/pr"))])
def test_a_released_notebook_runs(name):
    assert len(run(name)) > 2
