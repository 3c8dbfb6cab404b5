"""The paths of massive bodies round one hole, in its frame and in M.

`particle` has the equations, `stepping` and `periods` solve them, and `worldline` finds where a
body is, or is seen, at a given time.
"""
