"""Asks z3 whether some literals can hold together. It is loaded at the first question that needs it."""

import enum
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from threading import Thread
from typing import Any, NamedTuple

from treegen.check.proving.circuit import FALSE, Circuit
from treegen.check.proving.smt import Box, Order, Script, name

_LONGEST_WAIT_MS = 2**31 - 1
_GRACE_SECONDS = 0.5
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C does not end a wait for a thread


class Precision(enum.Enum):
    ORDER = enum.auto()
    REALS = enum.auto()
    BITS = enum.auto()


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)

    @property
    def is_near(self) -> bool:
        """Whether questions were cut short. Each gets a share of what is left, so a little always is."""
        return self.left <= self._seconds / 2

    def share(self, fraction: float) -> "Deadline":
        return Deadline(self.left * fraction)


class Answer(NamedTuple):
    """With neither field, the solver ran out of time."""

    conflict: frozenset[int] | None = None  # some of the literals, which can never hold together
    boxes: Callable[[], list[Box]] | None = None  # where they may all hold; call it before the next question

    @property
    def impossible(self) -> bool:
        return self.conflict is not None


class Solver:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._order: _Session | None = None
        self._context: Any = None

    def ask(self, literals: Sequence[int], precision: Precision, deadline: Deadline) -> Answer:
        if FALSE in literals:
            return Answer(frozenset([FALSE]))
        if clash := self._circuit.clash(literals):  # the commonest conflict, which z3 finds in linear time
            return Answer(frozenset(clash))
        if not deadline.left:
            return Answer()
        if precision is not Precision.ORDER:
            return self._ask_afresh(literals, precision, deadline)
        self._order = self._order or _Session(Order(self._circuit), None)  # it keeps what it has learned
        return self._order.check(literals, deadline)

    def _ask_afresh(self, literals: Sequence[int], precision: Precision, deadline: Deadline) -> Answer:
        """With a new solver, which has no spare arithmetic to slow it.

        On arithmetic z3 can overrun its timeout by minutes, so it runs in a thread that can be left behind.
        """
        import z3

        from treegen.check.proving.bits import Bits
        from treegen.check.proving.reals import Reals

        self._context = self._context or z3.Context()
        session = _Session((Reals if precision is Precision.REALS else Bits)(self._circuit), self._context)
        session.define(literals)
        answer: Future[Answer] = Future()

        def work() -> None:
            try:
                answer.set_result(session.check(literals, deadline))
            except Exception as failure:
                answer.set_exception(failure)

        worker = Thread(target=work, daemon=True)
        worker.start()
        patience = Deadline(deadline.left + _GRACE_SECONDS)
        try:
            while worker.is_alive() and patience.left:
                worker.join(min(patience.left, _POLL_SECONDS))
        finally:
            if left_behind := not answer.done():
                self._context.interrupt()
                self._context = None  # a context serves one thread at a time
        return Answer() if left_behind else answer.result()


class _Session:
    def __init__(self, script: Script, context: Any) -> None:
        import z3

        self._z3 = z3
        self._script = script
        self.solver = (
            z3.SimpleSolver(context) if script.logic == "ALL" else z3.SolverFor(script.logic, context)
        )
        self.solver.set("ctrl_c", context is None)  # in a thread, Ctrl-C is left to Python
        self._expressions: dict[int, Any] = {}
        self._literals: dict[int, int] = {}  # by the address of z3's expression
        self._wait = 0.0

    def define(self, literals: Iterable[int]) -> None:
        if text := self._script.defining(literals):
            self.solver.from_string(text)

    def check(self, literals: Sequence[int], deadline: Deadline) -> Answer:
        self.define(literals)
        if self._script.logic != "QF_FPBV":
            return self._assuming(literals, deadline)
        # Assumptions would turn off the simplifications that make bits bearable.
        self.solver.from_string("".join(f"(assert {name(literal)})" for literal in literals))
        answer = self._assuming([], deadline)
        return Answer(frozenset(literals)) if answer.impossible else answer

    def _assuming(self, literals: Sequence[int], deadline: Deadline) -> Answer:
        # z3's C interface, since its Python one spends longer on each assumption than the search does.
        z3, context, solver = self._z3, self.solver.ctx.ref(), self.solver.solver
        if abs(self._wait - deadline.left) > self._wait / 10:
            self._wait = deadline.left
            self.solver.set("timeout", int(min(self._wait * 1000 + 1, _LONGEST_WAIT_MS)))
        assumed = (z3.Ast * len(literals))(*[self._expression(literal).ast for literal in literals])
        result = z3.Z3_solver_check_assumptions(context, solver, len(literals), assumed)
        if result == z3.Z3_L_FALSE:
            core = self.solver.unsat_core()
            found = (z3.Z3_ast_vector_get(context, core.vector, at).value for at in range(len(core)))
            return Answer(frozenset(self._literals[address] for address in found))
        if result == z3.Z3_L_TRUE:
            return Answer(boxes=self._boxes)
        if self.solver.reason_unknown() == "interrupted from keyboard":
            raise KeyboardInterrupt
        return Answer()

    def _boxes(self) -> list[Box]:
        z3, model = self._z3, self.solver.model()
        context = model.ctx.ref()

        def holds(gate: int) -> bool:
            declaration = z3.Z3_get_app_decl(context, self._expression(gate).ast)
            value = z3.Z3_model_get_const_interp(context, model.model, declaration)
            return bool(value) and z3.Z3_get_bool_value(context, value) == z3.Z3_L_TRUE

        return self._script.boxes(model, holds)

    def _expression(self, literal: int) -> Any:
        if literal not in self._expressions:
            made = (
                self._z3.Bool(name(literal), self.solver.ctx) if literal > 0 else ~self._expression(-literal)
            )
            self._expressions[literal] = made
            self._literals[made.ast.value] = literal
        return self._expressions[literal]
