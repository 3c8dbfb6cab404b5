import re
import runpy
from pathlib import Path

import bpy
import pytest
import scenes
from pages import scripts_in

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def links_in(page):
    """Each one's file, and its anchor if it has one."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / (path or page.name)).resolve(), anchor) for path, anchor in found]


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in links_in(page):
        assert target.exists()
        assert not anchor or anchor in anchors_in(target)


def test_links_reach_every_page_and_picture():
    files = {path.resolve() for path in (ROOT / "docs").rglob("[!.]*.*")}
    assert files - {target for page in PAGES for target, _ in links_in(page)} == set()


def test_the_extending_page_shows_the_toys_that_are_tested():
    toys = (ROOT / "tests/optics/toys" / name for name in ("corona.py", "backspin.py"))
    assert scripts_in("dev/extending.md") == [toy.read_text("utf-8") for toy in toys]


def test_the_parameter_tables_are_current():
    tool = runpy.run_path(str(ROOT / "tools/parameter_table.py"))
    assert tool["PAGE"].read_text("utf-8") == tool["page"](), "run tools/parameter_table.py"


def test_the_planet_example_makes_a_ring():
    scene = runpy.run_path(str(ROOT / "examples/planet.py"))["build"]()
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 48, 28, 1
    scene.cycles.use_denoising, scene.view_layers[0].use_pass_object_index = False, True
    scene.objects["Planet"].pass_index = 1
    planet = scenes.render_pass(scene, "Object Index")[..., 0] == 1
    assert not planet[11:17, 21:27].any()
    assert all(part.any() for part in (planet[:8], planet[20:], planet[:, :18], planet[:, 30:]))


def test_the_stream_example_shows_its_star_beside_the_hole():
    scene = runpy.run_path(str(ROOT / "examples/stream.py"))["build"]()
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 32, 18, 1
    scene.cycles.use_denoising = scene.render.use_compositing = False
    bpy.context.object.bh_lensing.quality = "DRAFT"
    red = scenes.render(scene)[..., 0]
    assert red[:, 24:].max() > 5 and (red[:, :20] > 0.1).mean() > 0.1


def test_the_scripting_page_runs(scene):
    (code,) = scripts_in("command-line.md")
    exec(code, {})
    scene.frame_set(120)
    assert scene.objects["Black Hole"]["spin"] == pytest.approx(0.9)
