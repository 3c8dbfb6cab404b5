"""The light that the gas casts on the scene: measured by light probes, and given by lamps."""
