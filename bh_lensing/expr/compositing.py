"""The node emitter for compositor trees, and the nodes that only they have.

Here an opaque expression is a whole image, with its alpha.
"""

from .blender import Given, node
from .functions import floor
from .graph import Expr, Kind, Scalar, Value, Vector, make_vector
from .nodes import Results, TreeWriter
from .structure import Loop
from .wiring import Feed, Key

type Image = Expr


class CompositorWriter(TreeWriter):
    socket_types = TreeWriter.socket_types | {Kind.OPAQUE: "NodeSocketColor"}

    def _image(self, name: str, where: Feed, interpolation: str) -> Results:
        table = self.add("CompositorNodeImage", image=self.library.find(name), label="Table")
        opaque = self._math("MULTIPLY_ADD", Kind.VECTOR, [where, (1, 1, 0), (0, 0, 1)])
        inputs: dict[str, Feed] = {
            "Image": table.outputs[0],
            "UV": opaque,
            "Interpolation": "Nearest",
        }
        inputs |= {"Extension X": "Extend", "Extension Y": "Extend"}
        read = self._place("CompositorNodeMapUV", inputs).outputs[0]
        return read, self._place("CompositorNodeSeparateColor", {0: read}).outputs["Alpha"]

    def _repeat(self, loop: Loop, args: list[Feed]) -> Results:
        """The compositor has no zones, so a loop is written out."""
        outside, state = self._values, args[: len(loop.state)]
        for index in range(int(loop.count.detail)):
            turn = zip((loop.index, *loop.state), (index, *state), strict=True)
            self._values = outside | dict(turn)
            state = self._plan(loop.next_state)
        self._values = outside
        return state


def read(image: Image, where: Vector, wraps: bool = False, nearest: bool = False) -> Image:
    """At (x, y) from 0 to 1, times z. The result has the size of `where`."""
    inputs: dict[str, Value | Given] = {
        "Image": image,
        "UV": where,
        "Interpolation": Given("Nearest" if nearest else "Bilinear"),
        "Extension X": Given("Repeat" if wraps else "Extend"),
        "Extension Y": Given("Extend"),
    }
    return node("CompositorNodeMapUV", inputs).opaque()


def split(image: Image) -> tuple[Vector, Scalar]:
    """Colour and alpha."""
    alpha = node("CompositorNodeSeparateColor", {0: image}).scalar("Alpha")
    return make_vector("converted", (image,)), alpha


def join(colour: Vector, alpha: Value) -> Image:
    inputs: dict[Key, Value | Given] = {0: colour, "Alpha": alpha, "Type": Given("Replace Alpha")}
    return node("CompositorNodeSetAlpha", inputs).opaque()


def size_of(image: Image) -> Vector:
    """In pixels, once it is scaled and turned."""
    return node("CompositorNodeImageInfo", {0: image}).vector("Dimensions")


def places(size: Vector) -> Vector:
    """An image of that size, in which each pixel holds its centre, from 0 to 1."""
    blank = node("CompositorNodeBlankImage", {"Size": size}).opaque()
    return node("CompositorNodeImageCoordinates", {0: blank}).vector("Normalized")


def render_size() -> Vector:
    blank = node("CompositorNodeBlankImage", {"Size": Given((2, 2))}).opaque()
    inputs: dict[Key, Value | Given] = {0: blank, "Type": Given("Render Size")}
    # The scaled image's own dimensions are rounded up to even numbers.
    scaled = node("CompositorNodeImageInfo", {0: node("CompositorNodeScale", inputs).opaque()})
    return floor(scaled.vector("Scale") * 2 + 0.5)


def over(front: Image, back: Image) -> Image:
    return node("CompositorNodeAlphaOver", {"Background": back, "Foreground": front}).opaque()
