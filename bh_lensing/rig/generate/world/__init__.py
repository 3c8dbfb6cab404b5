"""Wraps the user's World, and lenses a copy of its sky."""
