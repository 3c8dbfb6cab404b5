"""Rewrites the tables in docs/parameters.md from bh_lensing/parameters.py and looks.py."""

from itertools import groupby
from pathlib import Path

from bh_lensing.looks import BUILT_IN
from bh_lensing.parameters import PARAMETERS, Parameter

PAGE = Path(__file__).resolve().parents[1] / "docs/parameters.md"
_MARK = "<!-- tools/parameter_table.py writes what follows. -->\n"


def _values(one: Parameter) -> str:
    if one.choices:
        return ", ".join(f"`{choice}`" for choice in one.choices)
    if isinstance(one.default, bool):
        return "on or off"
    return "{:g} to {:g} {}".format(*one.limits, one.unit).strip()


def page() -> str:
    lines = ["", "## Presets", "", "| Name | In the menu | Look |", "|---|---|---|"]
    lines += [f"| `{name}` | {one.label} | {one.tooltip} |" for name, one in BUILT_IN.items()]
    for section, members in groupby(PARAMETERS.values(), lambda one: one.section):
        lines += ["", f"## {section}", ""]
        lines += ["| Name | In the panel | Kind | Default | Values | Meaning |", "|---" * 6 + "|"]
        for one in members:
            kind = "keyable" if one.keyable else "switch"
            cells = (f"`{one.name}`", one.label, kind, str(one.default), _values(one), one.tooltip)
            lines.append(f"| {' | '.join(cells)} |")
    return PAGE.read_text("utf-8").partition(_MARK)[0] + _MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
