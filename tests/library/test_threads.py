"""Threads change the speed, and nothing else."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

import protokit as pk
from protokit.core.blocks import cores_for_scipy, in_threads
from protokit.kernels import RBF, Kernel, Linear
from protokit.kernels.matrix import KernelMatrix

X = np.random.default_rng(0).normal(size=(2400, 9))
y = X[:, 0] * X[:, 1]


@pytest.fixture(autouse=True)
def two_threads():
    with threadpool_limits(2, "blas"):
        if blas_threads() != {2}:
            pytest.skip("this NumPy has no threads that can be set")
        yield
        assert blas_threads() == {2}


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize(
    "work",
    [
        lambda: pk.nearest(X, X, 3),
        lambda: KernelMatrix(RBF(2), X, X) @ y,
        lambda: KernelMatrix(RBF(2) + Linear(), X, X) @ y,
        lambda: pk.SVM(RBF(2)).fit(X, y > 0).dual_coef_,
        lambda: pk.SVM(RBF(2), multiclass="pairs").fit(X[:700], X[:700].argmax(axis=1)).dual_coef_,
    ],
)
def test_the_results_are_those_of_one_thread(work):
    threaded = work()
    with threadpool_limits(1, "blas"):
        assert_array_equal(work(), threaded)


def test_nystrom_ridge_sums_its_blocks_in_order():
    def predictions():
        tall, t = np.tile(X, (10, 1)), np.tile(y, 10)
        return pk.NystromRidge(RBF(2), landmarks=X[:100]).fit(tall, t).predict(X)

    threaded = predictions()
    with threadpool_limits(1, "blas"):
        assert_allclose(predictions(), threaded, atol=1e-10)


def test_steps_run_side_by_side_and_come_back_in_order():
    both = threading.Barrier(2, timeout=60)
    assert list(in_threads(lambda i: (both.wait(), i)[1], range(20))) == list(range(20))


@pytest.mark.parametrize("allowed", [0, 1])
def test_where_threads_cannot_start(monkeypatch, allowed):
    start, starts, failed = threading.Thread.start, iter(range(9)), threading.Event()

    def limited(thread):
        if next(starts) >= allowed:
            failed.set()
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", limited)
    assert list(in_threads(lambda i: failed.wait(60) * i, range(9))) == list(range(9))


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_an_error_stops_the_work_and_leaves_no_thread(error):
    seen, before = [], threading.active_count()

    def work(i):
        seen.append(i)
        if i == 3:
            raise error

    with pytest.raises(error):
        list(in_threads(work, range(1000)))
    assert len(seen) < 20
    assert threading.active_count() == before


def test_a_learners_kernel_stays_on_the_calling_thread():
    threads = set()

    class Own(Kernel):
        def matrix(self, X, Z):
            threads.add(threading.current_thread())
            return X @ Z.T

    assert_allclose(KernelMatrix(2 * Own(), X, X) @ y, 2 * X @ (y @ X))
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("sigma", [1e-200, 0.01, 0.4, 3, 1e200])
def test_the_gaussian_shortcut_is_exact(sigma):
    Z = X[:1100] + 1.7e9
    queries = Z.copy()
    queries[-1] = 1e6
    found = KernelMatrix(RBF(sigma), queries, Z).whole()
    assert_allclose(found, RBF(sigma)(queries, Z), rtol=1e-12, atol=1e-300)


def test_scipy_keeps_its_threads_and_numpy_gets_its_own_back():
    def threads(package):
        pools = threadpool_info()
        return {pool["num_threads"] for pool in pools if f"{package}.libs" in pool["filepath"]}

    if not threads("numpy") or not threads("scipy"):
        pytest.skip("NumPy and SciPy share their linear algebra here")
    with cores_for_scipy():
        assert (threads("numpy"), threads("scipy")) == ({1}, {2})
    assert threads("numpy") == {2}
