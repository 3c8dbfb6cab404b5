"""OSL for the operations that the language lacks, or defines otherwise than Cycles' nodes do."""

import textwrap

import numpy as np

from .textures import Stops

RAMP_INTERVALS = 256  # as in Cycles' own table for a Color Ramp node
PASSED_OVER = 32767  # the pass index of materials that `raycast` does not find

HELPERS = {
    "modulo": """\
float modulo(float a, float b)
{
    return b != 0 ? a - b * floor(a / b) : 0.0;
}""",
    "safe_log": """\
float safe_log(float a)
{
    return a > 0 ? log(a) : 0.0;
}""",
    # OSL's own asin and acos are off by up to 5e-5.
    "arcsine": """\
float arcsine(float a)
{
    return atan2(a, sqrt((1 - a) * (1 + a)));
}""",
    "arccosine": """\
float arccosine(float a)
{
    return atan2(sqrt((1 - a) * (1 + a)), a);
}""",
    "smooth_step": """\
float smooth_step(float low, float high, float a)
{
    float share = clamp((a - low) / (high - low), 0.0, 1.0);
    return share * share * (3 - 2 * share);
}""",
    "rotate_z": """\
vector rotate_z(vector a, float angle)
{
    float sine, cosine;
    sincos(angle, sine, cosine);
    return vector(a[0] * cosine - a[1] * sine, a[0] * sine + a[1] * cosine, a[2]);
}""",
    "fractal_noise": """\
// Blender's Noise Texture: 3D fBm, not normalised.
float fractal_noise(vector where, float detail, float roughness, float first_scale)
{
    float octaves = clamp(detail, 0.0, 15.0) + 1;
    float sum = 0, scale = first_scale, weight = 1;
    for (float octave = 0; octave < octaves; octave += 1) {
        float layer = noise("snoise", point(where * scale));
        sum += layer * weight * min(octaves - octave, 1.0);
        weight *= max(roughness, 0.0);
        scale *= 2;
    }
    return sum;
}""",
    "white_noise": """\
// The colour of Blender's White Noise Texture.
vector white_noise(point where)
{
    float x = hashnoise(where), y = hashnoise(where, 1.0), z = hashnoise(where, 2.0);
    return vector(x, y, z);
}""",
    "detached": """\
// A texture lookup makes OSL differentiate all that leads to it, but not through a message.
vector detached(vector a)
{
    vector copy = 0;
    setmessage("detached", a);
    getmessage("detached", copy);
    return copy;
}""",
    "raycast": f"""\
// trace() finds objects whose Raycast visibility is off, so they are passed over by material.
void raycast(point start, vector chord, float chords,
             output float found, output float fraction, output vector position)
{{
    vector direction = normalize(chord);
    float reach = chords * length(chord), along = 0;
    found = 0;
    for (int passed = 0; passed < 16 && along < reach; passed++) {{
        if (!trace(start + direction * along, direction, "maxdist", reach - along)) break;
        float further = 0, material = 0;
        getmessage("trace", "hitdist", further);
        getmessage("trace", "material:index", material);
        along += further;
        if (material != {PASSED_OVER}) {{
            found = 1;
            break;
        }}
        along += 1e-5 * (length(start) + along);
    }}
    fraction = found ? along / length(chord) : chords;
    position = start + chord * fraction;
}}""",
    "picture": """\
// Cycles gives a script the file's own values, multiplied by their alpha.
void picture(string file, int is_srgb, vector where, output vector colour, output float alpha)
{
    color stored = texture(file, where[0], where[1], 0, 0, 0, 0,
                           "interp", "linear", "wrap", "clamp", "alpha", alpha);
    colour = stored / alpha;
    for (int i = 0; i < 3 * is_srgb; i++) {
        float value = colour[i];
        colour[i] = value < 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    }
}""",
}


def ramp_function(name: str, stops: Stops) -> str:
    positions, colours = zip(*stops, strict=True)
    places = np.linspace(0, 1, RAMP_INTERVALS + 1)
    table = np.stack([np.interp(places, positions, one) for one in zip(*colours, strict=True)], -1)
    numbers = ", ".join(literal(float(f"{number:.6g}")) for number in table.flat)
    return f"""\
vector {name}(float position)
{{
    float place = clamp(position, 0.0, 1.0) * {RAMP_INTERVALS};
    int i = 3 * clamp(int(place), 0, {RAMP_INTERVALS - 1});
    float rgb[{table.size}] = {{
{textwrap.fill(numbers, 100, initial_indent=" " * 8, subsequent_indent=" " * 8)}
    }};
    vector below = vector(rgb[i], rgb[i + 1], rgb[i + 2]);
    vector above = vector(rgb[i + 3], rgb[i + 4], rgb[i + 5]);
    return mix(below, above, place - i / 3);
}}"""


def literal(number: float) -> str:
    """The shortest text for the nearest normal float32, or for 0."""
    limits = np.finfo(np.float32)
    if abs(number) < float(limits.tiny):
        return "0.0"
    return str(np.float32(min(max(number, -3.4e38), 3.4e38)))


def quoted(text: str) -> str:
    """A string literal that holds any text as text."""
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
    return '"' + "".join(escapes.get(letter, letter) for letter in text) + '"'
