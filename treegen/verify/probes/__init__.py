"""Makes the inputs on which generated code is likeliest to differ from the reference."""

from treegen.verify.probes.making import make_probes
from treegen.verify.probes.timelines import Probes

__all__ = ["Probes", "make_probes"]
