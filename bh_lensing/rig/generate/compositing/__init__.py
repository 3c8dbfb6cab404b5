"""What we add to the compositor: bloom and lensed footage."""
