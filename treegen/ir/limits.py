"""The limits on a brain, for rule files and behaviour JSON alike. docs/limits.md states them to users."""

MAX_RULE_FILE_BYTES = 32 * 2**20  # a rule file together with what it includes
MAX_LINES = 500_000  # likewise
MAX_TOKENS_IN_A_LINE = 250_000
MAX_JSON_BYTES = 128 * 2**20
MAX_STATEMENTS = 2 * MAX_LINES  # `if a: b` is two
MAX_NAME_LENGTH = 1000
MAX_LIST_ITEMS = 1000  # in a declared size, a test or a table's cell

# These keep the time of one decision from growing exponentially with the length of the rules.
MAX_CALLED_SIZE = 100_000  # the nodes that an expression gains when its calls of lets are written out
MAX_LOOP_DEPTH = 3  # folds inside folds, or inside the `where` or the score of a `pick`

# These keep a recursive pass, at up to four frames a level, inside Python's default stack.
MAX_BLOCK_DEPTH = 128
MAX_EXPRESSION_DEPTH = 100  # with its calls of lets written out
MAX_CALL_DEPTH = 128
MAX_INCLUDE_DEPTH = 32
