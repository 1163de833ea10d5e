"""What the page needs to say why: the text of each statement, and the values to show beside it.

The runtime reports the value of every let. So for each other value that is worth showing, such as
`since(flee)` or a fold, the page's copy of the brain gains a let that no rule reads.
"""

from dataclasses import replace
from typing import assert_never

from treegen import ir
from treegen.core.memory import MemorySlots
from treegen.ir.notation import expression_text, name_text, part_text, statement_text
from treegen.reference.paths import named_values
from treegen.views.page.controls import declared
from treegen.views.page.kinds import Json, kind_of
from treegen.views.pictures.view import View

Picks = dict[str, ir.Pick]  # the picks around a statement, by the name of their item


class Reasons:
    def __init__(self, view: View) -> None:
        self._view = view
        self._brain = brain = view.brain
        self._controls = {each.name: position for position, each in enumerate(declared(brain))}
        self._taken = {*brain.values, *brain.record_of, *brain.action_named, *brain.tree_named}
        self._positions: dict[tuple[ir.Expr, int | None], int] = {}
        self._added: list[ir.Let] = []
        self.readings: list[Json] = []
        self.statements: list[Json] = []  # by id
        for tree in brain.trees:
            self._block(tree.body, tree.name, 0, {})
        slots = MemorySlots(brain, brain.reads)
        for id, slot in slots.parts.items():
            age = slots.ages[id].name if id in slots.ages else None
            self.statements[id] |= {"slot": slot.name, "ageSlot": age, "partNames": [*slots.enums[slot.type]]}
        self.lets = [self._let(let) for let in brain.lets if brain.uses(let)]
        remembered = [each for each in brain.reads if not isinstance(each, ir.Ref)]
        remembered.sort(key=lambda each: expression_text(each, brain))
        self.memory = [self._reading(each, {}) for each in remembered]

    @property
    def brain(self) -> ir.Brain:
        """It decides as the original does."""
        return replace(self._brain, lets=(*self._brain.lets, *self._added), tests=())

    def _let(self, let: ir.Let) -> Json:
        parameters = ", ".join(name_text(each.name) for each in let.parameters)
        return {
            "text": name_text(let.name) + (f"({parameters})" if parameters else ""),
            "formula": expression_text(let.value, self._brain),
            "doc": let.doc,
            "reading": None if parameters else self._reading(ir.Ref(let.name, let.type), {}),
        }

    def _block(self, block: ir.Block, tree: str, depth: int, picks: Picks) -> None:
        for statement in block:
            inner = picks | {statement.item: statement} if isinstance(statement, ir.Pick) else picks
            record = {"tree": tree, "depth": depth, "place": self._view.place(statement.span)}
            self.statements.append(record | self._statement(statement, inner))
            for part in ir.parts(statement):
                self._block(part.body, tree, depth + (1 if isinstance(statement, ir.If) else 2), inner)

    def _statement(self, statement: ir.Statement, picks: Picks) -> Json:
        """It follows `reference.paths`, as templates/page/why.js does."""

        def own(op: str, *reads: ir.Expr | None) -> Json:
            return {
                "op": op,
                "text": statement_text(statement, self._brain),
                "reads": self._reads(reads, picks),
            }

        def parts(compound: ir.Compound, reads: list[tuple[ir.Expr | None, ...]]) -> Json:
            records = [
                {
                    "text": part_text(compound, position, self._brain),
                    "place": self._view.place(part.span),
                    "reads": self._reads(each, picks),
                }
                for position, (part, each) in enumerate(zip(ir.parts(compound), reads, strict=True))
            ]
            return {"parts": records}

        match statement:
            case ir.Act() | ir.Return() | ir.Pass():
                return own("simple", *ir.evaluated_by(statement))
            case ir.Keep():
                return own("keep", ir.Current(), *ir.evaluated_by(statement))
            case ir.Call():
                return own("simple") | {"calls": statement.tree}
            case ir.If():
                return {"op": "if"} | parts(statement, [(each.condition,) for each in statement.branches])
            case ir.Match():
                return own("match", statement.subject) | parts(statement, [()] * len(statement.arms))
            case ir.Choose() | ir.Best():
                heading = own("choose", statement.period) if isinstance(statement, ir.Choose) else own("best")
                return heading | parts(statement, [(each.weight, each.guard) for each in statement.options])
            case ir.Pick():
                among = {"list": self._controls[statement.list], "order": statement.order}
                return own("pick", statement.where, statement.score) | among
            case ir.Sequence():
                return own("sequence") | parts(statement, [(s.until, s.seconds) for s in statement.steps])
            case _:
                assert_never(statement)

    def _reads(self, roots: tuple[ir.Expr | None, ...], picks: Picks) -> list[int]:
        # A let cannot hold what depends on an item. Of those, only fields and the index are at hand.
        return [
            self._reading(expr, picks)
            for expr in named_values(self._brain, *roots)
            if isinstance(expr, ir.Field | ir.Index) or not ir.free_variables(expr)
        ]

    def _reading(self, expr: ir.Expr, picks: Picks) -> int:
        pick = picks[expr.item] if isinstance(expr, ir.Field | ir.Index) else None
        key = expr, self._brain.id_of(pick) if pick else None
        if key not in self._positions:
            self._positions[key] = len(self.readings)
            record = {"text": expression_text(expr, self._brain), "kind": kind_of(self._brain, expr.type)}
            self.readings.append(record | self._source(expr, pick))
        return self._positions[key]

    def _source(self, expr: ir.Expr, pick: ir.Pick | None) -> Json:
        if pick:
            fields = [each.name for each in self._brain.record_of[pick.list].fields]
            field = fields.index(expr.name) if isinstance(expr, ir.Field) else None
            return {"pick": self._brain.id_of(pick), "field": field}
        if isinstance(expr, ir.Ref):
            return (
                {"control": self._controls[expr.name]} if expr.name in self._controls else {"let": expr.name}
            )
        name = f"shown{len(self._added)}"
        while name in self._taken:
            name += "_"
        self._added.append(ir.Let(name, expr))
        return {"let": name}
