"""The nodes that move a launched object.

`flight` reads the launch's settings. From them `path` draws the curve, and `pose` works out one
point with the body's place and motion as attributes. Constraints and `body`'s modifier read those.
"""
