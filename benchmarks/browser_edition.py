"""What the site costs a newcomer, and how its labs compare with those of a local install.

Run from the top of the checkout:  python -m benchmarks.browser_edition SITE [LAB ...]

SITE is from `protokit teach site SITE --pyodide FOLDER`. It is served from this computer, without
compression, so the seconds leave out the network.
"""

import argparse
from functools import partial
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from time import perf_counter
from types import SimpleNamespace

from benchmarks.lab_latency import first_slider, open_cells, time_moves
from protokit import labs
from tests.browser.jupyterlab import jupyterlab, run_all
from tests.browser.web import NOTEBOOK, Visitor, serve

TARGET = 3


def arrive(visitor, server, visit):
    """Open chapter 01 and then its first lab, and return the page."""

    def report(what):
        megabytes = sum(size for _, size in server.sent) / 1e6
        print(f"{visit + what:32}{megabytes:6.1f} MB{perf_counter() - start:7.1f} s", flush=True)

    server.sent.clear()
    start = perf_counter()
    page = visitor.go("notebooks/01_nearest_neighbor.html")
    page.wait_for_selector("mjx-container")
    report(", to the page")
    page.get_by_role("link", name="Open this lab").first.click()
    page.wait_for_selector(".pk-stage", timeout=300_000)
    report(", to the lab")
    return page


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("labs", nargs="*", help="default: every lab that has a slider")
    options = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        jupyterlab(folder) as session,
        serve(options.site.resolve()) as server,
    ):
        # A profile on disk, as a learner has. A private window's cache is too small for Python.
        launch = session.browser.browser_type.launch_persistent_context
        profile = partial(launch, Path(folder, ".profile"), executable_path=which("chromium"))
        visitor = Visitor(SimpleNamespace(new_context=profile), server.address, guarded=False)
        arrive(visitor, server, "First visit").close()
        lite = arrive(visitor, server, "Second visit")
        print(f"\n{'lab':20}{'browser, ms':>12}{'local, ms':>11}{'ratio':>8}")
        for name in filter(first_slider, options.labs or labs.__all__):
            source = f"from protokit import labs\nlabs.{name}()"
            cell = {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}
            notebook = lite.evaluate(f"{NOTEBOOK}.model.toJSON()") | {"cells": [cell]}
            lite.evaluate(f"(notebook) => {NOTEBOOK}.model.fromJSON(notebook)", notebook)
            run_all(lite)
            local = open_cells(session, Path(folder), name, [source])
            there, here = time_moves([page.locator(".pk-lab") for page in (lite, local)])
            local.evaluate("window.jupyterapp.serviceManager.sessions.shutdownAll()")
            local.close()
            note = "" if there / here <= TARGET else f"  above the target of {TARGET}"
            print(f"{name:20}{there:12.0f}{here:11.0f}{there / here:8.1f}{note}", flush=True)
        visitor.context.close()


if __name__ == "__main__":
    main()
