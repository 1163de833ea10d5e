"""Valid random brains that use the whole language.

`brains()` is the Hypothesis strategy, and `random_brain(seed)` makes one without Hypothesis. Both take:

- `small`: at most three inputs and a param, a few rules, plain names, and numbers from -2 to 3 in halves
- `awkward`: names, comments and numbers from tests/awkward.py (the default, unless `small`)
- `memory`: whether a brain may have memory
- `arithmetic`: whether it may calculate
"""

from dataclasses import replace
from random import Random

from hypothesis import strategies

from tests.random_expressions import Expressions
from treegen import ir
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32


def brains(**options):
    return strategies.randoms(use_true_random=False).map(lambda random: _Brains(random, **options).brain())


def random_brain(seed, **options):
    return _Brains(Random(seed), **options).brain()


class _Brains(Expressions):
    def brain(self):
        name = self.name(set(), "Npc")
        types, values, statements = {"float", "int", "bool"}, set(), set()
        self.enums = [self.enum(types) for _ in self.some(0, 1, 3)]
        self.remembers = self.may_remember and self.chance(60)
        if not self.chance(20):
            self.actions = self.declare_actions(statements)
        inputs = self.declare([self.input(values) for _ in self.some(0 if self.chance(3) else 2, 3, 10)])
        params = self.declare([self.param(values) for _ in self.some(0, 1, 3)])
        lets = [self.declare([self.let(values)])[0] for _ in self.some(0, 1, 4)]
        trees = self.declare_trees(statements)
        brain = ir.Brain(
            name,
            trees,
            tuple(self.enums),
            tuple(inputs),
            tuple(params),
            tuple(self.actions),
            tuple(lets),
            tuple(self.test(number, [*inputs, *params]) for number in self.some(0, 0, 2)),
            tuple(self.claim() for _ in self.some(0, 2, 2) if self.actions),
            self.doc(),
        )
        return ir.numbered(brain)

    def declare(self, values):
        self.values += values
        return values

    def numbers(self, count):
        if not self.chance(35):
            return range(count)
        free = [*range(-2, count + 6), *([INT_MIN, INT_MAX, 16777217, 16777216] if self.awkward else [])]
        return [free.pop(self.random.randrange(len(free))) for _ in range(count)]

    def enum(self, taken):
        members = set()
        numbers = self.numbers(len(self.some(1 if self.chance(5) else 2, 3, 12 if self.chance(15) else 4)))
        listed = tuple(ir.Member(self.name(members, "member"), number) for number in numbers)
        return ir.Enum(self.name(taken, "Kind"), listed, doc=self.doc())

    def declare_actions(self, taken):
        names = set()
        shared = [ir.Argument(self.name(names, "argument"), self.type()) for _ in self.some(0, 1, 4)]
        return [
            ir.Action(self.name(taken, "act"), number, tuple(self.subset(shared, 0)), doc=self.doc())
            for number in self.numbers(len(self.some(1 if self.chance(5) else 2, 3, 6)))
        ]

    def input(self, taken):
        type = self.type() if taken else self.numeric_type()
        ends = self.range(self.literal(type))
        return ir.Input(self.name(taken, "input"), type, self.chance(35), ends, doc=self.doc())

    def param(self, taken):
        default = self.literal(self.type())
        return ir.Param(self.name(taken, "param"), default.type, default, self.range(default), doc=self.doc())

    def range(self, inside):
        if inside.type not in ir.NUMERIC or not self.chance(40):
            return None
        ends = [inside.value, self.literal(inside.type).value, self.literal(inside.type).value]
        return min(ends), max(ends)

    def let(self, taken):
        value = self.varying(lambda: self.expression(self.type(), self.depth()))
        return ir.Let(self.name(taken, "let"), value, doc=self.doc())

    def declare_trees(self, taken):
        self.trees = []
        for _ in self.some(0, 1, 3):
            self.budget = 2 if self.small else 3
            self.uncalled = [tree.name for tree in self.trees]
            body = self.block(2, must_decide=self.chance(25))
            self.trees.append(ir.Tree(self.name(taken, "tree"), body, doc=self.doc()))
        self.budget = 4 if self.small else 12
        self.uncalled = [tree.name for tree in self.trees]
        decide = ir.Tree(ir.DECIDE, self.block(2 if self.small else 4, must_decide=True), doc=self.doc())
        return tuple(self.subset([*self.trees, decide], len(self.trees) + 1))

    def block(self, depth, must_decide=False):
        body = []
        for _ in self.some(1, 3, 2 * depth or 1):
            if self.trees and self.chance(40 if self.uncalled else 10):
                name = self.uncalled.pop() if self.uncalled else self.pick(self.trees).name
                body.append(ir.Call(name, doc=self.doc(5)))
            elif depth and self.spend():
                body.append(self.compound(depth))
        if self.remembers and self.chance(8):
            body.append(ir.Keep(doc=self.doc(5)))
        # Whatever follows a statement that always decides is dead, and a little of that is enough.
        decides = ir.Brain("", tuple(self.trees)).always_decides
        endings = [statement for statement in body if decides(statement)]
        body = [statement for statement in body if not decides(statement)] + endings[:1]
        if not endings and must_decide and depth and self.chance(30):
            body.append(self.compound(depth, must_decide=True))
        elif self.chance(3) or (not endings and (must_decide or not body or self.chance(40))):
            body.append(self.result())
        return tuple(body)

    def spend(self):
        self.budget -= 1
        return self.budget >= 0

    def compound(self, depth, must_decide=False):
        def body():
            return self.block(self.random.randrange(depth), must_decide)

        kind = self.pick(
            [self.if_, self.if_, self.if_, self.match, self.choose if self.remembers else self.if_]
        )
        return replace(kind(body, must_decide), doc=self.doc(5))

    def if_(self, body, must_decide):
        conditions = [self.condition(self.depth()) for _ in self.some(1, 2, 3 if self.chance(40) else 1)]
        conditions += [None] * (must_decide or self.chance(20))
        return ir.If(tuple(ir.Branch(condition, body()) for condition in conditions))

    def match(self, body, must_decide):
        subject = self.varying(lambda: self.subject(self.depth()))
        values = self.distinct_literals(subject.type, every=self.chance(40))
        groups = [[values[0]]]
        for value in values[1:]:
            groups += [[]] * (not self.chance(30))
            groups[-1].append(value)
        arms = tuple(ir.Arm(tuple(group), body()) for group in groups)
        declared = ir.Brain("", (), tuple(self.enums), tuple(self.values))
        if (must_decide and not declared.is_exhaustive(subject, arms)) or self.chance(20):
            arms += (ir.Arm((), body()),)
        return ir.Match(subject, arms, declared.is_exhaustive(subject, arms))

    def choose(self, body, _):
        weights = [1, 2, 9, 0.5, *([to_float32(0.1), to_float32(1e-30), 16777217] if self.awkward else [])]
        options = tuple(ir.Option(_number(self.pick(weights)), body()) for _ in self.some(1, 2, 4))
        return ir.Choose(options, self.pick([None, *map(_number, [0.0, 1.0, 4.0, to_float32(0.3)])]))

    def result(self):
        if not self.actions:
            return ir.Return(self.number(self.depth()), doc=self.doc(5))
        action = self.pick(self.actions)
        given = [self.numeric_type() if each.type is ir.FLOAT else each.type for each in action.arguments]
        arguments = tuple(self.expression(type, self.depth()) for type in given)
        return ir.Act(action.name, arguments, doc=self.doc(5))

    def claim(self):
        condition = ir.Literal(True, ir.BOOL) if self.chance(10) else self.condition(self.depth())
        return ir.Claim(self.pick(self.actions).name, condition, doc=self.doc())

    def test(self, number, values):
        """A test that is well formed. It need not pass."""
        steps = []
        for _ in self.some(1, 1, 2):
            if given := self.subset(values, 0):
                steps.append(ir.Given(tuple(self.setting(v, getattr(v, "optional", False)) for v in given)))
            if steps and self.remembers and self.chance(40):
                steps.append(ir.After(self.pick([1.0, 0.0, to_float32(0.1)])))
            if self.actions:
                action = self.pick(self.actions)
                named = [each for each in action.arguments if self.chance(50)]
                arguments = tuple(self.setting(each, each.type is ir.FLOAT) for each in named)
                steps.append(ir.Expect(ir.Literal(action.name, ir.ACTION), arguments))
            else:
                steps.append(ir.Expect(self.literal(ir.FLOAT)))
        return ir.Test(f"{self.name(set(), 'test')} {number}", tuple(steps), doc=self.doc())

    def setting(self, declared, may_be_unknown):
        return declared.name, None if may_be_unknown and self.chance(25) else self.literal(declared.type)


def _number(value):
    return ir.Literal(value, ir.INT if isinstance(value, int) else ir.FLOAT)
