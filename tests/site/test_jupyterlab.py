"""A notebook taken from the site, opened in JupyterLab and run."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import pytest
from jupyter_server.serverapp import list_running_servers
from playwright.sync_api import expect

from tests.site.reader import CHAPTERS
from tools.notebooks.edition import pictures
from tools.release.wheel import wheel_name

# JupyterLab draws only the cells on the screen, so the screen is made to hold them all.
SCREEN = {"width": 1280, "height": 30_000}
IDLE = ".jp-Notebook-ExecutionIndicator[data-status=idle]"
PATIENCE = 180_000  # milliseconds


@contextmanager
def jupyterlab(folder):
    """The address of a server for this folder alone, with the default settings and no network."""
    home = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, cwd=folder, env=os.environ | home) as process:
        try:
            while not (servers := list(list_running_servers(home["JUPYTER_RUNTIME_DIR"]))):
                assert process.poll() is None
                time.sleep(0.2)
            yield f"{servers[0]['url']}lab/tree/chapter.ipynb?token={servers[0]['token']}"
        finally:
            process.terminate()


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    return started.value


@pytest.mark.weekly
def test_a_notebook_shows_its_figures_and_run_all_keeps_its_answers(visit, browser, tmp_path):
    chapter = visit(CHAPTERS[0])
    download(chapter, "Download the notebook").save_as(tmp_path / "chapter.ipynb")
    assert download(chapter, "Download its library").suggested_filename == wheel_name()
    notebook = nbformat.read(tmp_path / "chapter.ipynb", as_version=4)
    solutions = next(i for i, cell in enumerate(notebook.cells) if "## Solutions" in cell.source)
    figures = len(list(pictures(nbformat.from_dict({"cells": notebook.cells[:solutions]}))))
    with jupyterlab(tmp_path) as address, browser.new_page(viewport=SCREEN) as lab:
        lab.set_default_timeout(PATIENCE)
        lab.goto(address)
        drawn = lab.locator(".jp-OutputArea img:visible")
        expect(drawn).to_have_count(figures, timeout=PATIENCE)
        expect(lab.locator(IDLE)).to_be_visible(timeout=PATIENCE)
        lab.get_by_role("menuitem", name="Run", exact=True).click()
        lab.get_by_text("Run All Cells", exact=True).click()
        # The last slider appears only once its cell has run, and the kernel rests after the rest.
        expect(lab.locator("iframe.gibbs-slider").last).to_be_attached(timeout=PATIENCE)
        expect(lab.locator(IDLE)).to_be_visible(timeout=PATIENCE)
        expect(lab.locator("[data-mime-type$=stderr]")).to_have_count(0)
        for answer in "Solution to Exercise 1.1", "Answers to the quiz":
            expect(lab.locator("h3", has_text=answer)).to_be_visible()
        first_answer = lab.locator("strong", has_text="Question 1")
        expect(first_answer).to_be_attached()
        expect(first_answer).to_be_hidden()
        folded = lab.locator(".jp-collapseHeadingButton.jp-mod-collapsed")
        expect(folded).to_have_count(len(notebook.metadata.colab.collapsed_sections))
