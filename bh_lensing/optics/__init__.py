"""The per-ray programs, as functions of expressions. No bpy; lengths in M, in the hole's frame."""
