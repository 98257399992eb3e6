// What both pages share. Text reaches the page only as text nodes and attribute values.

const data = JSON.parse(document.getElementById("data").textContent);

/** "tag.class.class", then optionally attributes and `on…` listeners, then children. */
function build(create, name, parts) {
  const [tag, ...classes] = name.split(".");
  const node = create(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part?.constructor !== Object) {
      if (part || part === 0) node.append(part);
      continue;
    }
    for (const [key, value] of Object.entries(part)) {
      if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
      else node.setAttribute(key, value);
    }
  }
  return node;
}

const html = (name, ...parts) => build((tag) => document.createElement(tag), name, parts);
const svg = (name, ...parts) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), name, parts);

function fill(node, ...parts) {
  node.replaceChildren(...html("div", parts).childNodes);
}

const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function abridged(text, length) {
  return text.length > length ? `${text.slice(0, Math.max(0, length - 1))}…` : text;
}

/** The first few names, and how many more there are. */
function listed(names, shown = 3) {
  const more = names.length > shown ? ` and ${names.length - shown} more` : "";
  return names.slice(0, shown).join(", ") + more;
}

function showDuration(ms) {
  if (ms < 999.5) return `${ms < 10 ? +ms.toFixed(1) : Math.round(ms)} ms`;
  if (ms < 120e3) return `${+(ms / 1e3).toFixed(ms < 10e3 ? 1 : 0)} s`;
  return ms < 7200e3 ? `${Math.round(ms / 60e3)} min` : `${Math.round(ms / 3600e3)} h`;
}

const showTime = (ms) => `${(ms / 1e3).toFixed(3)} s`;

const icon = (kind) =>
  svg(`svg.icon.${kind}`, { "aria-hidden": true }, svg("use", { href: `#${kind}` }));
const badge = (kind, word) => html(`span.kind.${kind}`, icon(kind), word);
const pill = (kind, word) => html(`span.kind.pill.${kind}`, icon(kind), word);
const section = (title, ...parts) => html("section", { "aria-label": title }, html("h3", title), parts);

function tableOf(headings, rows) {
  return html("table", html("thead", html("tr", headings.map((text) => html("th", text)))),
    html("tbody", rows));
}

function rowsSide(title, table, sign, style) {
  const side = (size, ...parts) => html("div.side", { role: "group", "aria-label": title },
    html("p", html("b", title), html("span.faint", ` · ${size}`)), parts);
  if (!table) return side("no result table");
  const rows = table.rows.map(({ cells, differs }) => html(differs ? `tr.${style}` : "tr",
    html("td.sign", differs ? sign : ""), cells.map((cell) => html("td", abridged(cell, 200)))));
  const cut = rows.length < table.row_count ? `, ${rows.length} shown` : "";
  return side(counted(table.row_count, "row") + cut, tableOf(["", ...table.columns], rows));
}

/** An answer's rows, beside those that it should have had. */
function rowsSection(answer, expectedTitle) {
  return (answer.table || answer.expected) && section("Rows", html("div.sides",
    answer.expected && rowsSide(expectedTitle, answer.expected, "−", "lacking"),
    rowsSide("Actual", answer.table, "+", "extra")));
}

function errorsSection(answer) {
  return answer.errors.length > 0 && section("Errors in the response", html("ul.errors",
    answer.errors.map(({ code, message }) => html("li", html("span.code", code), message))));
}
