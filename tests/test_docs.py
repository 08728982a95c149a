import re
import subprocess
import sys
from pathlib import Path

import inspector
from inspector.demo import write_demo

ROOT = Path(__file__).parents[1]


def test_the_page_of_findings_is_current():
    generated = subprocess.check_output([sys.executable, "-m", "inspector.findings"], cwd=ROOT, text=True)
    assert (ROOT / "docs/findings.md").read_text() == generated, "run `make docs`"


def test_the_api_page_runs_and_names_the_whole_api(tmp_path, monkeypatch):
    page = (ROOT / "docs/api.md").read_text()
    monkeypatch.chdir(tmp_path)
    write_demo("demo")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert len(list(tmp_path.glob("out/masks/*/*.png"))) == 24
    assert [
        name for name in inspector.__all__ if not re.search(rf"`{name}\b", page) or not getattr(inspector, name)
    ] == []


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text())]
    assert links
    assert [link for link in links if not link.exists()] == []
