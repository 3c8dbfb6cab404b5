"""The artist's own gas: a shader group, or a volume that is baked into images."""
