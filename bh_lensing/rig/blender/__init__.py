"""Plumbing that knows no holes: blocks, drivers, groups and copies of nodes."""
