"""Finds the small changes that can be made to formatted C++ source, one line at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

NOT_CODE = re.compile(r"""//.*|R"\((?s:.*?)\)"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\])'""")
# Changing these would test the statement itself, or nothing at all.
LEFT_ALONE = re.compile(r"^\s*#|CUVEE_ASSERT|CUVEE_PROBE|static_assert|\.reserve\(|operator\W")
# The formatter puts spaces around a comparison, and none around a template's brackets.
COMPARISON = re.compile(r"(?<= )(?:[=!<>]=|[<>])(?= |$)")
CONSTANT = re.compile(
    r"(?<![\w.'])(?:true|false|(?P<number>\d[\d']*)(?P<unit>ms|s|min|h)?)(?![\w.])"
)
PLACE = r"[*]?[a-z_]\w*(?:::\w+|\.\w+|->\w+|\[[^]]*\]|\([^;]*\))*"
STATEMENT = re.compile(
    rf"\s+(?!(?:co_)?return\b)(?:CUVEE_(?:CO_)?TRY\(.*\)|(?:co_await |\+\+|--)?{PLACE}"
    r"(?: [-+|&]?= .*)?);"
)


class Change(NamedTuple):
    file: Path
    line: int  # From 1.
    kind: str
    before: str
    after: str

    def apply(self, source: str) -> str:
        lines = source.split("\n")
        lines[self.line - 1] = self.after
        return "\n".join(lines)


def blank_comments_and_strings(source: str) -> str:
    """Keeps every other character in its place."""
    return NOT_CODE.sub(lambda found: re.sub(r".", " ", found[0]), source)


def other_constant(constant: re.Match[str]) -> str:
    if constant["number"] is None:
        return "false" if constant[0] == "true" else "true"
    number = int(constant["number"].replace("'", ""))
    changed = 1 - number if number < 2 else number * 100 if constant["unit"] else number // 2
    return f"{changed}{constant['unit'] or ''}"


def changes_in(file: Path, source: str) -> Iterator[Change]:
    """Some of them will not compile."""
    code_lines = blank_comments_and_strings(source).split("\n")
    begins_statement = True
    for number, (line, padded) in enumerate(zip(source.split("\n"), code_lines, strict=True), 1):
        code = padded.rstrip()
        if not LEFT_ALONE.search(code):
            for found in COMPARISON.finditer(code):
                after = line[: found.start()] + OPPOSITES[found[0]] + line[found.end() :]
                yield Change(file, number, "flipped comparison", line, after)
            for found in CONSTANT.finditer(code):
                after = line[: found.start()] + other_constant(found) + line[found.end() :]
                yield Change(file, number, "changed constant", line, after)
            if begins_statement and STATEMENT.fullmatch(code):
                yield Change(file, number, "dropped statement", line, "")
        if code:
            begins_statement = code.endswith((";", "{", "}", ":"))
