"""Keeps the nodes in step with the switches and the scene."""
