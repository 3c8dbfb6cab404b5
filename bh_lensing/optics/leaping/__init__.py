"""Several holes in ordinary nodes: a fixed number of leaps, with a kick from every hole at each.

`flight` moves the ray and `bundle` its neighbours, `marks` notes what it meets, and `disks` draws.
"""
