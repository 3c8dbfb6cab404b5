"""Which segments of a ray to ask for, and in what order; and the whole picture."""
