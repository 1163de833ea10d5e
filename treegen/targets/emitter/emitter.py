"""The one walk that turns the core into text. What it does not leave to a dialect is spelled as in C."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, assert_never

from treegen import core, ir
from treegen.ir.notation import expression_text
from treegen.targets.comments import Origins, comment_text, commented
from treegen.targets.emitter import code
from treegen.targets.emitter.code import AND, ATOM, CONDITIONAL, OR, SIGN, Code
from treegen.targets.emitter.planning import Traits, plan
from treegen.targets.emitter.sharing import FRAME, MEMORY, WHOLES, share
from treegen.targets.identifiers import Scope
from treegen.targets.layout import INDENT, WIDTH, indented


class Emitter(ABC):
    TRAITS: ClassVar[Traits]
    COMMENT: ClassVar[str] = "//"
    END: ClassVar[str] = ";"  # of a simple statement
    AND: ClassVar[str] = "&&"
    OR: ClassVar[str] = "||"
    EQUAL: ClassVar[str] = "=="
    UNEQUAL: ClassVar[str] = "!="
    IF: ClassVar[tuple[str, str]] = ("if (", ")")
    ELSE_IF: ClassVar[tuple[str, str]] = ("else if (", ")")
    ELSE: ClassVar[str] = "else"
    OPEN: ClassVar[str] = "{"  # the lines around a body, where there are any
    CLOSE: ClassVar[str] = "}"
    END_IF: ClassVar[str] = ""
    NOTHING: ClassVar[str] = ""  # what an empty body holds
    INCREASE: ClassVar[str] = "+="  # where there is such an operator

    def __init__(self, program: core.Program, helpers: code.Helpers, outer: Scope) -> None:
        """`outer` holds the names that stand beside the procedures."""
        self.program = program
        self.brain = program.brain
        self.helpers = helpers
        self.origins = Origins(self.brain)
        self.plan = plan(program, self.TRAITS)
        self.sharing = share(program, self.plan, self.TRAITS)
        self.routine_names = {
            name: outer.claim(self.procedure_name(f"walk {name}")) for name in self.plan.routines if name
        }
        self.routine_names[ir.DECIDE] = self.procedure_name("walk")
        self.function_names = {name: outer.claim(self.procedure_name(name)) for name in self.plan.functions}
        fields = self.new_scope()
        self.framed = {slot: fields.claim(self.local_name(slot)) for slot in self.sharing.framed}
        self.is_obscure = False  # a dialect sets it where its text no longer shows what the rule says
        self.is_root = False  # `decide` itself is being written
        self.is_repeated = False  # a loop or a function is
        self._scope = fields
        self._locals: dict[core.Slot, str] = {}

    # Names

    @abstractmethod
    def procedure_name(self, words: str) -> str: ...

    @abstractmethod
    def local_name(self, slot: core.Slot) -> str:
        """The identifier that a local, or one of `WHOLES`, would like."""

    @abstractmethod
    def new_scope(self) -> Scope:
        """For one procedure's locals. It reserves the keywords, and all that the procedure may refer to."""

    @abstractmethod
    def place(self, slot: core.Slot) -> str:
        """Where an input, a param, `dt`, a memory slot or a result is."""

    def variable(self, slot: core.Slot) -> str:
        if slot in self.framed:
            return f"{self.local_name(FRAME)}.{self.framed[slot]}"
        return self.own_name(slot) if slot.home == "local" else self.place(slot)

    def own_name(self, slot: core.Slot) -> str:
        if slot not in self._locals:
            name = self.local_name(slot)
            self._locals[slot] = name if slot in WHOLES else self._scope.claim(name)
        return self._locals[slot]

    def argument(self, slot: core.Slot) -> str:
        """How a value that a procedure needs is passed to it."""
        return self.variable(slot)

    # Expressions

    def value(self, expr: core.Expr) -> Code:
        """An expression in the type that the target has for its own."""
        match expr:
            case core.Compare():
                return self.compare(expr, negated=False)
            case core.Load(slot):
                return self.load(slot)
            case core.Constant():
                return self.constant(expr)
            case core.Field():
                return self.field(expr)
            case core.Logic(op, operands):
                binding, word = (AND, self.AND) if op == "and" else (OR, self.OR)
                return code.joined(binding, word, [self.value(each) for each in operands])
            case core.Not(core.Compare() as compare):
                return self.compare(compare, negated=True)
            case core.Not(core.IsUnknown(operand)) | core.IsUnknown(operand):
                return self.is_unknown(operand, negated=isinstance(expr, core.Not))
            case core.Not(operand):
                return self.negation(self.value(operand))
            case core.Among():
                return self.among(expr)
            case core.Apply("+" | "-" | "*" | "/" as sign, (left, right)):
                return self.arithmetic(left, sign, right)
            case core.Apply("negate", (operand,)):
                return Code(f"-{self.double(operand).at(ATOM)}", SIGN)
            case core.Apply(function, arguments):
                return self.built_in(function, [self.number(each) for each in arguments])
            case core.Round(operand):
                return self.round(operand)
            case core.Saturate(operand):
                is_int = operand.type is ir.INT and not self.TRAITS.is_typed
                return self.built_in("saturate", [self.value(operand) if is_int else self.number(operand)])
            case core.Select(condition, then, otherwise, type):
                return self.select(
                    self.value(condition), self.held_as(then, type), self.held_as(otherwise, type), type
                )
            case core.Call(name, arguments):
                parameters = self.plan.functions[name].parameters
                passed = [self.stored(each, slot) for each, slot in zip(arguments, parameters, strict=True)]
                needs = [Code(self.argument(slot)) for slot in self.sharing.of_function[name]]
                return code.call(self.function_names[name], *passed, *needs)
            case _:
                assert_never(expr)

    @abstractmethod
    def constant(self, constant: core.Constant) -> Code: ...

    @abstractmethod
    def field(self, field: core.Field) -> Code: ...

    @abstractmethod
    def is_unknown(self, operand: core.Expr, *, negated: bool) -> Code: ...

    def may_be_null(self, expr: core.Expr) -> bool:
        """Whether its unknown is something other than NaN."""
        is_timer = isinstance(expr, core.Load) and expr.slot.home == "memory" and expr.slot.optional
        return expr.type not in core.NUMBERS or (is_timer and self.TRAITS.has_null_timers)

    def load(self, slot: core.Slot) -> Code:
        return Code(self.variable(slot))

    def double(self, expr: core.Expr) -> Code:
        """Any number as a 64-bit float, with NaN for unknown."""
        return self.value(expr)

    def number(self, expr: core.Expr) -> Code:
        """A number in a place that is sure to widen it to 64 bits."""
        return self.double(expr)

    def held_as(self, expr: core.Expr, type: core.Type) -> Code:
        return self.double(expr) if type is core.DOUBLE else self.value(expr)

    def stored(self, expr: core.Expr, slot: core.Slot) -> Code:
        return self.held_as(expr, slot.type)

    def built_in(self, name: str, arguments: Sequence[Code]) -> Code:
        """A built-in function, or `saturate`, `round` or `draw`, is the helper of that name."""
        return self.helpers.call(self.procedure_name(name), *arguments)

    def round(self, operand: core.Expr) -> Code:
        return self.built_in("round", [self.double(operand)])

    def arithmetic(self, left: core.Expr, sign: str, right: core.Expr) -> Code:
        return code.arithmetic(self.double(left), sign, self.number(right))

    def negation(self, condition: Code) -> Code:
        return code.composed(SIGN, condition.bracketed(ATOM, "!"))

    def select(self, condition: Code, then: Code, otherwise: Code, type: core.Type) -> Code:
        return code.composed(
            CONDITIONAL, condition.bracketed(OR), then.bracketed(OR, "? "), otherwise.bracketed(OR, ": ")
        )

    def compare(self, compare: core.Compare, *, negated: bool) -> Code:
        return self.comparison(
            self.value(compare.left), compare.op, self.value(compare.right), negated=negated
        )

    def comparison(self, left: Code, op: str, right: Code, *, negated: bool) -> Code:
        """Only `==` has an opposite that also holds for an unknown."""
        if op == "==":
            return code.comparison(left, self.UNEQUAL if negated else self.EQUAL, right)
        test = code.comparison(left, op, right)
        return self.negation(test) if negated else test

    def among(self, among: core.Among) -> Code:
        tests = [
            self.compare(core.Compare("==", among.operand, each), negated=False) for each in among.options
        ]
        return code.joined(OR, self.OR, tests)

    # Statements

    @abstractmethod
    def declaration(self, slot: core.Slot) -> str:
        """What stands before the name of a new local."""

    @abstractmethod
    def loop(self, loop: core.Loop) -> Iterable[str]:
        """The line that opens a loop, then any that start its body. It names variables by `own_name`."""

    @abstractmethod
    def invoke(self, call: Code, *, decides: bool) -> Iterable[str]:
        """Returns what a routine decides, if it does."""

    @abstractmethod
    def decide(self, decide: core.Decide) -> Iterable[str]:
        """Returns a decision. The rule's place is added to the last line."""

    def assign(self, slot: core.Slot, value: core.Expr, indent: str) -> list[str]:
        match value:
            case core.Apply("+", (core.Load(same), amount)) if same is slot and self.INCREASE:
                return self.number(amount).lines(indent, f"{self.variable(slot)} {self.INCREASE} ", self.END)
        return self.stored(value, slot).lines(indent, f"{self.variable(slot)} = ", self.END)

    def declare(self, slot: core.Slot, value: Code, indent: str) -> list[str]:
        start = "" if slot in self.framed else self.declaration(slot)
        return value.lines(indent, f"{start}{self.variable(slot)} = ", self.END)

    def block(self, block: core.Block, indent: str) -> list[str]:
        lines: list[str] = []
        for statement in block:
            match statement:
                case core.If():
                    lines += self._branches(statement, indent)
                case core.Decide():
                    lines += [indent + line for line in self.decide(statement)]
                    lines += self._remarked([lines.pop()], self.origins.of_rule(statement.rule), indent)
                case core.Declare(slot, value, source):
                    self.is_obscure = False
                    lines += self._explained(
                        self.declare(slot, self.stored(value, slot), indent), source, indent
                    )
                case core.Assign(slot, value):
                    lines += self.assign(slot, value, indent)
                case core.Draw(slot):
                    lines += self.declare(slot, self.built_in("draw", [Code(self.argument(MEMORY))]), indent)
                case core.Loop():
                    lines += self._loop(statement, indent)
                case core.Break():
                    lines.append(f"{indent}break{self.END}")
                case core.Invoke(name):
                    needs = [Code(self.argument(slot)) for slot in self.sharing.of_routine[name]]
                    call = code.call(self.routine_names[name], *needs)
                    lines += [indent + line for line in self.invoke(call, decides=name in self.plan.deciding)]
                case core.Comment(text):
                    lines += [indent + line for line in commented(text, self.COMMENT)]
                case core.Visit() | core.Score():
                    pass
                case _:
                    assert_never(statement)
        return lines

    def body(self, block: core.Block, indent: str, first: Sequence[str] = ()) -> list[str]:
        """A block one level further in, with what encloses it."""
        lines = [*(indent + INDENT + line for line in first), *self.block(block, indent + INDENT)]
        if self.NOTHING and all(isinstance(each, core.Comment) for each in block):
            lines.append(indent + INDENT + self.NOTHING)
        return [indent + self.OPEN, *lines, indent + self.CLOSE] if self.OPEN else lines

    def _branches(self, statement: core.If, indent: str) -> Iterator[str]:
        for position, case in enumerate(statement.cases):
            if case.condition is None:
                yield indent + self.ELSE
            else:
                self.is_obscure = False
                head = self.value(case.condition).lines(indent, *(self.ELSE_IF if position else self.IF))
                yield from self._explained(head, case.source, indent)
            body = self.body(case.body, indent)
            needs_no_braces = (
                self.OPEN and len(body) == 3 and isinstance(case.body[0], core.Decide | core.Assign)
            )
            yield from body[1:2] if needs_no_braces else body
        if self.END_IF:
            yield indent + self.END_IF

    def _loop(self, loop: core.Loop, indent: str) -> list[str]:
        head, *first = self.loop(loop)
        first += self._into_frame(filter(None, [loop.item, loop.position]))
        was_repeated, self.is_repeated = self.is_repeated, True
        lines = [indent + head, *self.body(loop.body, indent, first)]
        self.is_repeated = was_repeated
        return [*lines, indent + self.END_IF] if self.END_IF else lines

    def _into_frame(self, slots: Iterable[core.Slot]) -> list[str]:
        return [
            f"{self.variable(each)} = {self.own_name(each)}{self.END}"
            for each in slots
            if each in self.framed
        ]

    def _explained(self, lines: list[str], source: ir.Expr | None, indent: str) -> list[str]:
        """With the rule's own words, where the code hides them."""
        if not (self.is_obscure and source):
            return lines
        return self._remarked(lines, comment_text(expression_text(source, self.brain)), indent)

    def _remarked(self, lines: list[str], remark: str, indent: str) -> list[str]:
        beside = f"{lines[0]}  {self.COMMENT} {remark}"
        if len(lines) == 1 and (len(beside) <= WIDTH or len(lines[0]) < WIDTH // 3):
            return [beside]
        return [
            *(f"{indent}{self.COMMENT} {line}" for line in textwrap.wrap(remark, WIDTH - 3 * len(INDENT))),
            *lines,
        ]

    # Procedures

    def start(self, *, is_root: bool = False) -> None:
        """Begins a procedure, whose locals have names of their own."""
        self._scope, self._locals = self.new_scope(), {}
        self.is_root, self.is_repeated = is_root, False

    @abstractmethod
    def procedure(
        self, name: str, parameters: Sequence[core.Slot], source: core.Function | core.Routine
    ) -> tuple[list[str], list[str]]:
        """The lines that come before a procedure's body, and after it."""

    def documentation(self, doc: str) -> list[str]:
        return commented(doc, self.COMMENT + self.COMMENT[0])

    def documented(self, doc: str, levels: int = 0) -> str:
        """Whole lines, for a template to put before a declaration."""
        return "".join(indented([line], levels) + "\n" for line in self.documentation(doc))

    def may_fall_through(self, block: core.Block) -> bool:
        """Whether it calls a routine that may, and so needs a local for what that returns."""
        invoked = (each.routine for each in core.walk(block) if isinstance(each, core.Invoke))
        return not self.plan.deciding.issuperset(invoked)

    def finish(self) -> str:
        """What ends a decision, once it is in a local of that name."""
        self.start()
        return "\n".join(self.block(self.plan.finish, INDENT))

    def procedures(self) -> Iterator[str]:
        """The text of all but `decide`, each after those that it calls."""
        for name, function in self.plan.functions.items():
            self.start()
            self.is_repeated = True
            parameters = [*function.parameters, *self.sharing.of_function[name]]
            head, tail = self.procedure(self.function_names[name], parameters, function)
            first = [INDENT + line for line in self._into_frame(function.parameters)]
            body = self.block(function.body, INDENT)
            result = self.held_as(function.value, function.type).lines(INDENT, "return ", self.END)
            yield "\n".join([*head, *first, *body, *result, *tail])
        for name in self.plan.routines:
            if name != ir.DECIDE:
                yield self.routine(name)

    def routine(self, name: str) -> str:
        self.start()
        head, tail = self.procedure(
            self.routine_names[name], self.sharing.of_routine[name], self.plan.routines[name]
        )
        return "\n".join([*head, *self.block(self.plan.routines[name].body, INDENT), *tail])
