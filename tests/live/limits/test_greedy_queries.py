"""Short queries that ask for endless memory or work harm only themselves."""

import pytest

from support.programs import Federation

ROWS = 30_000
MULTI_STAGE = "SET useMultistageEngine=true;"
WIDE = "repeat('x', 4000000)"
SLOW = "length(regexpReplace(lpad(name, 30000, 'a'), 'a*b|a', 'x'))"
LONG_LIST = """concat('{"a":[', concat(repeat('1,', 90000), '1]}'))"""
LONG_CONDITION = """concat(repeat('"$.a[*]"=2 OR ', 20000), '"$.a[*]"=3')"""
LONG_DECIMAL = "CAST(id AS BIG_DECIMAL) * CAST('1e4000' AS BIG_DECIMAL)"
HEALTHY = f"{MULTI_STAGE} SELECT COUNT(*) FROM (SELECT id FROM many LIMIT 9000) WHERE id >= 0"


@pytest.fixture
def federation(tmp_path):
    rows = "".join(f"{number},name{number}\n" for number in range(ROWS))
    (tmp_path / "many.csv").write_text("id,name\n" + rows)
    (tmp_path / "f.yaml").write_text(
        """
config: {cuvee.broker.query.memory.bytes: 67108864}
clusters:
  east:
    tables:
      many: {columns: {id: INT, name: STRING}, file: many.csv}
      one: {columns: {name: STRING}, rows: [[a]]}
"""
    )
    with Federation(tmp_path / "f.yaml") as started:
        yield started


def test_a_query_whose_values_multiply_is_refused(federation):
    widest = "repeat('x', CASE WHEN id = 0 THEN 4000000 ELSE 0 END)"
    paths = f"""concat(concat('{{"', {WIDE}), concat('":[', concat(repeat('1,', 50000), '1]}}')))"""
    for sql in [
        f"{MULTI_STAGE} SELECT arrayAgg(id, 'INT') OVER () FROM many",
        f"{MULTI_STAGE} SELECT listAgg(name, ',') OVER () FROM many",
        f"{MULTI_STAGE} SELECT FIRST_VALUE({widest}) OVER (ORDER BY id) FROM many",
        f"{MULTI_STAGE} SELECT id, {WIDE} FROM many",
        f"SELECT id, {WIDE} FROM many LIMIT 1000",
        f"SELECT name, {WIDE} FROM many GROUP BY name LIMIT 20000",
        f"SELECT COUNT(*) FROM many WHERE contains(name, {WIDE})",
        f"SELECT listAgg(name, {WIDE}) FROM many",
        f"SELECT jsonExtractKey({paths}, '$.*[*]')",
    ]:
        assert federation.ask(sql).codes == {245}, sql
    assert federation.megabytes("VmHWM") < 800
    assert federation.ask(HEALTHY) == ([[9000]], set())


def test_a_call_that_could_not_be_stopped_is_refused(federation):
    almost = "concat(repeat('x', 2000000), 'y')"
    states = "(a|b)*a(a|b){999}(a|b){999}c"
    patterns = " AND ".join(f"regexp_like(name, '\\pL{{400}}{number}')" for number in range(300))
    for sql, code in {
        "SELECT name FROM one WHERE regexp_like(name, repeat('\\pL', 100000))": 700,
        "SELECT toDateTime(0, repeat('E ', 2000000))": 200,
        f"SELECT json_match({LONG_LIST}, {LONG_CONDITION})": 245,
        f"SELECT strpos(repeat(name, 4000000), {almost}) FROM one": 200,
        f"SELECT trim(BOTH {almost} FROM {WIDE})": 200,
        f"SELECT name FROM one WHERE regexp_like(repeat(name, 4000000), '{states}')": 200,
        "SELECT regexpReplace(repeat('a', 1000000), 'a*b|a', 'x')": 245,
        f"SELECT name FROM one WHERE {patterns}": 245,
    }.items():
        assert federation.ask(sql).codes == {code}, sql


def test_much_work_on_one_row_is_done_all_the_same(federation):
    long = "length(upper(repeat(name, 3000000)))"
    assert federation.ask(f"SELECT {long} FROM one") == ([[3000000]], set())
    in_broker = f"{MULTI_STAGE} SELECT {long} FROM (SELECT name FROM one LIMIT 1)"
    assert federation.ask(in_broker) == ([[3000000]], set())
    cut_short = """concat(concat('[', repeat('{"a":1},', 60000)), name)"""
    for call, value in {
        f"isJson({cut_short})": False,
        "contains(repeat(name, 4000000), concat(repeat(name, 2000000), 'b'))": False,
        "length(regexpReplace(repeat('abcde ', 300), '\\pL+', '_'))": 600,
        "length(regexpReplace(repeat(name, 1000000), '\\pL+', '_'))": 1,
    }.items():
        assert federation.ask(f"SELECT {call} FROM one") == ([[value]], set()), call


def test_a_query_that_has_timed_out_gives_up_its_threads(federation):
    """Each would otherwise keep one for hours, or the loop for minutes."""
    for _ in range(8):
        for sql in [
            f"SELECT COUNT(*) FROM many WHERE {SLOW} = 3",
            f"SELECT COUNT(*) FROM many WHERE {LONG_DECIMAL} + CAST('1e-90' AS BIG_DECIMAL) > 0",
            f"SELECT {SLOW.replace('30000', '300000')} FROM one",
            f"{MULTI_STAGE} SELECT SUM({SLOW}) FROM (SELECT name FROM many LIMIT 500)",
        ]:
            assert federation.ask(f"SET timeoutMs=100; {sql}").codes & {250, 400, 427}, sql
    assert federation.ask(HEALTHY) == ([[9000]], set())
