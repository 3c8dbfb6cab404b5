"""Generates what draws the holes: the World, the shells, the lights and the compositor."""
