"""Writes the core as source text, for every code target.

`planning` shapes the program so that compilers take it well, `sharing` works out what each procedure must be
passed, and `Emitter` writes it. A target subclasses `Emitter` as its dialect, and has templates for the rest.
"""
