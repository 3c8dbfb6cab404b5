"""What lies behind the hole: stars, the Milky Way and the sun."""
