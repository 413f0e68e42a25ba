"""A real JupyterLab on loopback, and Chromium to look at it."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none", "scrollPastEnd": False},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
# The site's kernel installs itself as an extension. JupyterLab tries to load it even when it is
# disabled, writes this to the browser's console, and goes on without it.
LITE_KERNEL = "Error: Shared module @jupyterlite/server doesn't exist"


@contextmanager
def chromium(*flags):
    """Yield the Chromium on PATH, or Playwright's own if there is none."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


@contextmanager
def jupyterlab(folder, dark=False, data=None):
    """Serve a folder with settings and progress of its own, and yield a Session.

    `data` is where Jupyter remembers which notebooks it trusts.
    """
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        theme = {"apputils-extension/themes": {"theme": "JupyterLab Dark"}} if dark else {}
        for name, values in (SETTINGS | theme).items():
            path = home / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))
        environment = os.environ | {
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "JUPYTER_DATA_DIR": str(data or home / "data"),
            "PROTOKIT_HOME": str(home / "progress"),
            "JUPYTER_TOKEN": secrets.token_hex(),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
        command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
        command += ["--LabApp.extension_manager=readonly"]
        with (home / "log").open("w") as log:
            server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            with chromium() as browser:
                yield Session(browser, _wait_for(server, home), home / "progress", server)
        finally:
            server.terminate()
            server.wait(60)


def _wait_for(server, home):
    for _ in range(1200):
        if list(home.glob("runtime/jpserver-*-open.html")):
            return json.loads(next(home.glob("runtime/jpserver-*.json")).read_text())
        if server.poll() is not None:
            break
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")


class Session:
    def __init__(self, browser, server, progress_home, process):
        self.browser, self.server, self.progress_home = browser, server, progress_home
        self.process, self.errors = process, []

    def _hear(self, message):
        if message.type == "error" and not message.text.startswith(LITE_KERNEL):
            self.errors.append(message.text)

    def open(self, notebook, height=900):
        """Open a notebook in a workspace of its own, and wait for its kernel."""
        page = self.browser.new_page(viewport={"width": 1280, "height": height})
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._hear)
        workspace = f"{self.server['url']}lab/workspaces/{secrets.token_hex(4)}"
        page.goto(f"{workspace}/tree/{notebook}?token={self.server['token']}")
        wait_for_kernel(page)
        return page


def wait_for_kernel(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )


def command(page, name):
    """Run a JupyterLab command, and wait for it to finish."""
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


def run_all(page):
    """Run every cell, and wait until each lab shows its picture."""
    command(page, "notebook:run-all-cells")
    page.wait_for_function(
        """() => !document.querySelector('.jp-OutputArea')?.closest('.jp-Notebook')
                     .innerText.includes('Loading widget...')
            && [...document.querySelectorAll('.pk-lab')].every(
                   lab => lab.querySelector('.pk-picture')?.naturalWidth)"""
    )


def problems(page):
    """List what a reader should never meet: errors, warnings, raw TeX, clipped output."""
    return page.evaluate(
        r"""() => {
        const all = (selector) => [...document.querySelectorAll('.jp-Notebook ' + selector)];
        const say = (what) => (node) => `${what}: ${node.textContent.trim().slice(0, 200)}`;
        const prose = (node) => {
            const copy = node.cloneNode(true);
            copy.querySelectorAll('mjx-container, code, style').forEach((part) => part.remove());
            return copy.textContent;
        };
        const wide = (node) => node.scrollWidth > node.clientWidth + 2;
        return [
            ...all('[data-mime-type="application/vnd.jupyter.stderr"]').map(say('error')),
            ...all('mjx-merror, .jupyter-widgets-error-widget').map(say('broken')),
            ...all(':is(.jp-MarkdownOutput, .pk-question)')
                .filter((node) => /\$|\\[a-z(]/.test(prose(node))).map(say('raw TeX')),
            ...all(':is(.jp-OutputArea-output, .jp-MarkdownOutput)').filter(wide).map(say('wide')),
            ...all('.jp-OutputArea img:not([alt])').map(() => 'a picture has no alt text'),
        ];
    }"""
    )
