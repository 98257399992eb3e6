"""Reads the list of Pinot's settings in docs/settings.md."""

import re
from fnmatch import fnmatchcase

from support.programs import ROOT

PAGE = (ROOT / "docs/settings.md").read_text()
TREATMENTS = ("Honoured", "No effect", "Refused")
OPTIONS = "Query options"
PARAMETERS = "URL parameters"
TABLE_KEYS = "Table configs"
LOGICAL_KEYS = "Logical table configs"
BROKER_KEYS = "Broker and cluster keys"


def listed(section: str, *treatments: str) -> list[str]:
    """The names of that section which have one of those treatments, or any."""
    text = PAGE.split(f"\n## {section}\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \| (.*?) \|", text, re.MULTILINE)
    assert {treatment for _, treatment in rows} <= set(TREATMENTS)
    wanted = treatments or TREATMENTS
    return [name for cell, how in rows if how in wanted for name in re.findall("`(.*?)`", cell)]


def unlisted(section: str, names: set[str]) -> set[str]:
    patterns = listed(section)
    return {name for name in names if not any(fnmatchcase(name, p) for p in patterns)}
