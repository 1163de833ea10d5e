"""Pictures of a brain. `view` makes one model of it, which every format renders.

flow -> view -> terminal | graphs (DOT, Mermaid) | cards -> layout -> svg
"""
