"""Lenses footage in the compositor."""
