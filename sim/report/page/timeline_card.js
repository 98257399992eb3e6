// The timeline with its legend, and what the pointer does in it.

const TIP_LINES_MAX = 8;

function legend() {
  const sample = (text, shape) =>
    html("span.sample", svg("svg.drawing", { width: 22, height: 14 }, shape), text);
  const message = { from: "sender", to: "receiver", text: "a message" };
  return html("div.line.legend", { "aria-label": "Legend" },
    sample("under a fault", svg("rect.band", { width: 22, height: 14 })),
    sample("down", svg("rect.down", { y: 2, width: 22, height: 10, rx: 2 })),
    sample("event", svg("path.tick", { d: "M7.5 4v6M11.5 4v6M17.5 4v6" })),
    sample("warning", svg("path.warning", { d: "M14 2l5 9h-10z" })),
    sample("message", arrow(message, 1, 7, 22, 7)),
    sample("not received", arrow({ ...message, is_lost: true }, 0, 7, 17, 7)),
    sample("idle time, folded", svg("g.fold", svg("rect", { x: 4, width: 16, height: 14 }),
      svg("path", { d: "M4 0v14M20 0v14" }))));
}

class TimelineCard {
  /** `choose` takes a query, and `showEvent` an event. */
  constructor(run, choose, showEvent) {
    Object.assign(this, { run, choose, showEvent });
    this.sweep = html("div.sweep", { hidden: "" });
    this.tip = html("div.tip", { hidden: "" });
    this.picture = html("div");
    this.canvas = html("div.canvas", this.picture, this.sweep, this.tip, {
      onpointerdown: (event) => { this.dragFrom = this.pointOf(event).x; },
      onpointermove: (event) => this.follow(event),
      onpointerup: (event) => this.release(event),
      onpointerleave: () => this.rest(),
    });
    const button = (text, range) => html("button", { onclick: () => this.show(range()) }, text);
    this.closeUp = button("This query", () => this.around(this.chosen, 0));
    this.node = html("section.card", { "aria-label": "Timeline" },
      html("div.line", html("h2", "Timeline"),
        html("span.faint", "Click a bar for its query. Drag to zoom."), html("span.spacer"),
        this.closeUp, button("The steps", () => this.steps()),
        button("Whole run", () => padded(0, run.end))),
      legend(), this.canvas);
  }

  steps() {
    return padded(0, Math.max(this.run.steps_end ?? this.run.end, this.run.findings[0]?.time ?? 0));
  }

  /** With that many of the queries before it. */
  around(query, before) {
    const first = this.run.queries[Math.max(0, query.number - 1 - before)];
    return padded(first.sent, endOfQuery(this.run, query));
  }

  /** Stays where it is, if the query is in sight. */
  focus(query) {
    this.chosen = query;
    this.closeUp.disabled = !query;
    const isCrowded = this.run.queries.length > 60;
    const [from, until] = this.range ?? (isCrowded ? [0, 0] : this.steps());
    const isInSight = !query || (query.sent <= until && endOfQuery(this.run, query) >= from);
    if (isInSight) this.show(until > 0 ? [from, until] : this.steps());
    else this.show(this.around(query, 20));
  }

  show(range = this.range) {
    this.range = range;
    const { chosen, choose } = this;
    const width = Math.max(480, this.canvas.clientWidth);
    this.drawing = new TimelineDrawing(this.run, { range, chosen, choose, width });
    fill(this.picture, this.drawing.node);
  }

  pointOf(event) {
    const { left, top } = this.picture.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  follow(event) {
    const { x, y } = this.pointOf(event);
    this.sweep.hidden = !(Math.abs(x - this.dragFrom) > 6);
    this.sweep.style.left = `${Math.min(x, this.dragFrom)}px`;
    this.sweep.style.width = `${Math.abs(x - this.dragFrom)}px`;
    const events = this.sweep.hidden ? this.drawing.eventsAt(x, y) : [];
    this.tip.hidden = !events.length;
    const shown = events.slice(0, TIP_LINES_MAX);
    fill(this.tip, shown.map(([time, , name, detail]) => html("div",
      html("span.faint", showTime(time)), " ", html("b", name), " ", abridged(detail, 240))),
    events.length > shown.length && html("div.faint", `and ${events.length - shown.length} more`));
    this.tip.style.left = `${Math.max(0, Math.min(x, this.canvas.clientWidth - this.tip.offsetWidth))}px`;
    this.tip.style.bottom = `${this.canvas.clientHeight - y + 12}px`;
  }

  release(event) {
    const { x, y } = this.pointOf(event);
    const [from, until] = [this.dragFrom, x].sort((a, b) => a - b).map((at) => this.drawing.axis.time(at));
    const [first] = this.drawing.eventsAt(x, y);
    if (!this.sweep.hidden && until - from >= 0.1) this.show([from, until]);
    else if (first) this.showEvent(first);
    this.rest();
  }

  rest() {
    this.dragFrom = undefined;
    this.sweep.hidden = this.tip.hidden = true;
  }
}

function padded(from, until) {
  const margin = Math.min(12, Math.max(0.5, (until - from) / 20));
  return [Math.max(0, from - margin), until + margin];
}
