"""The bh-lensing command."""
