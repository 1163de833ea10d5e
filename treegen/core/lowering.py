"""Lowers a brain. A decision lets time pass, gives each state its `next`, walks the rules, and finishes.

A let is worked out just before the first statement of `decide` that can come to need it.
"""

from collections.abc import Iterable

from treegen import ir
from treegen.core import building as make
from treegen.core import nodes as core
from treegen.core.caching import once_for_each_brain
from treegen.core.expressions import Definition, Expressions, local, returned_type
from treegen.core.memory import MemorySlots
from treegen.core.nodes import Assign, Constant, Load, Slot
from treegen.core.statements import Statements


def lower(
    brain: ir.Brain, *, traced: bool = False, claims: bool = False, all_lets: bool = False
) -> core.Program:
    """A traced program says where in the rules it is. One with claims also works out their conditions.

    With `all_lets`, every let that has no parameters is worked out before the rules, needed or not.
    """
    if traced or claims or all_lets:
        return _Lowering(brain, traced, claims, all_lets).program()
    return _plain_program(brain)


@once_for_each_brain
def _plain_program(brain: ir.Brain) -> core.Program:
    """The targets of one build share it."""
    return _Lowering(brain, traced=False, claims=False, all_lets=False).program()


class _Lowering:
    def __init__(self, brain: ir.Brain, traced: bool, claims: bool, all_lets: bool) -> None:
        self.brain = brain
        self.claims = brain.claims if claims else ()
        reads = brain.reads_with_claims if claims else brain.reads
        self.early_lets = [let for let in brain.lets if all_lets and not let.parameters]
        reads |= brain.read_by(let.value for let in self.early_lets)
        self.has_memory = brain.has_memory or any(not isinstance(read, ir.Ref) for read in reads)
        self.reads_dt = ir.Dt() in reads
        self.memory = MemorySlots(brain, reads)
        self.expressions = Expressions(brain, self.memory, traced)
        self.statements = Statements(self.expressions)
        self.dt = Slot("dt", ir.FLOAT, "dt")
        self.action = Slot("action", ir.ACTION, "result")
        self.functions: dict[str, core.Function] = {}
        self.routines: dict[str, core.Routine] = {}
        self.defined: set[Definition] = set()

    def program(self) -> core.Program:
        brain, expressions = self.brain, self.expressions
        with expressions.block() as body:
            if self.has_memory:
                self._begin()
            self._define(let.name for let in self.early_lets)
            claims = tuple(map(self._claim, self.claims))
            for statement in self.statements.reachable(brain.decide.body):
                with expressions.block() as lowered:
                    self.statements.statement(statement)
                self._add_after_its_needs(lowered)
        self.routines[ir.DECIDE] = core.Routine(ir.DECIDE, tuple(body), brain.decide.doc)
        return core.Program(
            brain,
            dict([*brain.numbers.items(), *self.memory.enums.items()]),
            expressions.inputs,
            expressions.params,
            expressions.fields,
            self.dt,
            tuple(self.memory.all.values()) if self.has_memory else (),
            self.action,
            self.statements.results,
            self.functions,
            {tree.name: self.routines[tree.name] for tree in self._trees_in_order()},
            self._finish() if self.has_memory else (),
            claims,
            expressions.conditions,
        )

    def _trees_in_order(self) -> list[ir.Tree]:
        called = [tree for tree in self.brain.callees_first if tree.name and tree.name in self.routines]
        return [*called, self.brain.decide]

    def _begin(self) -> None:
        expressions, memory, add = self.expressions, self.memory, self.expressions.add
        for name, slot in memory.states.items():
            add(core.Declare(expressions.states[name], Load(slot)))
        self._pass_time()
        for id, slot in memory.parts.items():
            add(core.Declare(self.statements.held[id], Load(slot)), Assign(slot, slot.initial))
        self._define(timer for timer in memory.since if isinstance(timer, ir.Since))
        for state in self.brain.states:
            if state.next:
                with expressions.block() as lowered:
                    self.statements.store(state, state.next)
                self._add_after_its_needs(lowered)

    def _pass_time(self) -> None:
        memory, dt, no_time = self.memory, Load(self.dt), Constant(0.0, ir.FLOAT)
        has_passed = core.Compare(">", dt, no_time)
        if self.reads_dt:
            seconds = core.Select(has_passed, dt, no_time, ir.FLOAT)
            self.expressions.add(core.Declare(self.expressions.seconds, seconds))
        elapsed = make.when(self.statements.has_decided(), make.increase(memory.elapsed, dt))
        # A `since` that has not started is unknown, and stays so.
        others = [make.increase(slot, dt) for slot in (*memory.since.values(), *memory.ages.values())]
        self.expressions.add(*make.when(has_passed, *elapsed, *others))

    def _claim(self, claim: ir.Claim) -> Slot:
        slot = Slot("claim", ir.BOOL)
        with self.expressions.block() as lowered:
            self.expressions.add(core.Declare(slot, self.expressions.condition(claim.condition)))
        self._add_after_its_needs(lowered)
        return slot

    def _finish(self) -> core.Block:
        memory = self.memory
        finish: list[core.Statement]
        if self.brain.returns_float:
            finish = [Assign(memory.last, make.TRUE)]
        else:
            is_new = core.Not(core.Compare("==", Load(memory.last), Load(self.action)))
            restarted = [Assign(slot, make.ZERO) for slot in (memory.elapsed, memory.streak) if slot]
            finish = make.when(is_new, Assign(memory.last, Load(self.action)), *restarted)
        if memory.streak:
            finish.append(make.increase(memory.streak, make.ONE))
        finish += [
            Assign(slot, Load(self.statements.results[name])) for name, slot in memory.arguments.items()
        ]
        return tuple(finish)

    def _add_after_its_needs(self, lowered: list[core.Statement]) -> None:
        """Lowers the trees that some statements call, and adds the lets that any of them uses first."""
        called = self.statements.called
        while called:
            if (tree := self.brain.tree_named[called.pop()]).name not in self.routines:
                with self.expressions.block() as body:
                    self.statements.block(tree.body)
                self.routines[tree.name] = core.Routine(tree.name, tuple(body), tree.doc)
        self._define(self._take_needed())
        self.expressions.add(*lowered)

    def _take_needed(self) -> list[Definition]:
        needed, self.expressions.needed = self.expressions.needed, []
        return needed

    def _define(self, wanted: Iterable[Definition]) -> None:
        # A stack of our own, since lets may build on each other thousands deep.
        pending = list(wanted)[::-1]
        waiting: dict[Definition, tuple[list[core.Statement], core.Function | None]] = {}
        while pending:
            definition = pending[-1]
            if definition in self.defined:
                pending.pop()
            elif definition in waiting:
                lowered, function = waiting.pop(definition)
                self.expressions.add(*lowered)
                self.functions |= {function.name: function} if function else {}
                self.defined.add(definition)
            else:
                with self.expressions.block() as lowered:
                    waiting[definition] = lowered, self._definition(definition)
                pending += reversed(self._take_needed())

    def _definition(self, definition: Definition) -> core.Function | None:
        expressions = self.expressions
        if isinstance(definition, ir.Since):
            holds = expressions.condition(definition.condition)
            expressions.add(*make.when(holds, Assign(self.memory.since[definition], make.ZERO)))
            return None
        let = self.brain.values[definition]
        assert isinstance(let, ir.Let)
        if not let.parameters:
            if let.doc:
                expressions.add(core.Comment(let.doc))
            expressions.add(core.Declare(expressions.lets[let.name], expressions.named(let.value), let.value))
            return None
        slots = [local(each.name, each.type, optional=True) for each in let.parameters]
        variables = zip((ir.Local(each.name, each.type) for each in let.parameters), slots, strict=True)
        with expressions.block(dict(variables), repeats=True) as body:
            value = expressions.condition(let.value) if let.type is ir.BOOL else expressions.exact(let.value)
        return core.Function(let.name, tuple(slots), tuple(body), value, returned_type(let), let.doc)
