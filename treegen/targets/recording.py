"""The columns of a recording, on which every recorder and the reader agree. docs/show.md gives the format."""

from treegen import ir
from treegen.targets.identifiers import Scope, snake

MEMORY_COLUMN, PARAMS_COLUMN = "_memory", "_params"


class Headers:
    def __init__(self, brain: ir.Brain) -> None:
        own = ["_run", "_dt", MEMORY_COLUMN, PARAMS_COLUMN]
        self.opening = own[:2] + own[2:3] * brain.has_memory + own[3:] * bool(brain.params)
        # Tables are read without the spaces round a header, and a column may match a value in snake case.
        self.inputs = Scope(own).name_all((each.name for each in brain.all_inputs), str.strip)
        values = [*self.inputs, *(each.name for each in brain.params)]
        taken = Scope([*own, *self.inputs.values(), *values, *map(snake, values)])
        self.result = taken.claim("value" if brain.returns_float else "action")
        # With its bare name, an argument would look to the trainer like an input that tells the action.
        self.arguments = {name: taken.claim(f"{self.result}.{name}") for name in brain.arguments}

    @property
    def all(self) -> list[str]:
        return [*self.opening, *self.inputs.values(), *self.arguments.values(), self.result]
