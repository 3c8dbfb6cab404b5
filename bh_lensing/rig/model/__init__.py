"""The Black Hole object, and what it stores."""
