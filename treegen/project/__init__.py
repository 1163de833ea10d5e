"""Reads rule files, and writes what is built from them."""
