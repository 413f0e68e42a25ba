"""Run notebooks in JupyterLab and save what a reader sees.

python -m tests.browser.screenshots OUT notebooks/01_nearest_neighbor.ipynb [--dark]
"""

import argparse
from io import BytesIO
from pathlib import Path

from PIL import Image

from tests.browser.jupyterlab import jupyterlab, problems, run_all

HEIGHT = 1700


def save_pages(page, out, name):
    """Save the notebook from top to bottom, two columns to a picture."""
    scroller = page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
    total, step = scroller.evaluate("node => [node.scrollHeight, node.clientHeight - 40]")
    shots = []
    for top in range(0, total, step):
        scroller.evaluate("(node, top) => node.scrollTo(0, top)", top)
        page.wait_for_timeout(200)
        shots.append(Image.open(BytesIO(page.screenshot(clip=scroller.bounding_box()))))
    for first in range(0, len(shots), 2):
        sheet = Image.new("RGB", (2 * shots[0].width, shots[0].height), "gray")
        for column, shot in enumerate(shots[first : first + 2]):
            sheet.paste(shot, (column * shot.width, 0))
        sheet.save(path := out / f"{name}-{first // 2}.png")
        print(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with jupyterlab(Path.cwd(), options.dark) as session:
        for notebook in options.notebooks:
            page = session.open(notebook.as_posix(), HEIGHT)
            run_all(page)
            page.wait_for_timeout(1500)
            save_pages(page, options.out, notebook.stem[:2])
            print("problems:", problems(page), "console:", session.errors)
            page.close()


if __name__ == "__main__":
    main()
