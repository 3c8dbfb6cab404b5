"""NumPy and SciPy, with no bpy: light models, their tables, disk physics and colour."""
