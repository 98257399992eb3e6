// The what-if table, from the data of sim/whatif/page.h.

const WHATIF_WORDS = { complete: "complete", flagged: "flagged", failed: "failed", silent: "silently short" };
const MEANINGS = {
  complete: "The rows are those of a healthy federation, and no error is given.",
  flagged: "The answer has rows, and says that they may not be all.",
  failed: "The answer has no rows.",
  silent: "Rows are missing, and nothing in the answer says so.",
};
const BROKERS = ["cuvee's broker", "Pinot's broker"];
const MOMENTS = ["at once", `after ${data.late}`];
const COLUMNS = BROKERS.flatMap((broker) => MOMENTS.map((moment) => `${broker}, ${moment}`));

const panel = html("aside.card", { "aria-label": "Details" });
let pressed;

function answerDetails(number, answer) {
  return html("div.answer",
    html("div.line", html("b", `Query ${number}`), pill(answer.kind, WHATIF_WORDS[answer.kind]),
      html("span.faint", `took ${showDuration(answer.took)}`)),
    html("pre", data.queries[number - 1].sql),
    answer.failure && section("No answer", answer.failure),
    rowsSection(answer, "Healthy"), errorsSection(answer));
}

/** A file that shows the row's first query at that moment. */
function scenarioOf(row, column) {
  const { sql, at, database, options } = data.queries[row.queries[0] - 1];
  const quoted = JSON.stringify;
  return [
    `include: ${quoted(data.file)}`,
    `broker: ${column < 2 ? "cuvee" : "pinot"}`,
    "faults: []",
    "steps:",
    data.has_setup && "  # First the file's steps before its first query or fault.",
    `  - fault: ${row.fault}`,
    column % 2 && `  - wait: ${data.late}`,
    `  - query: ${quoted(sql)}`,
    `    at: ${at}`,
    database && `    database: ${quoted(database)}`,
    Object.keys(options).length && `    options: ${quoted(options)}`,
  ].filter(Boolean).join("\n");
}

function showCell(button, row, column) {
  pressed?.setAttribute("aria-pressed", false);
  (pressed = button).setAttribute("aria-pressed", true);
  fill(panel, html("h2", html("code", row.fault)), html("p", row.meaning),
    html("p.faint", `${COLUMNS[column]}. ${MEANINGS[row.cells[column].kind]}`),
    row.queries.map((number, index) => answerDetails(number, row.answers[index][column])),
    section("To look closer", html("p.faint", "Save this where you ran whatif, and give it to cuvee run --report."),
      html("pre", scenarioOf(row, column))));
  panel.scrollTop = 0;
}

function cellOf(row, { kind, codes, took }, column) {
  const button = html(`button.cell.${kind}`, { onclick: () => showCell(button, row, column) },
    badge(kind, WHATIF_WORDS[kind]), codes && html("code", codes), html("span.faint", showDuration(took)));
  return html(`td.${column % 2 ? "" : "begins"}`, button);
}

function partCard(part) {
  const rows = part.rows.map((row, index) => {
    const goesOn = row.fault === part.rows[index - 1]?.fault;
    return html(goesOn ? "tr.goes-on" : "tr",
      html("td", { title: row.meaning }, !goesOn && html("code", row.fault)),
      html("td", row.query_text), row.cells.map((cell, column) => cellOf(row, cell, column)));
  });
  return html("section.card.part", { id: `part-${part.kind}`, "aria-label": part.title },
    html("h2", part.title), html("p.faint", part.meaning),
    html("table", html("colgroup", html("col.loss"), html("col.asked")),
      html("thead",
        html("tr", html("th", { rowspan: 2 }, "Failure"), html("th", { rowspan: 2 }, "Query"),
          BROKERS.map((name) => html("th.broker.begins", { colspan: 2 }, name))),
        html("tr", BROKERS.map(() => [html("th.begins", MOMENTS[0]), html("th", MOMENTS[1])]))),
      html("tbody", rows)));
}

document.title = `What if: ${data.file}`;
fill(document.getElementById("page"),
  html("header.line", html("span.brand", "cuvee"), html("h1", `What if: ${data.file}`),
    html("span.faint", data.summary)),
  html("main.columns", html("div.stack",
    html("nav.tiles", data.parts.map((part) => html("a.card.tile", { href: `#part-${part.kind}` },
      icon(part.kind), html("b", part.loss_count), part.title))),
    data.warnings.map((text) => html("div.card.notice.flagged.line", { role: "alert" }, icon("flagged"), text)),
    html("section.card", { "aria-label": "Queries" }, html("h2", "Queries"),
      html("ol.questions", data.queries.map(({ sql, how_asked }) =>
        html("li", html("code", abridged(sql, 400)), html("span.faint", ` ${how_asked}`))))),
    data.parts.filter((part) => part.rows.length).map(partCard)), panel));
["silent", "flagged", "failed", "complete"]
  .map((kind) => document.querySelector(`.cell.${kind}`)).find(Boolean).click();
