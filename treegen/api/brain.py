"""The brain that the Python API hands out."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treegen.diagnostics import counted
from treegen.ir import Brain as BrainIR
from treegen.project import building
from treegen.project.loading import PathLike, collector_paused, load_ir

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Brain:
    """One NPC's decision function, whether it was written or learned."""

    def __init__(self, ir: BrainIR, labels: Any = None, file: Path | None = None) -> None:
        self.ir = ir
        self._file = file
        self._labels = labels  # what each action was in the training table, for `predict` to give back

    @property
    def name(self) -> str:
        return self.ir.name

    @property
    def leaves(self) -> int:
        """The number of statements that give a result."""
        return len(self.ir.rules)

    def predict(self, table: Any, *, seed: int = 0, **read_options: Any) -> NDArray[Any]:
        """Each row's label or number. The table is a path, a dict of arrays or a data frame."""
        from treegen.api.prediction import predict

        return predict(self.ir, table, labels=self._labels, seed=seed, **read_options)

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
