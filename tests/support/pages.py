"""Reads the manual's pages."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def scripts_in(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)
