// The queries and the events as lists, a page at a time.

const PAGE_SIZE = 50;

const isWarning = (name) => name === "log.warning" || name === "log.error";

class PagedList {
  /** `textOf` gives what the filter looks through, and `cellsOf` an item's row. */
  constructor(name, items, headings, textOf, cellsOf, choose) {
    Object.assign(this, { name, items, headings, cellsOf, choose, found: items, first: 0 });
    this.filter = html("input", {
      type: "search", placeholder: "Filter", "aria-label": `Filter ${name}`,
      oninput: () => {
        const words = this.filter.value.toLowerCase().split(/\s+/);
        this.found = items.filter((item) => {
          const text = textOf(item).toLowerCase();
          return words.every((word) => text.includes(word));
        });
        this.turnTo(0);
      },
    });
    this.pager = html("span.line");
    this.rows = html("div.scrolls");
    this.node = html("section.card.list", { "aria-label": name },
      html("div.line", html("h2", name), this.filter, html("span.spacer"), this.pager), this.rows);
    this.turnTo(0);
  }

  /** Brings the item into sight, and marks it. */
  focus(item) {
    if (!this.found.includes(item)) [this.found, this.filter.value] = [this.items, ""];
    this.chosen = item;
    const index = this.found.indexOf(item);
    const isInSight = index >= this.first && index < this.first + PAGE_SIZE;
    this.turnTo(isInSight ? this.first : index - PAGE_SIZE / 2);
    const row = this.rows.querySelector(".chosen");
    if (row) this.rows.scrollTop = row.offsetTop - this.rows.clientHeight / 2;
  }

  turnTo(wanted) {
    const last = Math.max(0, this.found.length - PAGE_SIZE);
    const first = (this.first = Math.min(last, Math.max(0, wanted)));
    const page = this.found.slice(first, first + PAGE_SIZE);
    const turn = (text, step, end) => html("button",
      first === end ? { disabled: "" } : { onclick: () => this.turnTo(first + step) }, text);
    const total = this.found.length;
    fill(this.pager, this.found.length <= PAGE_SIZE ? html("span.faint", total) : [
      html("span.faint", `${first + 1} to ${first + page.length} of ${total}`),
      turn("Earlier", -PAGE_SIZE, 0), turn("Later", PAGE_SIZE, last),
    ]);
    fill(this.rows, tableOf(this.headings, page.map((item) => html(
      `tr.${item === this.chosen ? "chosen" : ""}`, this.cellsOf(item), this.choose && {
        tabindex: 0,
        onclick: () => this.choose(item),
        onkeydown: ({ key }) => {
          if (key !== "Enter") return;
          this.choose(item);
          this.rows.querySelector(".chosen").focus();
        },
      }))));
    this.rows.scrollTop = 0;
  }
}

function queryList(run, choose) {
  return new PagedList("Queries", run.queries, ["", "Sent", "Answer", "Took", "SQL"],
    (query) => [KIND_WORDS[query.kind], ...codesOf(query), query.at, query.sql].join(" "),
    (query) => [
      html("td.number", query.number),
      html("td.number.faint", showTime(query.sent)),
      html("td.whole", badge(query.kind, KIND_WORDS[query.kind]),
        codesOf(query).map((code) => [" ", html("span.code", code)])),
      html("td.number", query.ended && showDuration(query.ended - query.sent)),
      html("td.clipped", html("code", abridged(query.sql, 300))),
    ], choose);
}

function eventList(run) {
  return new PagedList("Events", run.events, ["Time", "Node", "Event", "Detail"],
    (event) => event.slice(1).join(" "),
    ([time, node, name, detail]) => [
      html("td.number.faint", showTime(time)),
      html("td.whole", node),
      html("td.whole", isWarning(name) ? badge("flagged", name) : name),
      html("td.wraps", abridged(detail, 2000)),
    ]);
}
