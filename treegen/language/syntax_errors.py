"""Words a syntax error for the person who typed the line."""

import re
import unicodedata

from treegen.diagnostics import Diagnostic, did_you_mean
from treegen.ir.notation import RESERVED_WORDS
from treegen.language.keywords import DECLARATION_WORDS, STEP_WORDS, TEST_WORDS
from treegen.language.shifting import Unexpected
from treegen.language.tokens import Token, stand_in

_STATEMENT_WORDS = ("if", "elif", "else", "match", "choose", "return", "pick")
_OPENS_A_BLOCK = ("if", "match", "choose", "pick")

# The first of these that the parser would have taken is what the line most likely lacks.
_WANTED = {
    "BRAIN": "a declaration",
    "GIVEN": "'given', 'after' or 'expect'",
    "KEEP": "a statement",
    "ONCE": "'until', 'for' or 'once'",
    "NUMBER": "a value",
    "KNOWN": "'known' or 'unknown'",
    "NAME": "a name",
    "STRING": "text in double quotes",
    "_DOTS": "'..'",
    "COLON": "':'",
    "RPAR": "')'",
    "_NL": "the end of the line",
    "EQUAL": "'='",
    "RSQB": "']'",
    "ELSE": "'else'",
    "LPAR": "'('",
    "IN": "'in'",
}

# What people bring from other languages. Each pattern is of token types, with `^` before the one at fault.
_LIST = "a list has a record and the most items that the tools assume: input allies: Unit[8]"
_HABITS = {
    r"\^SLASHES|^(?!LET).*\bSLASHES (NAME )?\^|^LET .*SLASHES NAME \^NAME": "a comment starts with '#'",
    r"\^SLASH STAR": "a comment starts with '#'",
    r"NUMBER PERCENT \^|^(?!IF|ELIF|LET).*\^PERCENT": (
        "'%' is the remainder: write 0.5 for 50%, or put a name with '%' in backticks"
    ),
    r"^PICK .*\^(IF|WHEN)|\b(IN|_IN_LIST) NAME \^(IF|WHEN)": "a condition on an item follows 'where'",
    r"^PICK .*\^(NAME|WHERE|LOWEST|HIGHEST|WEIGHTED)": (
        "the whole form is: pick a in allies where a.hp < 0.5 lowest a.hp:"
    ),
    r"^NAME NAME \^IN|^NAME \^NAME IN NAME": (
        "there are no loops: take one item with 'pick', or use count, sum, min or max"
    ),
    r"\bIN \^NAME": "write x in (a, b), or ask a list with count(a in allies where ...) > 0",
    r"^(RECORD .*COLON |NAME COLON NAME )\^(NAME|COMMA)": (
        "each field of a record has an indented line of its own"
    ),
    r"^(INPUT NAME COLON|NAME COLON) .*(\^LSQB|LSQB \^|\^COMPARISON)": _LIST,
    r"^INPUT .*RSQB \^LSQB": "a list holds records, and not other lists",
    r"^STATE .*\^LSQB": "only an input can be a list",
    r"NAME \^LSQB": "take an item of a list with 'pick', as in: pick a in allies where index(a) == 0:",
    r"IN \^LSQB": "write round brackets",
    r"^GIVEN .*(LSQB|COMMA) (LPAR (.*COMMA )?(NAME )?)?\^|^GIVEN .*LPAR NAME \^COLON": (
        "a list is written [(id: 7, hp: 0.2), (id: 8)]"
    ),
    r"THEN .*NAME \^(PLUS|MINUS|STAR|SLASH) EQUAL": "write it out: then potions = potions - 1",
    r"THEN (.*COMMA )?NAME \^|THEN .*\^(THEN|EQUAL)": (
        "'then' sets states: then potions = potions - 1, bark = medic"
    ),
    r"(^|COLON )NAME \^(EQUAL|(PLUS|MINUS) EQUAL)(?!.*RPAR)": (
        "a rule sets a state as it decides: drink then potions = potions - 1"
    ),
    r"^(IF|ELIF) .*\^THEN": "a condition ends with ':'",
    r"^STATE .*NEXT \^EQUAL": "write 'next' and then the new value, with no '='",
    r"^LET NAME LPAR .*NAME \^(COMMA|RPAR)": "each parameter has a type: let threat(hp: float) = ...",
    r"^LET NAME LPAR \^RPAR": "a let with no parameters has no brackets",
    r"^LET .*RPAR \^(COLON|MINUS)": "a let takes its type from its value: let twice(x: float) = 2 * x",
    r"^(LET|IF|ELIF|RETURN) .*NAME LPAR (.*COMMA )?NAME \^(COLON|EQUAL)": (
        "a function takes its values by position: threat(hp, 5)"
    ),
    r"\^QUESTION(?!$)": "write: x if condition else y",
    r"^ELSE \^IF": "write 'elif'",
    r"STAR \^STAR": "there are no powers: write x * x",
    r"COMPARISON \^COMPARISON": "the comparisons are == != < <= > >=",
    r"COMPARISON \^EQUAL": "compare with '==', '<=' or '>=', with no space inside",
    r"COMPARISON \w+ \^COMPARISON": "comparisons do not chain: write a < b and b < c",
    r"\bIS (NOT )?\^": "'is' goes with 'known' or 'unknown'; compare anything else by '=='",
    r"^(IF|ELIF|LET|NEVER) .*\bIN \^(MINUS )?NUMBER _DOTS": "write x >= low and x <= high",
    r"^(IF|ELIF|LET) .*\b(AND|OR) \^$": "a long line continues inside round brackets",
    r"^NEVER NAME \^(LPAR|COMPARISON)": (
        "a claim names an action, with no arguments, and then a condition: never shoot when ammo == 0"
    ),
    r"^LET NAME \^COLON": "a let takes its type from its value: let hurt = health < 25",
    r"(^|COLON |EXPECT )NAME LPAR (.*COMMA )?(NAME )?\^\w": (
        "arguments are passed by name, as in investigate(speed: 5)"
    ),
    r"NUMBER \^DOT|\^DOT NUMBER|DOT \^NUMBER|\^COMMA NUMBER COLON": (
        "a decimal point is a dot with digits on both sides, as in 0.5 and 5.0"
    ),
    r"^(ACTION|BRAIN|TREE) .*NAME \^MINUS": "a name with '-' in it goes in backticks, or takes '_' instead",
}
_CHINESE_WORDS = {
    **dict.fromkeys(("如果", "若"), "if"),
    **dict.fromkeys(("且", "并且", "和", "与"), "and"),
    **dict.fromkeys(("或", "或者"), "or"),
    "否则": "else",
    "非": "not",
}


def syntax_error(failure: Unexpected, tokens: list[Token]) -> Diagnostic:
    at = failure.at
    if at < 0:
        hint = "only the lines below one that ends in ':' are indented further"
        return Diagnostic("this line is indented, but no block starts here", tokens[0].span, hint)
    span = tokens[min(at, len(tokens) - 1)].span
    if at == len(tokens):
        span = span._replace(column=span.column + span.length, length=1)
    wanted = next(filter(failure.would_take, _WANTED), "")
    found = f"'{tokens[at]}'" if at < len(tokens) else "the end of the line"
    message = f"expected {_WANTED[wanted]}, but found {found}" if wanted else f"unexpected {found}"
    return Diagnostic(message, span, _habit(tokens, at) or _hint(tokens, at, wanted))


def _habit(tokens: list[Token], at: int) -> str:
    for token in tokens[max(at - 1, 0) : at + 1]:
        if token in _CHINESE_WORDS:
            return f"keywords are in English: '{_CHINESE_WORDS[token]}'"
        if token.type == "NAME" and (joined := re.match(r"(if|elif|match|and|or|not)[^\x00-\x7f]", token)):
            return f"put a space after '{joined[1]}'"
        if not token.isascii() and (plain := unicodedata.normalize("NFKC", token)) in RESERVED_WORDS:
            return f"these letters are full-width: write '{plain}'"
    if at == 1 and tokens[0] == "case":
        return "an arm of a match starts with its values, with no 'case'"
    if at == 1 and tokens[0].type == "NAME" and tokens[0] in DECLARATION_WORDS:
        return f"'{tokens[0]}' is a declaration, which starts at the left margin"
    kinds = [token.type for token in tokens]
    shape = " ".join([*kinds[max(at - 30, 0) : at], "^" + " ".join(kinds[at : at + 3])])
    return next((hint for pattern, hint in _HABITS.items() if re.search(pattern, shape)), "")


def _hint(tokens: list[Token], at: int, wanted: str) -> str:
    kinds = [token.type for token in tokens]
    first, found = tokens[0], tokens[at] if at < len(tokens) else stand_in("_NL")
    before = kinds[at - 1] if at else ""
    if wanted == "BRAIN":
        starts = "a line with no indentation starts with one of: " + ", ".join(DECLARATION_WORDS)
        return did_you_mean(first, DECLARATION_WORDS) or starts
    if wanted == "GIVEN":
        return did_you_mean(first, TEST_WORDS)
    if wanted == "ONCE" or (kinds[0] == "FOR" and found == "until"):
        return "each step says when it ends: 'until safe:', 'for 2:', 'until safe for 2:' or 'once:'"
    if wanted == "ELSE" or (found == ":" and "IF" in kinds[1:at] and "ELSE" not in kinds):
        return "write x if condition else y; an arm's condition follows 'when'"
    if at == 0 and found == "else" and wanted == "NUMBER":
        return "for an arm that is never left out, give it a plain number"
    if kinds[0] in ("BEST", "SEQUENCE"):
        return f"what belongs to '{first}' is indented below it, one to a line"
    if kinds[0] == "NAME" and first in STEP_WORDS and "COLON" in kinds:
        return f"'{first}' starts a step, directly below 'sequence:'"
    if kinds[0] == "NUMBER" and wanted == "KEEP" and at == 0:
        return "an arm with a weight or a score stands directly below 'choose:' or 'best:'"
    if at == 0 and found in ("elif", "else"):
        return f"'{found}' follows an 'if', at the same indentation"
    if found in _OPENS_A_BLOCK and before == "COLON":
        return f"put this '{found}' on a line of its own, indented"
    if found in RESERVED_WORDS and wanted == "NAME":
        return f"'{found}' is a reserved word; as a name it is written `{found}`"
    if kinds[0] == "NAME" and at == 1 and (meant := did_you_mean(first, _STATEMENT_WORDS)):
        return meant
    if found.type == "EQUAL" and kinds[0] in ("IF", "ELIF", "LET", "NEVER"):
        return "compare with '==', '<=' or '>=', with no space inside"
    if found.type == "STRING":
        return f"a name is written bare or in backticks: `{found.value}`"
    if found.type == "NAME" and found.lower() in RESERVED_WORDS:
        return f"keywords are in lower case: '{found.lower()}'"
    if found.type in ("NAME", "NUMBER") and before in ("NAME", "NUMBER") and kinds[at + 1 :]:
        return "a number has no unit or suffix, and a name with spaces or a leading digit goes in backticks"
    return {
        "STATE": "a state has a type and a first value: state potions: int in 0..3 = 3",
        "PARAM": "a param has a default: param flee_below: float = 25",
        "INPUT": "an input reads: input health: float? in 0..100, where '?' and the range may be left out",
        "ENUM": "a member that is not a plain word goes in backticks: `0-10`",
    }.get(kinds[0], "")
