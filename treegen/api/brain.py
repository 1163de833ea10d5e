"""The brain that the Python API hands out."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treegen.diagnostics import counted
from treegen.ir import Brain as BrainIR
from treegen.project import building
from treegen.project.loading import PathLike, collector_paused, load_ir

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from treegen.learn.policies import ActionForm, Generated, Policy


class Brain:
    """One NPC's decision function, whether it was written or learned."""

    def __init__(
        self, ir: BrainIR, labels: Any = None, file: Path | None = None, form: ActionForm | None = None
    ) -> None:
        self.ir = ir
        self._file = file
        self._labels = labels  # what each action was in the training table, for `predict` to give back
        self._form = form
        self._policies = 0

    @property
    def name(self) -> str:
        return self.ir.name

    @property
    def leaves(self) -> int:
        """The number of statements that give a result."""
        return len(self.ir.rules)

    def predict(self, table: Any, *, seed: int = 0, **read_options: Any) -> NDArray[Any]:
        """Each row's label or number. The table is a path, a dict of arrays or a data frame.

        A brain that learned several numbers gives a line of them for each row.
        """
        from treegen.api.prediction import predict

        form = self._form
        arguments = form.arguments if form and form.labels is None else ()
        return predict(self.ir, table, labels=self._labels, seed=seed, arguments=arguments, **read_options)

    def policy(self, seed: int | None = None) -> Policy:
        """A function from an observation (the inputs in order), and perhaps `dt`, to the action.

        The action comes as the expert or the table gave it. Each policy has a memory of its own, so make one
        for each episode. Those of one brain have the seeds 0, 1, 2 and so on, unless a seed is given.
        """
        from treegen.api.prediction import action_labels
        from treegen.learn.policies import ActionForm, make_policy

        form, brain = self._form, self.ir
        if form is None and len(brain.actions) == 1 and brain.arguments:
            form = ActionForm(None, tuple(brain.arguments))
        elif form is None:
            labels = action_labels(brain) if self._labels is None else self._labels
            form = ActionForm(labels.tolist() if brain.actions else None)
        self._policies += 1
        return make_policy(brain, self._generated, form, self._policies - 1 if seed is None else seed)

    @cached_property
    def _generated(self) -> Generated:
        from treegen.batch import load_python

        return load_python(self.ir)

    def __getstate__(self) -> dict[str, Any]:
        """A loaded module cannot be pickled or copied."""
        return {name: value for name, value in vars(self).items() if name != "_generated"}

    def to_source(self) -> str:
        """The brain as one rule file."""
        from treegen.language import print_brain

        return print_brain(self.ir)

    @collector_paused()
    def build(
        self,
        targets: str | Iterable[str],
        folder: PathLike,
        *,
        namespace: str = "Treegen",
        force: bool = False,
        renumber: bool = False,
    ) -> list[Path]:
        """Writes the targets' files into a folder, and returns those that changed."""
        from treegen.language import parse

        # Generated code cites the line of each rule. For a learned brain, that is its line in `to_source()`.
        placed = self.ir if self.ir.span else parse(self.to_source(), f"{self.name.lower()}.tgen")
        return building.build(
            placed, targets, folder, rules=self._file, namespace=namespace, force=force, renumber=renumber
        )

    def __repr__(self) -> str:
        return f"<treegen.Brain {self.name}: {counted(self.leaves, 'leaf', 'leaves')}>"

    def _repr_svg_(self) -> str:
        from treegen.api.showing import svg

        return svg(self.ir)


def load(path: PathLike) -> Brain:
    """Reads a rule file or behaviour JSON. Raises TreegenError where the file is at fault."""
    return Brain(load_ir(path), file=Path(path).absolute())


@collector_paused()
def parse(text: str) -> Brain:
    """Reads rule text, such as that of `Brain.to_source()`."""
    from treegen import language

    return Brain(language.parse(text))
