"""The Black Hole object: its settings, and the build that follows from them."""
