"""A Kerr redshift map through the NumPy emitter, beside kerrz's compiled one, on the same rays.

python3 tools/run.py python -m pip install kerrz
python3 tools/run.py python benchmarks/kerrz_ratio.py
"""

import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.spacetime.kerr.path import kerr_path
from bh_lensing.optics.spacetime.orbits import emitted_shift
from bh_lensing.optics.spacetime.path import Sight

SPIN, INCLINATION, DISTANCE = 0.9, 70, 1000
INNER, OUTER = 2.33, 18
TOLERANCE = 2e-3
ROUNDS = 3
_RAYS_AT_ONCE = 16384  # few enough to stay in the processor's cache
_FITS_BLOCK = 2880


def run_kerrz(*options: str) -> tuple[float, bytes]:
    """CPU seconds for a map on one thread, and the file that it writes."""
    command = [sys.executable, "-c", "import kerrz_cli; print(kerrz_cli.KERRZ_PATH)"]
    found = subprocess.run(command, capture_output=True, text=True)
    if found.returncode:
        sys.exit("kerrz is not installed: pip install kerrz")
    command = [found.stdout.strip(), "image", "--nthreads", "1", "--no-false-image"]
    command += ["--spin", str(SPIN), "--incl", str(INCLINATION), "--dist", str(DISTANCE)]
    command += ["--thin-disc", f"rin:{INNER},rout:{OUTER}", "--alpha", "20", "--beta", "10"]
    with tempfile.TemporaryDirectory() as folder:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*command, *options, "map"], cwd=folder, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return seconds, Path(folder, "map").read_bytes()


def read_table(fits: bytes) -> Any:
    """Impact parameters and redshift: the three float columns of the file's one table."""
    header = fits.index(b"XTENSION= 'BINTABLE'")
    rows = int(fits[fits.index(b"NAXIS2  =", header) + 9 :][:21])
    start = math.ceil(fits.index(b"END" + b" " * 77, header) / _FITS_BLOCK) * _FITS_BLOCK
    return np.frombuffer(fits, ">f4", 3 * rows, start).reshape(rows, 3).T.astype(float)


def camera_rays(alpha: Any, beta: Any) -> tuple[Any, Any]:
    sin, cos = math.sin(math.radians(INCLINATION)), math.cos(math.radians(INCLINATION))
    outward, right, up = np.array([[sin, 0, cos], [0, 1, 0], [-cos, 0, sin]])
    across = (np.outer(alpha, right) + np.outer(beta, up)) * math.sqrt(1 - 2 / DISTANCE) / DISTANCE
    views = across - np.outer(np.sqrt(1 - np.sum(across**2, axis=1)), outward)
    return outward * DISTANCE, views.astype(np.float32)


def run_ours(origin: Any, views: Any) -> tuple[float, Any]:
    start = time.process_time()
    view, spin = variable("view", Kind.VECTOR), constant(SPIN)
    path = kerr_path(Sight(constant(tuple(origin)), view, constant(0)), spin)
    crossing = path.circle.first_crossing
    radius = path.radius(crossing)
    doppler, clock = emitted_shift(spin, radius, path.angular_momentum)
    shift = doppler * clock * path.blueshift
    shift *= (crossing < path.end) * (radius > INNER) * (radius < OUTER)
    batches = np.array_split(views, math.ceil(len(views) / _RAYS_AT_ONCE))
    shifts = np.concatenate([evaluate(shift, {view: batch}) for batch in batches])
    return time.process_time() - start, shifts


def main() -> int:
    size = ("--resolution", "20")
    alpha, beta, theirs = read_table(run_kerrz(*size, "--save")[1])
    their_time = min(run_kerrz(*size, "--output")[0] for _ in range(ROUNDS))
    runs = [run_ours(*camera_rays(alpha, beta)) for _ in range(ROUNDS)]
    our_time, ours = min(seconds for seconds, _ in runs), runs[0][1]

    both = (ours > 0) & (theirs > 0)
    disputed = np.count_nonzero((ours > 0) != (theirs > 0))
    error = np.abs(ours[both] / theirs[both] - 1)
    print(f"{len(ours)} rays: {both.sum()} meet the disk in both maps, {disputed} in only one")
    print(f"Redshifts differ by {np.median(error):.1e} at the median, {error.max():.1e} at most")
    print(f"kerrz: {their_time / len(ours) * 1e9:.0f} ns a ray")
    print(f"NumPy: {our_time / len(ours) * 1e9:.0f} ns a ray")
    print(f"NumPy takes {our_time / their_time:.2f} times as long")
    return int(error.max() > TOLERANCE or disputed > 1e-3 * both.sum())


if __name__ == "__main__":
    sys.exit(main())
