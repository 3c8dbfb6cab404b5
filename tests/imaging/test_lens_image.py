"""`bh-lensing lens-image`, from files to files."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pictures
import pytest
import references
import wormholes
from observer_laws import doppler
from references import angle_between

from bh_lensing.cli.main import main
from bh_lensing.errors import UserError
from bh_lensing.imaging import oiio, srgb
from bh_lensing.imaging.lens import ImageLens, RayGrid
from bh_lensing.solver.models import light_model, model_choices

AHEAD = np.array([0.0, 0.0, -1.0])
NO_HOLE = ("--distance", 1e8, "--position", 10, 10)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    try:
        oiio.library()
    except UserError as error:
        pytest.skip(str(error))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(name, pixels, kind="float", **attributes):
    library = oiio.library()
    spec = library.ImageSpec(*pixels.shape[1::-1], pixels.shape[2], kind)
    if pixels.shape[2] == 2:
        spec.channelnames, spec.alpha_channel = ("Y", "A"), 1
    for key, value in attributes.items():
        spec.attribute(key.replace("_", ":"), value)
    file = library.ImageOutput.create(name)
    assert file.open(name, spec) and file.write_image(pixels[::-1].astype(np.float32))
    file.close()


def read(name):
    """The stored values as they are, with their type."""
    library = oiio.library()
    wishes = library.ImageSpec()
    wishes.attribute("oiio:UnassociatedAlpha", 1)
    file = library.ImageInput.open(name, wishes)
    return file.read_image("float")[::-1], str(file.spec().format)


def run(*words):
    return main(["lens-image", *map(str, words)])


def lens(pixels, *options):
    write("in.exr", pixels)
    assert run("in.exr", "out.exr", "--overwrite", *options) == 0
    return read("out.exr")[0]


def refusal(capsys, *words):
    before = set(Path().rglob("*"))
    assert run(*words) == 2
    assert set(Path().rglob("*")) == before
    return capsys.readouterr().err


def test_an_exr_keeps_its_colour_space_and_an_st_map_is_data(monkeypatch):
    moves, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda *ends: (moves.append(ends), replace(*ends)))
    write("in.exr", blobs(), colorInteropID="lin_ap1_scene")
    assert run("in.exr", "out.exr", "--st-map", "st.exr") == 0
    specs = [oiio.library().ImageInput.open(name).spec() for name in ("out.exr", "st.exr")]
    assert [spec.getattribute("colorInteropID") for spec in specs] == ["lin_ap1_scene", "data"]
    # On Windows, a file that is moved out of a temporary folder stays private.
    assert [Path(draft).parent for draft, _ in moves] == [Path.cwd()] * 2


def blobs(width=37, height=23, channels=3):
    x, y = pictures.centres(width, height)
    return np.stack([0.2 + 0.6 * x, 0.2 + 0.6 * y, 0.8 - 0.5 * x * y, 0.3 + 0.6 * y], -1)[
        ..., :channels
    ]


def png(width, height, colour_type, *chunks):
    parts = [(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, colour_type, 0, 0, 0)), *chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in [*parts, (b"IEND", b"")]
    )


@pytest.mark.parametrize("model", model_choices())
def test_every_pixel_looks_where_its_model_says(model):
    lens(np.zeros((500, 1000, 1)), "--distance", 12, "--model", model, "--st-map", "st.exr")
    st, kind = read("st.exr")
    st, places = st[::3, ::3], [axis[::3, ::3] for axis in pictures.centres(1000, 500)]
    chosen = light_model({"model": model})
    expected, alpha = pictures.bent(pictures.panorama_ray(*places), AHEAD, 12, chosen)
    edge = chosen.critical_angle(np.array(1 / 12))
    error = angle_between(pictures.panorama_ray(st[..., 0], st[..., 1]), expected)
    if model in ("BENT_RAY", "POLYNOMIAL"):  # whose step and kink the table rounds off
        error[abs(np.degrees(alpha) - 85) < 7] = 0
    assert kind == "float"
    assert error[alpha > edge + 0.007].max() < 3e-3
    assert (st[alpha < edge - 0.007] == (0, 0, 1, 0)).all()


@pytest.mark.parametrize("spin", np.unique(references.table("rays")["spin"]))
def test_directions_match_the_reference_rays(spin):
    rows = references.rays(spin)
    rows = rows[(rows["captured"] == 1) | (rows["sky_gain"] < 300)]
    for row in rows[:: len(rows) // 9]:
        origin, view = references.triples(row), references.triples(row, "d")
        back = pictures.unit(origin)
        right = np.array([-np.sin(turn := np.arctan2(back[1], back[0])), np.cos(turn), 0])
        to_camera = np.stack([right, np.cross(back, right), back])
        x, y, z = to_camera @ view
        place = np.arctan2(x, -z) / (2 * np.pi) + 0.5, np.arcsin(y) / np.pi + 0.5
        staging = ImageLens(
            np.linalg.norm(origin), tilt=np.degrees(np.arcsin(back[2])), settings={"spin": spin}
        )
        sky, escapes = staging.follower((16, 8))(*np.float32(np.multiply(place, (16, 8)))[:, None])
        assert escapes[0] == 1 - row["captured"]
        if escapes[0]:
            assert angle_between(sky[:, 0], to_camera @ references.triples(row, "sky_")) < 3e-3


def test_interpolated_kerr_rays_match_those_that_are_followed():
    options = "--distance", 8, "--spin", 0.95, "--tilt", 20, "--roll", 30, "--position", 0.9, 0.7
    lens(np.zeros((600, 1200, 1)), *options, "--st-map", "st.exr")
    st = read("st.exr")[0][::5, ::5]
    staging = ImageLens(8, position=(0.9, 0.7), tilt=20, roll=30, settings={"spin": 0.95})
    x, y = (axis[::5, ::5] for axis in pictures.centres(1200, 600))
    sky, escapes = staging.follower((1200, 600))(x * 1200, y * 600)
    error = angle_between(pictures.panorama_ray(st[..., 0], st[..., 1]), np.moveaxis(sky, 0, -1))
    assert error[st[..., 2] == 0].max() < 1e-3
    assert np.abs(st[..., 2] + escapes - 1).mean() < 1e-3


def test_the_spinning_shadow_has_bardeens_extents():
    marks = references.table("landmarks")
    marks = marks[marks["spin"] == 0.9][0]
    options = "--distance", 1e4, "--spin", 0.9, "--fov", np.degrees(20 / 1e4)
    shadow = 1 - lens(np.ones((201, 200, 1)), *options)[100, :, 0]
    assert shadow[:100].sum() / 10 == pytest.approx(abs(marks["shadow_pro"]), abs=0.02)
    assert shadow[100:].sum() / 10 == pytest.approx(abs(marks["shadow_retro"]), abs=0.02)


@pytest.mark.parametrize("position", [(0.5, 0.5), (0.02, 0.93)])
def test_a_panorama_has_no_seam_at_the_wrap_or_the_poles(position):
    picture = lens(pictures.compass(512), "--distance", 12, "--position", *position)
    rays, direction = pictures.compass(512).astype(float), pictures.panorama_ray(*position)
    expected, alpha = pictures.bent(rays, direction, 12, light_model({}))
    assert np.abs(picture - expected)[alpha > 0.5].max() < 3e-3


def test_the_shadow_is_placed_zoomed_and_anti_aliased():
    options = "--distance", 400, "--fov", 10, "--position", 0.3, 0.6, "--zoom", 2
    shadow = 1 - lens(np.ones((30, 40, 1)), *options, "--size", "160x120")[..., 0]
    x, y = pictures.centres(160 * 8, 120 * 8)
    rays = pictures.flat_ray(0.3 + (x - 0.3) / 2, 0.6 + (y - 0.6) / 2, 10, 4 / 3)
    inside = angle_between(rays, pictures.flat_ray(np.array(0.3), 0.6, 10, 4 / 3))
    expected = (inside < pictures.shadow_angle(400)).reshape(120, 8, 160, 8).mean((1, 3))
    assert np.abs(shadow - expected).max() < 0.15


def test_squeezed_rings_are_filtered_in_linear_light():
    write("in.png", pictures.chequers(800, 400), "uint8")
    assert run("in.png", "out.png", "--distance", 12) == 0
    alpha = angle_between(pictures.compass(800), AHEAD)
    ring = read("out.png")[0][(alpha > 0.42) & (alpha < 0.47)]
    assert np.abs(ring * 255 - 188).max() < 4  # half the light, where half the code is 128


@pytest.mark.parametrize("outside", ["clamp", "mirror", "transparent", "fallback"])
def test_rays_that_leave_a_flat_plate(outside):
    write("sky.exr", np.full((4, 8, 3), 7.0))
    choice = ("--fallback", "sky.exr") if outside == "fallback" else ("--outside", outside)
    x, y = pictures.centres(300, 300)
    picture = lens(np.stack([x, y, 0 * x], -1), "--distance", 30, "--fov", 40, *choice)
    sky, alpha = pictures.bent(pictures.flat_ray(x, y, 40, 1), AHEAD, 30, light_model({}))
    clear = alpha > pictures.shadow_angle(30) * 1.03
    across = sky[..., :2] / -sky[..., 2:] / (2 * np.tan(np.radians(20)))
    reach, behind = np.abs(across).max(-1), clear & (sky[..., 2] > 0.1)
    on, off = (clear & (sky[..., 2] < 0) & (abs(reach - mid) < 0.2) for mid in (0.2, 0.8))
    assert min(on.sum(), off.sum(), behind.sum()) > 300
    assert np.abs(picture[on][:, :2] - 0.5 - across[on]).max() < 0.003
    if outside in ("clamp", "mirror"):
        # Only the plate's edge. A pixel that looks straight back takes in all its sides.
        assert np.abs(picture[behind & (sky[..., 2] < 0.98)][:, :2] - 0.5).max(-1).min() > 0.45
        held = across / (2 * reach[..., None])
        expected = held if outside == "clamp" else 2 * np.clip(across, -0.5, 0.5) - across
        assert np.abs(picture[off][:, :2] - 0.5 - expected[off]).max() < 0.02
    else:
        assert np.allclose(picture[off | behind], 7 if outside == "fallback" else 0, atol=1e-4)
    assert picture[150, 150].tolist() == [0, 0, 0, 1][: picture.shape[2]]


def test_a_flat_view_of_a_panorama():
    options = "--view", "flat", "--fov", 90, "--size", "60x40", "--distance", 1000
    picture = lens(pictures.compass(256), *options)
    rays = pictures.flat_ray(*pictures.centres(60, 40), 90, 1.5)
    expected, alpha = pictures.bent(rays, AHEAD, 1000, light_model({}))
    assert np.abs(picture - expected)[alpha > 0.1].max() < 3e-3


@pytest.mark.parametrize(
    ("suffix", "kind", "channels", "tolerance"),
    [
        *((".png", "uint8", channels, 1e-6) for channels in (1, 2, 3, 4)),
        (".png", "uint16", 4, 1e-4),
        (".JPG", "uint8", 3, 0.03),
        (".jpeg", "uint8", 1, 0.03),
        (".tif", "uint8", 4, 1e-6),
        (".tiff", "uint16", 2, 1e-4),
        (".tif", "float", 3, 1e-4),
        (".hdr", "float", 3, 0.01),
        (".exr", "half", 4, 1e-3),
        (".exr", "float", 3, 1e-4),
    ],
)
def test_with_the_hole_out_of_sight_a_file_comes_back(suffix, kind, channels, tolerance):
    straight = {"oiio_UnassociatedAlpha": 1} if "int" in kind else {}
    write("in" + suffix, blobs(channels=channels), kind, **straight)
    assert run("in" + suffix, "out" + suffix, *NO_HOLE) == 0
    (before, _), (after, written) = read("in" + suffix), read("out" + suffix)
    assert (after.shape, written) == (before.shape, kind)
    assert np.abs(after - before).max() <= tolerance


def test_a_palette_with_a_clear_entry_does_not_bleed(folder):
    rows = zlib.compress((b"\0" + b"\0\1" * 4) * 8)
    chunks = (b"PLTE", bytes([128, 0, 0, 0, 255, 0])), (b"tRNS", b"\xff\0"), (b"IDAT", rows)
    (folder / "in.png").write_bytes(png(8, 8, 3, *chunks))
    assert run("in.png", "out.exr", *NO_HOLE, "--size", "1x1") == 0
    assert read("out.exr")[0][0, 0] == pytest.approx([0.2159 / 2, 0, 0, 0.5], abs=1e-3)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_applied(orientation):
    write("in.jpg", blobs(), "uint8", Orientation=orientation)
    assert run("in.jpg", "out.png", *NO_HOLE) == 0
    stored = read("in.jpg")[0][::-1]
    mirrored = stored[:, ::-1] if orientation in (2, 4, 5, 7) else stored
    upright = np.rot90(mirrored, (0, 0, 2, 2, 1, 3, 3, 1)[orientation - 1])
    assert np.array_equal(read("out.png")[0][::-1], upright)


def test_stray_bytes_in_a_jpeg_do_no_harm(folder):
    write("in.jpg", blobs(), "uint8")
    stray = (folder / "in.jpg").read_bytes().replace(b"\xff\xda", b"\1\2\xff\xda")
    (folder / "stray.jpg").write_bytes(stray)
    assert run("stray.jpg", "out.png", *NO_HOLE) == 0
    assert np.array_equal(read("out.png")[0], read("in.jpg")[0])


def test_a_multilayer_render_gives_its_combined_pass():
    spec = oiio.library().ImageSpec(3, 3, 6, "float")
    spec.channelnames = [f"Layer.{name}.{one}" for name in ("AO", "Combined") for one in "RGB"]
    file = oiio.library().ImageOutput.create("exr")
    pixels = np.tile(np.arange(6, dtype=np.float32), (3, 3, 1))
    assert file.open("in.exr", spec) and file.write_image(pixels) and file.close()
    assert run("in.exr", "out.exr", *NO_HOLE) == 0
    assert read("out.exr")[0][1, 1].tolist() == [3, 4, 5]


@pytest.mark.parametrize("kind", ["half", "float"])
def test_an_exr_is_read_by_its_frame_and_bad_values_do_not_spread(kind):
    library = oiio.library()
    spec = library.ImageSpec(4, 3, 3, kind)
    spec.x, spec.y, spec.full_width, spec.full_height = -1, 2, 6, 6
    pixels = np.ones((3, 4, 3), np.float32)
    pixels[0, 1] = np.nan
    file = library.ImageOutput.create("exr")
    assert file.open("in.exr", spec) and file.write_image(pixels) and file.close()
    assert run("in.exr", "out.exr", *NO_HOLE) == 0
    expected = np.zeros((6, 6, 3))
    expected[2:5, :3] = 1
    expected[2, 0] = 0
    assert read("out.exr")[0][::-1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["a b", "trou noir é 黒", "a#1", "50%d", "it's;$x", "-x"])
def test_any_file_name(folder, name):
    write("in.png", blobs(), "uint8")
    (folder / "in.png").rename(f"{name}.jpg")  # and a suffix that is wrong
    assert run("--", f"{name}.jpg", f"{name}/{name}.png") == 0
    assert list(Path(name).iterdir()) == [Path(name, f"{name}.png")]


def test_a_sequence_is_mapped_once(monkeypatch):
    for number in 9, 10, 12:
        write(f"in_{number:03}.exr", blobs() * number)
    grids = []
    monkeypatch.setattr(
        "bh_lensing.imaging.lens.RayGrid", lambda *a: grids.append(a) or RayGrid(*a)
    )
    assert run("in_###.exr", "out/%04d.exr", "--distance", 50) == 0
    assert len(grids) == 1
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "0009.exr",
        "0010.exr",
        "0012.exr",
    ]
    assert read("out/0012.exr")[0] == pytest.approx(lens(blobs() * 12, "--distance", 50))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("missing.png out.png", "no 'missing.png'"),
        (". out.png", "not a file"),
        ("text.png out.png", "Cannot read 'text.png'"),
        ("cut.jpg out.png", "Cannot read 'cut.jpg'"),
        ("cut.png out.png", "Cannot read 'cut.png'"),
        ("huge.png out.png", "200 megapixels"),
        ("1.png out.png --size 30000x30000", "200 megapixels"),
        ("1.png ./1.png", "never overwritten"),
        ("1.png 1.png --overwrite", "never overwritten"),
        ("#.png %d.png --overwrite", "never overwritten"),
        ("1.png 2.png", "'2.png' exists: add --overwrite"),
        ("1.png out.png --st-map text.png", "'text.png' exists"),
        ("1.png link.png", "never overwritten"),
        ("1.png 2.png --fallback 2.png", "never overwritten"),
        ("1.png out.exr --st-map out.exr", "same name"),
        ("1.png out.gif", "must end in"),
        ("1.png out.jpg --outside transparent", "cannot be transparent"),
        ("#.png out.png", "frame number"),
        ("#.png out#.png", "one size"),
        ("x#.png out#.png", "No file matches"),
        ("1.png out.png --distance 2", "inside the horizon"),
        ("1.png out.png --distance nan", "--distance must be"),
        ("1.png out.png --fov 180", "--fov must be"),
        ("1.png out.png --size 0x4", "--size is"),
        ("1.png out.png --model einstein", "model is one of"),
        ("1.png out.png --model newtonian --spin 0.5", "has no spin"),
        ("1.png out.png --set disk=thin", "no effect"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(folder, capsys, words, cause):
    noise = np.random.default_rng(0).random((64, 64, 3))
    for name, pixels in (
        ("1.png", blobs()),
        ("2.png", noise),
        ("cut.jpg", noise),
        ("cut.png", noise),
    ):
        write(name, pixels, "uint8")
    for path in folder.glob("cut.*"):
        os.truncate(path, path.stat().st_size // 2)
    (folder / "text.png").write_text("no picture")
    (folder / "huge.png").write_bytes(png(20000, 20000, 0, (b"IDAT", zlib.compress(b"\0"))))
    (folder / "link.png").symlink_to("1.png")
    assert cause in refusal(capsys, *words.split())


def test_a_moving_observer_beams_and_tints_a_grey_picture():
    grey, moving = np.ones((20, 40, 1)), ("--set", "observer=velocity", "--set", "velocity_x=0.5")
    shift = doppler(angle_between(pictures.compass(40), np.array([1.0, 0.0, 0.0])), 0.5)
    far = ("--distance", 1e6)
    beamed = lens(grey, *far, *moving, "--set", "observer_colour=0")
    assert beamed[..., 1] == pytest.approx(shift**4, rel=1e-3)
    red, _, blue = np.moveaxis(lens(grey, *far, *moving), -1, 0)
    assert (blue > red)[shift > 1.02].all() and (blue < red)[shift < 0.98].all()
    visible = lens(grey, *far, *moving, "--set", "observer_colour=0", "--set", "radiometry=visible")
    planck = np.expm1(25900 / 6500) / np.expm1(25900 / 6500 / shift)
    assert visible[..., 1] == pytest.approx(planck, rel=0.05)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_every_srgb_code_has_the_standards_light_and_comes_back(kind):
    codes = np.arange(np.iinfo(kind).max + 1).astype(kind)
    value = codes / codes[-1]
    light = srgb.decode(codes)
    standard = np.where(value > 0.04045, ((value + 0.055) / 1.055) ** 2.4, value / 12.92)
    assert (abs(light - standard) < np.gradient(standard, value) / 65535).all()  # a 16-bit code
    assert light[-1] == 1
    assert np.array_equal(srgb.encode(light, codes.dtype), codes)
    assert srgb.encode(np.float32([-1, 9]), codes.dtype).tolist() == [0, codes[-1]]


def test_a_header_that_is_no_text_is_refused(folder, capsys):
    write("in.exr", blobs())
    spoilt = (folder / "in.exr").read_bytes().replace(b"channels\0chlist", b"channels\0ch\xffist")
    (folder / "in.exr").write_bytes(spoilt)
    assert "Cannot read 'in.exr'" in refusal(capsys, "in.exr", "out.exr")


@pytest.mark.parametrize("has_far_sky", [True, False])
def test_both_sides_of_a_wormhole_are_where_the_rays_go(has_far_sky):
    write("near.exr", pictures.compass(1024))
    write("far.exr", pictures.compass(1024) * 3)
    far = ("--far-sky", "far.exr") if has_far_sky else ()
    row = ("--view", "flat", "--size", "401x9", "--fov", 40, "--distance", wormholes.CAMERA)
    shape = ("--set", "throat_length=1", "--set", "lensing_width=0.5")
    assert not run("near.exr", "out.exr", "--model", "wormhole", *row, *shape, *far)
    seen = read("out.exr")[0][4, 5::26]
    views = pictures.flat_ray(*pictures.centres(401, 9), 40, 401 / 9)[4, 5::26]
    truth = wormholes.Shape(1, 0.5)
    ends = [truth.trace(truth.place(wormholes.CAMERA), one) for one in np.arccos(-views[:, 2])]
    last, swept = np.transpose(ends)
    sky = wormholes.sky_direction(-AHEAD, np.eye(3)[0] * np.sign(views[:, :1]), swept, last > 0)
    assert np.median(angle_between(seen, sky)) < 5e-4 and angle_between(seen, sky).max() < 1e-2
    length = np.where(has_far_sky & (last < 0), 3, 1)
    assert np.linalg.norm(seen, axis=-1) == pytest.approx(length, rel=0.02)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("distance", [12, 1])
def test_a_wormholes_mouth_leaves_no_seam(channels, distance):
    write("even.png", np.full((32, 64, channels), 0.6), "uint8")
    assert not run("even.png", "out.png", "--model", "wormhole", "--distance", distance)
    np.testing.assert_allclose(read("out.png")[0], read("even.png")[0], atol=0.005)


def test_a_wormhole_keeps_the_alpha_of_a_grey_picture_that_is_written_in_colour():
    write("grey.png", np.full((8, 16, 2), 0.2), "uint8")
    assert not run("grey.png", "out.exr", "--model", "wormhole")
    np.testing.assert_allclose(read("out.exr")[0][..., 3], 0.2, atol=0.005)


def test_a_far_sky_needs_a_wormhole_and_is_not_written_over(capsys):
    for name in ("near.png", "far.png"):
        write(name, np.ones((8, 16, 3)), "uint8")
    assert run("near.png", "out.png", "--far-sky", "far.png")
    assert "Only a wormhole" in capsys.readouterr().err
    assert run("near.png", "far.png", "--model", "wormhole", "--far-sky", "far.png", "--overwrite")
