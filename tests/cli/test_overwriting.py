"""`render` never writes over an input, and over any other file only when it is asked to."""

from pathlib import Path

import bpy
import pytest
from commands import contents, expected_area, listing, refusal, render, shadow_area

from bh_lensing.cli import scenes
from bh_lensing.rig.blender.inputs import input_files


def pictures(*names):
    """The first, loaded."""
    for name in names:
        image = bpy.data.images.new("New", 4, 4)
        image.save(filepath=str(Path(name).absolute()))
        bpy.data.images.remove(image)
    image = bpy.data.images.load(str(Path(names[0]).absolute()))
    image.use_fake_user = True
    return image


def sequence(scene):
    node = scene.world.node_tree.nodes["Environment Texture"]
    node.image = pictures("a_01.png", "a_02.png", "a_03.png", "a_100.png")
    node.image.source, node.image_user.frame_duration = "SEQUENCE", 3


def tiles(_):
    image = pictures("a.1001.png", "a.1002.png")
    image.source = "TILED"
    image.tiles.new(1002)


def views(_):
    image = pictures("a_01_L.png", "a_01_R.png", "a_02_L.png", "a_02_R.png")
    image.source, image.use_multiview, image.views_format = "SEQUENCE", True, "INDIVIDUAL"


def clip(_):
    bpy.data.images.remove(pictures("a_01.png", "a_02.png"))
    bpy.data.movieclips.load(str(Path("a_01.png").absolute())).use_fake_user = True


def strip(scene):
    bpy.data.images.remove(pictures("a.png", "b.png"))
    strips = scene.sequence_editor_create().strips
    strips.new_image("A", str(Path("a.png").absolute()), 1, 100).elements.append("b.png")


def movie(_):
    Path("a.mp4").write_text("a movie")
    image = bpy.data.images.new("Movie", 4, 4)
    image.source, image.filepath, image.use_fake_user = "MOVIE", "//a.mp4", True


def volumes(_):
    for name in ("a_1.vdb", "a_2.vdb"):
        Path(name).write_text("a volume")
    volume = bpy.data.volumes.new("Gas")
    volume.filepath, volume.is_sequence, volume.use_fake_user = "//a_1.vdb", True, True


def library(scene):
    Path("assets").mkdir()
    image = pictures("assets/a.png")
    bpy.data.libraries.write("assets/a.blend", {image}, path_remap="RELATIVE_ALL")
    bpy.data.images.remove(image)
    with bpy.data.libraries.load(str(Path("assets/a.blend").absolute()), link=True) as (_, linked):
        linked.images = ["a.png"]
    scene.world.node_tree.nodes["Environment Texture"].image = linked.images[0]


@pytest.mark.parametrize(
    ("use", "output"),
    [
        (sequence, "--frames 2 -o a_##.png"),
        (sequence, "--frames 2-3 -o a_##.png"),
        (sequence, "-o a_100.png"),
        (tiles, "-o a.1002.png"),
        (views, "-o a_02_R.png"),
        (clip, "-o a_02.png"),
        (strip, "-o b.png"),
        (movie, "-o a.mp4"),
        (volumes, "--save-blend uses.blend"),
        (library, "--save-blend assets/a.blend"),
        (library, "-o assets/a.png"),
    ],
)
def test_an_input_is_safe_whatever_the_flags(shot, capfd, use, output):
    use(scenes.open_scene(shot))
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("uses.blend").absolute()), relative_remap=False)
    assert {path.resolve() for path in input_files()} == {path.resolve() for path in contents()}
    for flag in ("--overwrite", "--resume"):
        assert "is an input" in refusal(capfd, "uses.blend", *output.split(), flag)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a.png", "-o a.png"),
        ("2.png", "--frames 2 -o #.png"),
        ("a.mp4", "--frames 1 -o a.mp4"),
        ("a.mp4", "--frames 1 -o a.mp4 --resume"),
        ("a.blend", "--save-blend a.blend --no-render"),
    ],
)
def test_another_file_is_replaced_only_when_asked(shot, capfd, name, words):
    for one in (name, "a.blend1"):
        Path(one).write_text("mine")
    said = refusal(capfd, shot, *words.split())
    assert f"'{name}' exists" in said and "--overwrite" in said
    assert render(shot, *words.split(), "--overwrite") == 0
    assert Path(name).stat().st_size > 100
    assert Path("a.blend1").read_text() == "mine"
    assert listing() == sorted([name, "a.blend1"])


def test_with_no_name_a_free_one_is_taken(shot, capfd):
    for frame in (1, 3):
        assert render(shot, "--frames", frame) == 0
    assert capfd.readouterr().out.split() == ["black_hole.png", "black_hole-2.png"]
    assert [shadow_area(name) for name in listing()] == [*map(expected_area, (1.5, 0.5))]


def test_a_file_that_appears_during_the_render_is_kept(shot, capfd):
    @bpy.app.handlers.persistent
    def another_render_ends(*_):
        for name in ("black_hole.png", "a.png"):
            Path(name).write_text("theirs")

    bpy.app.handlers.render_pre.append(another_render_ends)
    try:
        assert render(shot, "--frames", 3) == 0
        Path("a.png").unlink()
        assert render(shot, "-o", "a.png") == 2
    finally:
        bpy.app.handlers.render_pre.remove(another_render_ends)
    assert shadow_area("black_hole-2.png") == expected_area(1.5)
    assert Path("black_hole.png").read_text() == Path("a.png").read_text() == "theirs"


def with_file_output(shot, name, media_type, directory="//passes", stereo=False):
    scene = scenes.open_scene(shot)
    tree = scene.compositing_node_group = bpy.data.node_groups.new("Passes", "CompositorNodeTree")
    node = tree.nodes.new("CompositorNodeOutputFile")
    node.directory, node.file_name, node.format.media_type = directory, name, media_type
    node.file_output_items.new("RGBA", "beauty")
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs["Image"], node.inputs[0])
    scene.render.use_multiview = stereo
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("nodes.blend").absolute()), relative_remap=False)


@pytest.mark.parametrize(
    ("name", "media_type", "stereo", "written"),
    [
        ("{blend_name}_", "IMAGE", False, ["nodes_beauty0001.png", "nodes_beauty0002.png"]),
        ("a#", "MULTI_LAYER_IMAGE", True, ["a1_L.exr", "a1_R.exr", "a2_L.exr", "a2_R.exr"]),
        ("a", "MULTI_LAYER_IMAGE", False, ["a0001.exr", "a0002.exr"]),
    ],
)
def test_file_output_nodes_keep_the_rule(shot, capfd, name, media_type, stereo, written):
    with_file_output(shot, name, media_type, stereo=stereo)
    assert render("nodes.blend", "--frames", "1-2") == 0
    assert listing("passes") == written
    said = refusal(capfd, "nodes.blend", "--frames", "1-2")
    assert f"{Path('passes', written[0]).absolute()}' exists, as do {len(written) - 1} more" in said


def test_a_file_output_node_spares_an_input(shot, capfd):
    with_file_output(shot, "", "IMAGE", directory="//")
    pictures("beauty.png")
    bpy.ops.wm.save_mainfile()
    assert "beauty.png' is an input" in refusal(capfd, "nodes.blend", "--overwrite")
