"""What a user asks for: adding, setting and removing holes, and what is made beside them."""
