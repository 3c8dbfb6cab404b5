"""Reads what a scene holds. It changes nothing."""
