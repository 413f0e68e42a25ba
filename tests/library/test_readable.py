"""Typing `??` after a method shows its equation, and the code that computes it."""

import ast
import inspect
import re
from textwrap import dedent

import pytest

import protokit as pk
from protokit.kernels import Kernel

STEPS = ("fit", "partial_fit", "predict", "predict_proba", "decision_function", "transform")
STEPS += ("predict_interval", "predict_set", "sample", "search", "weights")
#: These learn nothing, so they have no equation.
STORING = {"KNNClassifier.fit", "KNNRegressor.fit", "KernelSmoother.fit"}
#: This hands on the answer of another model, whose own method has the equation.
PASSING_ON = {"Conformal.predict"}
#: Functions that are themselves a step of a chapter, and may stand for it.
TAUGHT = {"nearest", "kmeans", "class_centers", "ridge", "smo", "RBF", "argmax", "comb"}


def kinds(base):
    return [kind for child in base.__subclasses__() for kind in (child, *kinds(child))]


ESTIMATORS = [kind for name in pk.__all__ if hasattr(kind := getattr(pk, name), "fit")]
KERNELS = [k for k in kinds(Kernel) if k.__module__.startswith("protokit.kernels")]
METHODS = {
    f"{kind.__name__}.{name}": getattr(kind, name)
    for kind in ESTIMATORS + KERNELS
    for name in (*STEPS, "matrix")
    if hasattr(kind, name) and not kind.__name__.startswith("_")
}


def faults(source):
    """Return what a reader of this source would miss."""
    tree = ast.parse(dedent(source))
    words = " ".join([ast.get_docstring(tree.body[0]) or "", *re.findall("#.*", source)])
    nodes = [node for statement in tree.body[0].body for node in ast.walk(statement)]
    called = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
    computes = any(isinstance(node, ast.BinOp | ast.AugAssign) for node in nodes) or any(
        name.startswith("np.") or name.split(".")[-1] in {*TAUGHT, "matrix"} for name in called
    )
    return ["equation"] * (not re.search("[=←~≠≤]", words)) + ["code"] * (not computes)


def test_a_call_into_a_helper_does_not_pass():
    assert faults('def f(self, X):\n "Predict."\n return self._f(X)') == ["equation", "code"]
    assert faults('def f(self, X):\n "f = Kα"\n return self._f(X)') == ["code"]
    assert {"KernelRidge.predict", "RBF.matrix", "Sum.matrix"} < set(METHODS)


@pytest.mark.parametrize("name", sorted(set(METHODS) - STORING - PASSING_ON))
def test_a_method_shows_its_equation_and_its_code(name):
    assert faults(inspect.getsource(METHODS[name])) == []
