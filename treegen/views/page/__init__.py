"""The page on which a designer tries a brain, or replays what an NPC did.

It decides with the JavaScript runtime that web games use. These modules give it the rest as JSON, and
templates/page holds its scripts.
"""
