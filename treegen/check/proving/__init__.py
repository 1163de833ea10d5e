"""Answers "can this ever happen?" about a brain, under its real numeric model.

The lowered core is run once on `terms` (`execution`), which makes a decision a `circuit` of gates over
comparisons (`flow`). "Yes" comes from really running inputs that `sampling` aims or that z3 suggests. "No"
comes from z3 (`solver`), which reads the comparisons at three precisions, each allowing all that can happen:

- order: only how constants order each term. Exact for `hp < 30`, and plain SAT.
- reals: arithmetic on real numbers, with room for every rounding, infinity and NaN.
- bits: IEEE 754 itself. Exact and slow, so it is asked last.

So `hp < 25` after `hp < 50` is settled by order, `a > 6 and b > 6` after `a + b > 10` by reals, and whether
`x + 1 == x` can hold by bits.
"""
