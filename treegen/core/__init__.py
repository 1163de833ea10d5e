"""A brain as a small imperative program, from which the targets, the runtimes and the proofs all work.

`lowering.lower` is the only place that knows what `keep`, a timer, a state, `choose`, `best`, `pick`,
`sequence` or a fold means. What it makes has slots, loops and branches, with every rounding spelled out.
"""

from treegen.core.nodes import *
