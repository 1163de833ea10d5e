"""Finds the keywords that are not reserved. Such a word is a keyword only where no name could stand."""

from treegen.language.tokens import Token

DECLARATION_WORDS = (
    "brain", "include", "enum", "record", "input", "param", "state",
    "action", "returns", "let", "decide", "tree", "test", "never",
)  # fmt: skip
TEST_WORDS = ("given", "after", "expect")
STEP_WORDS = ("until", "for", "once")
CLAUSE_WORDS = ("when", "then", "next", "where", "for", "lowest", "highest", "weighted")
SOFT_WORDS = frozenset(
    (
        *DECLARATION_WORDS,
        *TEST_WORDS,
        *STEP_WORDS,
        *CLAUSE_WORDS,
        "pick",
        "best",
        "sequence",
        "every",
        "known",
    )
)

ENDS_A_VALUE = ("NAME", "NUMBER", "RPAR", "TRUE", "FALSE", "CURRENT", "ELAPSED", "KNOWN", "UNKNOWN", "KEEP")
# The lines directly below these are arms, steps, members or fields.
HOLDS_NO_STATEMENTS = ("MATCH", "CHOOSE", "BEST", "SEQUENCE", "ENUM", "RECORD", "TEST")


def mark_keywords(tokens: list[Token], header: str) -> None:
    """`header` is the type of the token that starts the line above this line's block, if it is in one."""
    for at, token in enumerate(tokens):
        if token in SOFT_WORDS:
            if _is_keyword(tokens, at, header):
                token.type = token.upper()
        elif token.type == "IN" and _types(tokens, at - 2, at + 2) == ["LPAR", "NAME", "IN", "NAME"]:
            token.type = "_IN_LIST"  # one token of lookahead cannot tell `f(a in L)` from `f(a in (1, 2))`


def _is_keyword(tokens: list[Token], at: int, header: str) -> bool:
    word, before = tokens[at], _types(tokens, at - 3, at)
    if word == "pick" and _types(tokens, at + 1, at + 3) == ["NAME", "IN"]:
        return True
    if at == 0:
        return _starts_line(tokens, header)
    if word in CLAUSE_WORDS:
        return before[-1] in ENDS_A_VALUE
    if word == "known":
        return before[-1] == "IS" or before[-2:] == ["IS", "NOT"]
    if word == "every":
        return before == ["CHOOSE"]
    return word in TEST_WORDS and before == ["TEST", "STRING", "COLON"]


def _starts_line(tokens: list[Token], header: str) -> bool:
    word, following = tokens[0], _types(tokens, 1, 2)
    if not header:
        return word in DECLARATION_WORDS
    if header in HOLDS_NO_STATEMENTS:
        return (header == "TEST" and word in TEST_WORDS) or (header == "SEQUENCE" and word in STEP_WORDS)
    if word == "pick":
        return following == ["NAME"] and tokens[1] != "then"
    return word in ("best", "sequence") and following == ["COLON"]


def _types(tokens: list[Token], start: int, end: int) -> list[str]:
    return [token.type for token in tokens[max(start, 0) : end]]
