"""The recipes on the page about cluster() are the queries of scenarios that pass."""

import re

from support.programs import ROOT, run


def test_each_recipe_is_a_scenario_that_runs():
    page = (ROOT / "docs/cluster-functions.md").read_text()
    recipes = re.findall(
        r"^### \[.*?\]\(\.\./(\S+)\)\n(.*?)(?=^##)", page, re.DOTALL | re.MULTILINE
    )
    assert len(recipes) == 4
    for path, text in recipes:
        scenario = " ".join((ROOT / path).read_text().split())
        queries = re.findall(r"```sql\n(.*?)```", text, re.DOTALL)
        assert queries, path
        assert [sql for sql in queries if " ".join(sql.split()) not in scenario] == []
        done = run("cuvee", "run", ROOT / path)
        assert done.returncode == 0, done.stdout
