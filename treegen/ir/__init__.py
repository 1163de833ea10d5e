"""The one immutable form of a brain, which rule files, behaviour JSON and the trainer all produce."""

from treegen.ir.brain import *
from treegen.ir.declarations import *
from treegen.ir.expressions import *
from treegen.ir.functions import *
from treegen.ir.statements import *
