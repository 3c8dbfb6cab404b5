"""What glows: the disk's gas and the jets."""
