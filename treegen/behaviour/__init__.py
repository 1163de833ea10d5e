"""Reads behaviour JSON back into a brain."""
