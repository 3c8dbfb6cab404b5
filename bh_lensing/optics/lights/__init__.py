"""The light that the gas casts on the scene: measured along true paths, and given by lamps."""
