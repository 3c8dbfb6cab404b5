"""Where light goes, and who sees it: paths, observers and orbits."""
