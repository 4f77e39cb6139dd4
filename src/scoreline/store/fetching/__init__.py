"""Downloads: which to make, making them, and checking what came."""
