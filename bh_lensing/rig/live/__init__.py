"""Values of the scene as expressions, through drivers that need no add-on."""
