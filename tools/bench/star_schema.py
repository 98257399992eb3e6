"""The tables and the 13 queries of the Star Schema Benchmark, with a million facts.

Values are uniform, with the benchmark's cardinalities, so its filters keep their selectivities.
"""

from typing import Any

import duckdb

FACTS = 1_000_000
# Five regions of five nations of ten cities.
PLACE = """
    'region' || place // 50 AS {0}_region, 'nation' || place // 10 AS {0}_nation,
    'city' || place AS {0}_city"""
TABLES = {
    "dates": """
        SELECT i::INT AS d_datekey, year(day)::INT AS d_year, week(day)::INT AS d_weeknuminyear,
            strftime(day, '%Y%m')::INT AS d_yearmonthnum, strftime(day, '%b%Y') AS d_yearmonth
        FROM (SELECT i, DATE '1992-01-01' + i::INT AS day FROM range(2557) t(i))""",
    "customer": f"""
        SELECT i::INT AS c_custkey, {PLACE.format("c")}
        FROM (SELECT i, i % 250 AS place FROM range(30000) t(i))""",
    "supplier": f"""
        SELECT i::INT AS s_suppkey, {PLACE.format("s")}
        FROM (SELECT i, i % 250 AS place FROM range(2000) t(i))""",
    "part": """
        SELECT i::INT AS p_partkey, 'MFGR#' || 1 + i % 5 AS p_mfgr,
            p_mfgr || 1 + i // 5 % 5 AS p_category, p_category || 1 + i // 25 % 40 AS p_brand1
        FROM range(200000) t(i)""",
    "lineorder": f"""
        SELECT draw(i, 1, 2557) AS lo_orderdate, draw(i, 2, 30000) AS lo_custkey,
            draw(i, 3, 2000) AS lo_suppkey, draw(i, 4, 200000) AS lo_partkey,
            1 + draw(i, 5, 50) AS lo_quantity, draw(i, 6, 11) AS lo_discount,
            lo_quantity * (900 + draw(i, 7, 1100)) AS lo_extendedprice,
            lo_extendedprice * (100 - lo_discount) AS lo_revenue,
            54000 + draw(i, 8, 66000) AS lo_supplycost
        FROM range({FACTS}) t(i)""",
}
JOINS = {
    "d": "JOIN dates ON lo_orderdate = d_datekey",
    "c": "JOIN customer ON lo_custkey = c_custkey",
    "s": "JOIN supplier ON lo_suppkey = s_suppkey",
    "p": "JOIN part ON lo_partkey = p_partkey",
}


def query(total: str, keys: str, joins: str, *terms: str, order: str = "") -> str:
    """`joins` has the most selective first, since Pinot keeps the order that is written."""
    source = " ".join(["lineorder", *(JOINS[letter] for letter in joins)])
    body = f"SUM({total}) AS total FROM {source} WHERE {' AND '.join(terms)}"
    return (
        f"SELECT {keys}, {body} GROUP BY {keys} ORDER BY {order}{keys}"
        if keys
        else f"SELECT {body}"
    )


def discounts(*terms: str) -> str:
    return query("lo_extendedprice * lo_discount", "", "d", *terms)


def brands(*terms: str) -> str:
    return query("lo_revenue", "d_year, p_brand1", "psd", *terms)


def trade(level: str, *terms: str) -> str:
    keys = f"c_{level}, s_{level}, d_year"
    return query("lo_revenue", keys, "scd", *terms, order="d_year, total DESC, ")


def profits(keys: str, joins: str, *terms: str) -> str:
    return query("lo_revenue - lo_supplycost", keys, joins, "c_region = 'region1'", *terms)


CITIES = "c_city IN ('city231', 'city235') AND s_city IN ('city231', 'city235')"
YEARS = "d_year BETWEEN 1992 AND 1997"
LATE = "d_year IN (1997, 1998)"
MAKERS = "s_region = 'region1' AND p_mfgr IN ('MFGR#1', 'MFGR#2')"
MIDDLING = "lo_quantity BETWEEN 26 AND 35"
QUERIES = {
    "1.1": discounts("d_year = 1993", "lo_discount BETWEEN 1 AND 3", "lo_quantity < 25"),
    "1.2": discounts("d_yearmonthnum = 199401", "lo_discount BETWEEN 4 AND 6", MIDDLING),
    "1.3": discounts(
        "d_weeknuminyear = 6 AND d_year = 1994", "lo_discount BETWEEN 5 AND 7", MIDDLING
    ),
    "2.1": brands("p_category = 'MFGR#12'", "s_region = 'region1'"),
    "2.2": brands("p_brand1 BETWEEN 'MFGR#2221' AND 'MFGR#2228'", "s_region = 'region2'"),
    "2.3": brands("p_brand1 = 'MFGR#2221'", "s_region = 'region3'"),
    "3.1": trade("nation", "c_region = 'region2' AND s_region = 'region2'", YEARS),
    "3.2": trade("city", "c_nation = 'nation9' AND s_nation = 'nation9'", YEARS),
    "3.3": trade("city", CITIES, YEARS),
    "3.4": trade("city", CITIES, "d_yearmonth = 'Dec1997'"),
    "4.1": profits("d_year, c_nation", "scpd", MAKERS),
    "4.2": profits("d_year, s_nation, p_category", "scdp", MAKERS, LATE),
    "4.3": profits(
        "d_year, s_city, p_brand1", "spcd", "s_nation = 'nation9'", "p_category = 'MFGR#14'", LATE
    ),
}


def generate() -> duckdb.DuckDBPyConnection:
    tables = duckdb.connect()
    tables.execute("CREATE MACRO draw(i, salt, bound) AS (hash(i * 16 + salt) % bound)::INT")
    for name, select in TABLES.items():
        tables.execute(f"CREATE TABLE {name} AS {select}")
    return tables


def columns_of(tables: duckdb.DuckDBPyConnection, name: str) -> dict[str, str]:
    """The columns, with Pinot's types."""
    described: list[Any] = tables.execute(f"DESCRIBE {name}").fetchall()
    return {column: {"INTEGER": "INT", "VARCHAR": "STRING"}[kind] for column, kind, *_ in described}
