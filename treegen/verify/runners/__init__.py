"""A runner builds one program that calls the generated code of any number of brains, as a game would.

Brain n has the subfolder n, in which the program reads `probes.bin` and writes the file that its first
argument names. `treegen.verify.exchange` describes both.
"""

from treegen.verify.runners.cpp import CPP
from treegen.verify.runners.csharp import CSHARP, CSHARP_JSON
from treegen.verify.runners.javascript import JAVASCRIPT, JAVASCRIPT_JSON
from treegen.verify.runners.lua import LUA
from treegen.verify.runners.python import PYTHON

RUNNERS = (PYTHON, CSHARP, CSHARP_JSON, JAVASCRIPT_JSON, CPP, LUA, JAVASCRIPT)
