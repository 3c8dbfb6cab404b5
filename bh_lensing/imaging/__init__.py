"""Lenses image files with the NumPy emitter, and no render. It serves `cli`, and reads `optics`."""
