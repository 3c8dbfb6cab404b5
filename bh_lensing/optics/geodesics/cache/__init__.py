"""The geodesic cache: costly paths are solved once a frame, and each sample reads its own.

`layout` says which rays are solved, `entry` what is kept of each, and `path` makes a path of that.
"""
