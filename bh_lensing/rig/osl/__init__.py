"""The OSL back end's place in a scene, and its source as a file."""
