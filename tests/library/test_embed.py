"""`embed`. The slow tests download the real models, about 270 MB, once."""

import json
import os
import socket
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import protokit as pk
from protokit import datasets
from protokit.core import blocks
from protokit.embedding import PICTURE_MODEL, TEXT_MODEL, vectors
from protokit.embedding.pictures import check_pictures, square

needs_extra = pytest.mark.skipif(not all(map(find_spec, vectors.EXTRA)), reason="no extra `embed`")

TEXTS = ["a small dog", "Zürich's cafés close at 6!", "word " * 400]
ROW, COLUMN = np.mgrid[:256, :256]
PATTERN = np.dstack([COLUMN, ROW, (COLUMN // 32 + ROW // 16) % 2 * 255]).astype(np.uint8)
#: The first numbers of their vectors, from transformers 5.27.1 on PyTorch 2.13.
REFERENCE = [
    [0.0855, 0.0645, 0.0293, 0.0709, 0.0229, 0.0266],
    [0.0797, 0.0087, 0.0084, 0.0298, 0.0489, 0.055],
    [-0.0081, -0.0956, -0.0387, 0.0497, -0.0438, 0.0237],
    [-0.045, 0.043, -0.0267, -0.0606, -0.0242, -0.0136],
]


def run(code, **environment):
    command = [sys.executable, "-c", f"import protokit as pk; {code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.fixture
def offline():
    """Settings that send Hugging Face's client to a port of ours, which takes no connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{held.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}


@pytest.mark.slow
@pytest.mark.parametrize("model", [None, "Xenova/all-MiniLM-L6-v2"], ids=["NumPy", "ONNX"])
def test_texts_agree_with_transformers(model):
    Z = pk.embed(TEXTS, model)
    assert Z.shape == (3, 384) and Z.dtype == np.float32
    assert_allclose(Z[:, :6], REFERENCE[:3], atol=1e-3)
    awkward = pd.Series(["", TEXTS[0], "cut off \ud83d", "a big cat", TEXTS[0]], [9, 8, 7, 6, 5])
    assert_allclose(pk.embed(awkward, model)[[1, 4]], Z[[0, 0]], atol=1e-5)


@pytest.mark.slow
def test_pictures_agree_with_transformers(tmp_path):
    Image.fromarray(PATTERN).save(path := tmp_path / "Muster ü.PNG")
    assert_allclose(pk.embed([str(path), PATTERN])[:, :6], REFERENCE[3:] * 2, atol=1e-3)
    with pytest.raises(ValueError, match="too much memory"):
        pk.embed([PATTERN], size=5000)
    with pytest.raises(ValueError, match="needs texts"):
        pk.embed([PATTERN], TEXT_MODEL)
    with pytest.raises(FileNotFoundError, match="no picture a dog"):
        pk.embed(["a dog"], PICTURE_MODEL)


@pytest.mark.slow
def test_the_bundled_vectors_are_the_models():
    for data in (datasets.nouns(), datasets.definitions()):
        assert np.sum(pk.embed(data.items[::90]) * data.X[::90], axis=1).min() > 0.999
    for data, top in [(datasets.clothes(), 255), (datasets.embedded_digits(), 16)]:
        Z = pk.embed(data.items[::200] / top, size=112)
        assert np.sum(Z * data.X[::200], axis=1).min() > 0.999
    assert_allclose(pk.embed(["she", "he"]), datasets.phrases(["she", "he"]), atol=0.003)


@pytest.mark.slow
def test_a_model_works_again_offline_and_from_a_folder(offline, monkeypatch, capsys):
    folder = vectors.load(TEXT_MODEL).folder
    assert run("print(pk.embed('a').shape)", **offline).stdout == "(1, 384)\n"
    monkeypatch.setattr(blocks, "PATIENCE", 0)
    assert_allclose(pk.embed(TEXTS[:1], folder)[:, :6], REFERENCE[:1], atol=1e-3)
    assert "Embedding texts" in capsys.readouterr().err


@needs_extra
def test_offline_without_the_model_says_what_to_do(offline, tmp_path):
    said = run("pk.embed(['a'])", HF_HUB_CACHE=str(tmp_path), **offline).stderr.splitlines()[-1]
    assert said.startswith(f"OSError: The model {TEXT_MODEL} is not on") and "offline" in said


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(ImportError, match=r"pip install \"\.\[embed\]"):
        pk.embed(["a"])


@needs_extra
def test_a_folder_that_will_not_do(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        pk.embed(["a"], tmp_path / "absent")
    with pytest.raises(ValueError, match="cannot run"):
        pk.embed(["a"], tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert", "hidden_act": "gelu"}))
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("cut sh")
    with pytest.raises(ValueError, match=r"safetensors cannot be read.*download it again"):
        pk.embed(["a"], tmp_path)


def test_bad_items_are_refused_before_any_download(tmp_path, monkeypatch):
    monkeypatch.delattr(vectors, "load")
    Image.fromarray(PATTERN).save(good := str(tmp_path / "good.jpg"))
    (tmp_path / "notes.txt").write_text("not a picture")
    for items, message in [
        ([], "nothing to embed"),
        (pd.DataFrame({"a": ["b"]}), "one column"),
        (["a", np.nan], "item 1 is nan"),
        (tmp_path, "is a folder"),
        ([good, good, str(tmp_path / "notes.txt")], "notes.txt cannot be read"),
        ([good, "absent.jpg"], "no picture absent.jpg"),
        (np.ones((5, 64)), "Item 0 is not a picture"),
        ([PATTERN / 255, PATTERN * 1.0], "Item 1 is not a picture"),
    ]:
        with pytest.raises((ValueError, FileNotFoundError), match=message):
            pk.embed(items)


def test_a_picture_is_the_same_however_it_was_saved(tmp_path):
    gray = PATTERN[:200, :, 2] // 2 + PATTERN[:200, :, 0] // 2
    gray[:60] = 255
    plain, turned = Image.fromarray(gray), Image.Exif()
    turned[0x0112] = 6  # as a phone that is held upright writes
    plain.rotate(90, expand=True).save(tmp_path / "phone.png", exif=turned)
    Image.fromarray(gray.astype(np.uint16) * 257).save(tmp_path / "scan.tif")
    plain.convert("P").save(tmp_path / "palette.gif")
    plain.convert("CMYK").save(tmp_path / "print.tif")
    clear = gray == 255
    Image.fromarray(np.dstack([gray * ~clear, np.uint8(255) * ~clear])).save(tmp_path / "logo.png")
    for picture in check_pictures([*tmp_path.iterdir(), gray / 255, gray.astype(int)]):
        assert np.array_equal(square(picture, 56), square(plain, 56)), picture
