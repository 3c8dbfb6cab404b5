"""The back end for OSL, which steps along each ray."""
