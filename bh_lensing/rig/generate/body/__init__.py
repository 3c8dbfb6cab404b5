"""The hole's geometry: its markers, its lamps and the lens."""
