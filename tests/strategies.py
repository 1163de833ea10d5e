"""Valid random brains that use the whole language.

`brains()` is the Hypothesis strategy, and `random_brain(seed)` makes one without Hypothesis. Both take:

- `small`: at most three inputs and a param, a few rules, plain names, and numbers from -2 to 3 in halves
- `awkward`: names, comments and numbers from tests/awkward.py (the default, unless `small`)
- `memory`: whether a brain may have memory
- `arithmetic`: whether it may calculate
- `lists`: whether it may have lists, which hold at most two items if it is `small`
- `basic`: only `if`, `match`, `choose` with literals, `keep`, timers of actions, plain arithmetic and lets
- `gated`: many statements stand under a test of an extra input, so that they do not shadow the later ones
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
    def __init__(self, random, *, gated=False, **options):
        super().__init__(random, **options)
        self.gates = [ir.Input(f"gate{depth}", ir.INT) for depth in range(5 * gated)]

    def brain(self):
        name = self.name(set(), "Npc")
        types, values, statements = {"float", "int", "bool"}, self.value_names, set()
        values.update(gate.name for gate in self.gates)
        self.enums = [self.enum(types) for _ in self.some(0, 1, 3)]
        self.remembers = self.may_remember and self.chance(60)
        if not self.chance(20):
            self.actions = self.declare_actions(statements)
        inputs = self.declare([self.input(values) for _ in self.some(0 if self.chance(3) else 2, 3, 10)])
        inputs = [*inputs, *self.gates]
        params = self.declare([self.param(values) for _ in self.some(0, 1, 3)])
        records, lists = (
            self.declare_lists(types, len(inputs)) if self.may_list and self.chance(50) else ((), ())
        )
        if self.remembers and self.beyond_basics(60):
            self.states = self.declare([self.state(values) for _ in self.some(1, 2, 4)])
        lets = [self.let(values) for _ in self.some(0, 1, 4)]
        states = [
            replace(state, next=self.next_value(state)) if self.chance(50) else state for state in self.states
        ]
        trees = self.declare_trees(statements)
        brain = ir.Brain(
            name,
            trees,
            tuple(self.enums),
            tuple(inputs),
            tuple(params),
            tuple(self.actions),
            tuple(lets),
            tuple(self.test(number, [*inputs, *params, *states]) for number in self.some(0, 0, 2)),
            tuple(self.claim() for _ in self.some(0, 2, 2) if self.actions),
            records,
            lists,
            tuple(states),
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

    def declare_lists(self, types, scalars):
        records = []
        for _ in self.some(1, 1, 2):
            taken = set()
            fields = tuple(self.input(taken) for _ in self.some(1, 2, 4))
            records.append(ir.Record(self.name(types, "Thing"), fields, doc=self.doc()))
        count = len(self.some(1, 1, 3))
        lists = []
        for position in sorted(self.subset(range(scalars + count), count)[:count]):
            name, record = self.name(self.value_names, "list"), self.pick(records)
            self.lists[name] = record
            lists.append(ir.ListInput(name, record.name, len(self.some(1, 2, 5)), position, doc=self.doc()))
        return tuple(records), tuple(lists)

    def state(self, taken):
        default = self.literal(self.type())
        return ir.State(
            self.name(taken, "state"), default.type, default, self.range(default, 65), doc=self.doc()
        )

    def next_value(self, state):
        if state.type in ir.NUMERIC and self.calculates and self.chance(50):
            return ir.Arithmetic(self.pick("+-"), ir.Ref(state.name, state.type), self.fitting(state.type, 0))
        return self.fitting(state.type, self.depth())

    def then(self):
        states = self.subset(self.states, 1) if self.states and self.chance(50) else ()
        return tuple(ir.Assignment(state.name, self.next_value(state)) for state in states)

    def param(self, taken):
        default = self.literal(self.type())
        return ir.Param(self.name(taken, "param"), default.type, default, self.range(default), doc=self.doc())

    def range(self, inside, percent=40):
        if inside.type not in ir.NUMERIC or not self.chance(percent):
            return None
        ends = [inside.value, self.literal(inside.type).value, self.literal(inside.type).value]
        return min(ends), max(ends)

    def let(self, taken):
        count = self.some(1, 2, 3) if self.beyond_basics(40) else ()
        parameters = tuple(ir.Argument(self.name(taken, "parameter"), self.type()) for _ in count)
        with self.scope({}, parameters):
            value = self.varying(lambda: self.expression(self.type(), self.depth()))
        let = ir.Let(self.name(taken, "let"), value, parameters, doc=self.doc())
        (self.functions if parameters else self.values).append(let)
        return let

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
            body.append(ir.Keep(doc=self.doc(5), then=self.then()))
        if not must_decide and self.beyond_basics(4):
            return (*body, ir.Pass(doc=self.doc(5)))
        # Whatever follows a statement that always decides is dead, and a little of that is enough.
        decides = ir.Brain("", tuple(self.trees)).always_decides
        endings = [statement for statement in body if decides(statement)]
        body = [self.gated(each, at, depth) for at, each in enumerate(body) if not decides(each)]
        body += endings[:1]
        if not endings and must_decide and depth and self.chance(30):
            body.append(self.compound(depth, must_decide=True))
        elif self.chance(3) or (not endings and (must_decide or not body or self.chance(40))):
            body.append(self.result())
        return tuple(body)

    def gated(self, statement, position, depth):
        if not (self.gates and self.chance(70)):
            return statement
        gate = ir.Ref(self.gates[depth].name, ir.INT)
        return ir.If((ir.Branch(ir.Compare("<=", gate, _number(position)), (statement,)),))

    def spend(self):
        self.budget -= 1
        return self.budget >= 0

    def compound(self, depth, must_decide=False):
        def body():
            return self.block(self.random.randrange(depth), must_decide)

        kinds = [self.if_, self.if_, self.if_, self.match, self.choose if self.remembers else self.if_]
        if not self.basic:
            kinds.append(self.best)
            if not must_decide:
                kinds += [self.sequence] * self.remembers + [self.pick_item] * 3 * bool(self.lists)
        kind = self.pick(kinds)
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

    def choose(self, body, must_decide):
        weights = [1, 2, 9, 0.5, *([to_float32(0.1), to_float32(1e-30), 16777217] if self.awkward else [])]
        options = self.options(body, must_decide, lambda: _number(self.pick(weights)), self.beyond_basics(60))
        return ir.Choose(options, self.seconds() if self.chance(80) else None)

    def best(self, body, must_decide):
        return ir.Best(self.options(body, must_decide, lambda: self.literal(self.numeric_type()), True))

    def options(self, body, must_decide, literal, computes):
        arms = self.some(1, 2, 4)
        sure = self.pick(arms) if must_decide else None
        options = []
        for arm in arms:
            varies = computes and arm != sure
            weight = self.computed(literal) if varies and self.chance(70) else literal()
            guard = self.condition(self.depth()) if varies and self.chance(35) else None
            options.append(ir.Option(weight, body(), guard))
        return tuple(options)

    def computed(self, literal):
        """A number for a place where only some literals are allowed."""
        number = self.varying(lambda: self.number(self.depth()))
        return literal() if isinstance(number, ir.Literal) else number

    def seconds(self):
        def literal():
            return _number(self.pick([1.0, 0.0, 4.0, 2.0, to_float32(0.3)]))

        return self.computed(literal) if self.beyond_basics(30) else literal()

    def sequence(self, body, _):
        steps = []
        for _ in self.some(1, 2, 4):
            until = self.condition(self.depth()) if self.chance(50) else None
            steps.append(ir.Step(body(), until, self.seconds() if self.chance(50) else None))
        return ir.Sequence(tuple(steps))

    def pick_item(self, body, _):
        order = self.pick(["first", "lowest", "highest", *["weighted"] * self.remembers])
        with self.each_item() as (item, listed):
            where = self.condition(self.depth()) if self.chance(55) else None
            score = None if order == "first" else self.computed(lambda: _number(1))
            return ir.Pick(item, listed, body(), where, order, score)

    def result(self):
        if not self.actions:
            return ir.Return(self.number(self.depth()), doc=self.doc(5), then=self.then())
        action = self.pick(self.actions)
        given = [self.numeric_type() if each.type is ir.FLOAT else each.type for each in action.arguments]
        arguments = tuple(self.expression(type, self.depth()) for type in given)
        return ir.Act(action.name, arguments, doc=self.doc(5), then=self.then())

    def claim(self):
        condition = ir.Literal(True, ir.BOOL) if self.chance(10) else self.condition(self.depth())
        return ir.Claim(self.pick(self.actions).name, condition, doc=self.doc())

    def test(self, number, values):
        """A test that is well formed. It need not pass."""
        steps = []
        for _ in self.some(1, 1, 2):
            if given := self.subset(values, 0):
                steps.append(ir.Given(tuple(self.setting(v, getattr(v, "optional", False)) for v in given)))
            if self.lists and self.chance(50):
                steps.append(ir.Given((self.items_given(self.pick(list(self.lists))),)))
            then = tuple(self.setting(each, False) for each in self.states if self.chance(30))
            if steps and self.remembers and self.chance(40):
                steps.append(ir.After(self.pick([1.0, 0.0, to_float32(0.1)])))
            if self.actions:
                action = self.pick(self.actions)
                named = [each for each in action.arguments if self.chance(50)]
                arguments = tuple(self.setting(each, each.type is ir.FLOAT) for each in named)
                steps.append(ir.Expect(ir.Literal(action.name, ir.ACTION), arguments, then))
            else:
                steps.append(ir.Expect(self.literal(ir.FLOAT), then=then))
        return ir.Test(f"{self.name(set(), 'test')} {number}", tuple(steps), doc=self.doc())

    def items_given(self, name):
        def item():
            return tuple(
                self.setting(each, each.optional) for each in self.subset(self.lists[name].fields, 1)
            )

        return name, ir.Items(tuple(item() for _ in self.some(0, 2, 3)))

    def setting(self, declared, may_be_unknown):
        return declared.name, None if may_be_unknown and self.chance(25) else self.literal(declared.type)


def _number(value):
    return ir.Literal(value, ir.INT if isinstance(value, int) else ir.FLOAT)
