"""Times the Lens Footage group on the CPU compositor: CPU seconds for one frame of a flat plate."""

import argparse
import resource
import sys
import time
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))

import bh_lensing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=1920)
    width = parser.parse_args().width
    size = width, width * 9 // 16
    bh_lensing.register()
    render = bpy.context.scene.render
    render.resolution_x, render.resolution_y = size
    render.compositor_device = "CPU"
    plate = bpy.data.images.new("Plate", *size)
    plate.generated_type = "COLOR_GRID"
    for model in "SCHWARZSCHILD", "KERR":
        bpy.ops.bh_lensing.lens_footage(image=plate.name, model=model)
        seconds = []
        for _ in range(2):
            start = time.process_time()
            bpy.ops.render.render()
            seconds.append(time.process_time() - start)
        unit = 1 if sys.platform == "darwin" else 1024
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
        print(f"{model:14} {size[0]} x {size[1]}{min(seconds):6.2f} s{memory:6.2f} GB")


if __name__ == "__main__":
    main()
