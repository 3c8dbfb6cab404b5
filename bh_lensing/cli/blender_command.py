"""Offers the command line as `blender -c bh_lensing ...`."""


def register() -> None:
    pass


def unregister() -> None:
    pass
