"""A spinning hole's light paths, in closed form."""
