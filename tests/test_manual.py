"""The manual's examples run, its links resolve, and it documents every option."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from assoclab.core import cli
from assoclab.core.api import Associator, Filter
from assoclab.resources.samples import SAMPLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def find_commands(page):
    """Return the argument list of each `assoclab` command in the shell blocks of `page`."""
    lines = (line for block in find_code_blocks(page, "(?:sh|bash|console|)") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("assoclab ")]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if find_code_blocks(page, "python") or find_commands(page)],
    ids=lambda page: page.name,
)
def test_examples_run_without_errors(page, tmp_path, monkeypatch):
    for sample in SAMPLES:
        shutil.copy(sample.path, tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for code in find_code_blocks(page, "python"):
        exec(code, namespace)
    for arguments in find_commands(page):
        assert cli.main(arguments) == 0, arguments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_index_links_to_every_page():
    index = (ROOT / "docs" / "index.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.name}" not in index] == ["index.md"]


@pytest.mark.parametrize(("family", "page"), [(Associator, "options.md"), (Filter, "filters.md")])
def test_every_scheme_and_flag_is_documented(family, page):
    """A flag is on `page`, or on a page that is linked from the section that names its scheme."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    for scheme in family.get_members():
        assert scheme.get_short_name() in text
        sections = "".join(part for part in text.split("\n## ") if scheme.get_short_name() in part)
        linked_pages = re.findall(r"\]\(([\w-]+\.md)", sections)
        all_text = text + "".join((ROOT / "docs" / name).read_text("utf-8") for name in linked_pages)
        assert [option.flag for option in scheme.get_options() if f"-{option.flag}" not in all_text] == []
