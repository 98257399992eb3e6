"""Reads the examples in the docs, so that tests can run them."""

import re
from dataclasses import dataclass

from support.programs import ROOT, Answer, Federation, eventually

TESTING = (ROOT / "docs/testing.md").read_text()
UP = (ROOT / "docs/up.md").read_text()


def blocks(language: str, page: str = TESTING) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def table(first_heading: str) -> list[list[str]]:
    """The rows below that heading, without the marks of code."""
    text = TESTING[TESTING.index(f"\n| {first_heading} |") :].split("\n\n")[0]
    rows = [line.strip("|").split("|") for line in text.strip().splitlines()[2:]]
    return [[cell.strip().replace("`", "") for cell in row] for row in rows]


@dataclass
class Recipe:
    codes: set[int]
    command: str
    sql: str

    def __str__(self) -> str:
        return "-".join(map(str, sorted(self.codes)))

    def follow(self, federation: Federation) -> Answer:
        federation.shell(self.command)
        eventually(lambda: federation.ask(self.sql).codes, self.codes)
        return federation.ask(self.sql)


def recipes() -> list[Recipe]:
    found = []
    for codes_cell, _meaning, command, sql in table("Codes"):
        codes = re.findall(r"\d+", codes_cell)
        sql = sql or "SELECT COUNT(*) FROM sales_east"
        if "CODE" in command:
            found += [Recipe({int(code)}, command.replace("CODE", code), sql) for code in codes]
        else:
            found.append(Recipe(set(map(int, codes)), command, sql))
    return found


def broken_brokers() -> list[str]:
    """The commands after which a client gets no response of Pinot's at all."""
    return [command for _failure, command in table("The client meets")]
