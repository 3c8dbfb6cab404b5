"""Where a ray goes: the observer, and each way to follow a path."""
