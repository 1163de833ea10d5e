"""The names, literals and typed expressions of the brains in tests/strategies.py.

The least draw always makes the plainest choice, so that Hypothesis shrinks towards a plain brain.
"""

from contextlib import contextmanager

from tests import awkward
from treegen import ir
from treegen.ir.numbers import to_float32


class Expressions:
    def __init__(
        self, random, *, small=False, awkward=None, memory=True, arithmetic=True, lists=True, basic=False
    ):
        self.random = random
        self.small = small
        self.awkward = not small if awkward is None else awkward
        self.may_remember = memory
        self.calculates = arithmetic
        self.may_list = lists and not basic
        self.basic = basic
        self.remembers = False
        self.states, self.functions = [], []
        self.lists = {}  # each one's record
        self.items, self.parameters = {}, []  # those in scope, an item with its record
        self.loops = 0  # the folds around what is being made
        self.value_names = set()
        self.enums, self.actions, self.values, self.names = [], [], [], []

    def chance(self, percent):
        return self.random.randrange(100) >= 100 - percent

    def beyond_basics(self, percent):
        return not self.basic and self.chance(percent)

    @contextmanager
    def scope(self, items, parameters):
        outer = self.items, self.parameters
        self.items, self.parameters = items, parameters
        yield
        self.items, self.parameters = outer

    @contextmanager
    def each_item(self):
        """Brings an item of some list into scope, and gives its name and the list's."""
        name, listed = self.name(self.value_names, "item"), self.pick(list(self.lists))
        while not self.members_under(name).isdisjoint(each.name for each in self.lists[listed].fields):
            name = self.name(self.value_names, "item")  # `item.field` could be read as a member
        with self.scope(self.items | {name: self.lists[listed]}, self.parameters):
            yield name, listed

    def pick(self, options):
        return options[self.random.randrange(len(options))]

    def some(self, least, most_when_small, most):
        return range(self.random.randint(least, most_when_small if self.small else most))

    def subset(self, options, least):
        left = list(options)
        count = self.random.randint(least, len(left))
        return [left.pop(self.random.randrange(len(left))) for _ in range(count)]

    def depth(self):
        return self.pick([0, 0, 1] if self.small else [0, 0, 1, 1, 2, 3])

    def members_under(self, name):
        members = [member for enum in self.enums if enum.name == name for member in enum.members]
        return {each.name for each in (*members, *(self.actions if name in ("action", "Action") else ()))}

    def name(self, taken, plain):
        name = f"{plain}{len(self.names)}"
        if self.awkward and self.chance(70):
            # Clashes need a name of another namespace, or one that differs from a name in use only in form.
            twins = [n for family in awkward.NAME_FAMILIES if set(family) & set(self.names) for n in family]
            twins += [form for n in self.names[:2] for form in (n.lower(), n.title(), n + "Brain")]
            pools = [awkward.NAMES, awkward.NAMES, self.pick(awkward.NAME_FAMILIES), twins, self.names]
            wanted = self.pick(self.pick(pools) or awkward.NAMES)
            name = name if wanted in taken else wanted
        while name in taken:
            name += "_"
        taken.add(name)
        self.names.append(name)
        return name

    def doc(self, percent=20):
        return self.pick(awkward.DOCS) if self.awkward and self.chance(percent) else ""

    def numeric_type(self):
        return self.pick([ir.FLOAT, ir.FLOAT, ir.INT])

    def type(self):
        enum = ir.EnumType(self.pick(self.enums).name) if self.enums else ir.INT
        return self.pick([ir.FLOAT, ir.FLOAT, ir.INT, ir.BOOL, enum])

    def every_literal(self, type):
        if type is ir.BOOL:
            return [ir.Literal(False, type), ir.Literal(True, type)]
        members = {ir.EnumType(enum.name): enum.members for enum in self.enums} | {ir.ACTION: self.actions}
        return [ir.Literal(member.name, type) for member in members[type]]

    def literal(self, type):
        if type not in ir.NUMERIC:
            return self.pick(self.every_literal(type))
        if self.awkward and self.chance(20):
            return ir.Literal(self.pick(awkward.FLOATS if type is ir.FLOAT else awkward.INTS), type)
        if type is ir.INT:
            return ir.Literal(self.pick([0, 1, 2, 3, -1, -2, *([] if self.small else [7, 10, 100])]), type)
        if self.small or self.chance(50):
            return ir.Literal(self.pick([0.0, 1.0, 0.5, 1.5, 2.0, 2.5, 3.0, -0.5, -1.0, -2.0]), type)
        return ir.Literal(to_float32(self.random.randint(-300, 1000) / 100), type)

    def distinct_literals(self, type, every=False):
        if type not in ir.NUMERIC:
            options = self.every_literal(type)
            return self.subset(options, len(options) if every else 1)
        most = 12 if self.chance(10) else 4
        found = [
            self.literal(self.numeric_type() if self.chance(20) else type) for _ in self.some(1, 2, most)
        ]
        return list({literal.value: literal for literal in found}.values())

    def named(self, *types):
        """Something of one of these types that changes from one decision to another, if there is any."""
        local = [ir.Local(each.name, each.type) for each in self.parameters]
        for item, record in self.items.items():
            local += [*(ir.Field(item, each.name, each.type) for each in record.fields * 2), ir.Index(item)]
        if (local := [each for each in local if each.type in types]) and self.chance(70):
            return self.pick(local)
        functions = [each for each in self.functions if each.type in types]
        if functions and self.chance(25):
            return self.call(self.pick(functions))
        if (
            self.lists
            and self.loops < 2
            and (numbers := [t for t in types if t in ir.NUMERIC])
            and self.chance(15)
        ):
            return self.fold(self.pick(numbers))
        if self.remembers and ir.FLOAT in types and self.chance(25):
            return self.time()
        if self.remembers and ir.INT in types and self.beyond_basics(10):
            return ir.Streak()
        found = [ir.Ref(value.name, value.type) for value in self.values if value.type in types]
        return self.pick(found) if found else None

    def time(self):
        if self.beyond_basics(20):
            return ir.Dt()
        if self.beyond_basics(30):
            with self.scope({}, []):
                return ir.Since(self.condition(self.pick([0, 0, 1])))
        return ir.Timer(self.pick([None, *(action.name for action in self.actions)]))

    def call(self, let):
        arguments = tuple(self.fitting(each.type, self.pick([0, 0, 0, 1])) for each in let.parameters)
        return ir.LetCall(let.name, arguments, let.type)

    def fold(self, type):
        op = self.pick(["count", "count"] * (type is ir.INT) + ["sum"] * self.calculates + ["min", "max"])
        self.loops += 1
        with self.each_item() as (item, listed):
            value = None if op == "count" else self.varying(lambda: self.expression(type, self.depth() // 2))
            where = self.condition(self.depth() // 2) if self.chance(55) else None
        self.loops -= 1
        return ir.Fold(op, item, listed, value, where)

    def fitting(self, type, depth):
        """Something that may be put where a type is wanted."""
        return self.number(depth) if type is ir.FLOAT else self.expression(type, depth)

    def expression(self, type, depth):
        if depth and type is not ir.ACTION and self.beyond_basics(15):
            first, second = self.expression(type, depth - 1), self.fitting(type, depth - 1)
            first, second = (second, first) if self.chance(50) else (first, second)
            return ir.Conditional(first, self.condition(depth - 1), second)
        if type is ir.BOOL and self.chance(70):
            return self.condition(depth)
        if type in ir.NUMERIC and depth and self.calculates:
            return self.calculation(type, depth - 1)
        if type is ir.INT and self.awkward and self.chance(3):
            return ir.Literal(self.pick(awkward.WIDE_INTS), type)
        return (self.chance(70) and self.named(type)) or self.literal(type)

    def number(self, depth):
        return self.expression(self.numeric_type(), depth)

    def applied(self, type, depth):
        fits = [name for name, function in ir.FUNCTIONS.items() if function.result in ("widest", type.value)]
        function = ir.FUNCTIONS[name := self.pick(fits)]
        if function.result != "widest":
            return ir.Apply(name, tuple(self.number(depth) for _ in range(function.arity)))
        others = [self.fitting(type, self.random.randint(0, depth)) for _ in range(function.arity - 1)]
        others.insert(self.random.randrange(function.arity), self.expression(type, depth))
        return ir.Apply(name, tuple(others))

    def calculation(self, type, depth):
        if self.beyond_basics(25):
            return self.applied(type, depth)
        if type is ir.INT and self.beyond_basics(30):
            divisor = self.expression(type, self.random.randint(0, depth))
            return ir.Arithmetic(self.pick(["//", "%"]), self.expression(type, depth), divisor)
        op = self.pick(["+", "-", "*", "min", "max", "abs", "negate", *(["/", "/"] * (type is ir.FLOAT))])
        if op in ("abs", "negate"):
            operand = self.expression(type, depth)
            negates = op == "negate" and not isinstance(operand, ir.Literal)
            return ir.Negate(operand) if negates else ir.Apply("abs", (operand,))
        first = self.number(depth) if op == "/" else self.expression(type, depth)
        second_depth = self.random.randint(0, depth)
        second = self.number(second_depth) if type is ir.FLOAT else self.expression(type, second_depth)
        pair = (second, first) if self.chance(50) else (first, second)
        return ir.Apply(op, pair) if op in ir.FUNCTIONS else ir.Arithmetic(op, *pair)

    def subject(self, depth):
        if self.remembers and self.actions and self.chance(20):
            return ir.Current()
        if self.chance(25):
            return self.expression(self.type(), depth)
        enums = [ir.EnumType(enum.name) for enum in self.enums]
        return self.named(*enums, *self.pick([[], [ir.BOOL, ir.INT], [ir.FLOAT]])) or self.number(depth)

    def varying(self, make):
        """Seldom a constant, since that leaves branches dead."""
        for _ in range(3):
            expr = make()
            values = [each for each in ir.subexpressions(expr) if isinstance(each, ir.Value | ir.Fold)]
            if not all(isinstance(each, ir.Literal) for each in values):
                break
        return expr

    def condition(self, depth):
        return self.varying(lambda: self.any_condition(depth))

    def any_condition(self, depth):
        kind = self.pick(["order", "order", "order", "flag", "equal", "in", "unknown", *["logic"] * 4, "not"])
        inner = max(depth - 1, 0)
        if kind == "logic" and depth:
            operands = tuple(self.condition(inner) for _ in self.some(2, 2, 3))
            return ir.Logic(self.pick(["and", "or"]), operands)
        if kind == "flag" and depth and self.beyond_basics(30):
            sides = [self.expression(ir.BOOL, inner) for _ in range(2)]
            return ir.Conditional(sides[0], self.condition(inner), sides[1])
        if kind == "not" and depth:
            return ir.Not(self.condition(inner))
        if kind == "flag" and (flag := self.named(ir.BOOL)):
            return ir.Not(flag) if self.chance(30) else flag
        if kind in ("in", "unknown"):
            subject = self.subject(inner)
            options = tuple(self.distinct_literals(subject.type))
            test = ir.In(subject, options) if kind == "in" else ir.IsUnknown(subject)
            return ir.Not(test) if self.chance(35) else test
        if kind == "equal":
            return self.comparison(self.pick(["==", "!="]), self.subject(inner), inner)
        left = (not self.chance(50 if depth else 5) and self.named(*ir.NUMERIC)) or self.number(depth)
        return self.comparison(self.pick(["<", "<=", ">", ">="]), left, inner)

    def comparison(self, op, left, depth):
        type = self.numeric_type() if left.type in ir.NUMERIC else left.type
        right = self.expression(type, depth) if self.chance(35) else self.literal(type)
        right = self.literal(type) if right == left and self.chance(80) else right
        return ir.Compare(op, *((right, left) if self.chance(15) else (left, right)))
