// The picture of a run: steps, faults and queries, above a lane for each node.

const GUTTER = 160;
const ROW = 19;
const LETTER = 6;
const TICKS_HEIGHT = 34;

/**
 * Puts items, which have a `left` and a `right` and come in that order, in rows where they do not
 * overlap. When the rows are full, one that would show nothing new is dropped, and another is
 * marked `is_crowded`.
 */
function pack(items, rowsMax) {
  const ends = [];
  const placed = [];
  for (const item of items) {
    let row = ends.findIndex((end) => end <= item.left);
    if (row < 0 && ends.length < rowsMax) row = ends.length;
    const isCrowded = row < 0;
    if (isCrowded) row = ends.indexOf(Math.min(...ends));
    if (!isCrowded || item.right > ends[row] + 2 || item.is_kept) {
      ends[row] = Math.max(ends[row] ?? 0, item.right);
      placed.push({ ...item, row, is_crowded: isCrowded });
    }
  }
  return { placed, height: Math.max(1, ends.length) * ROW };
}

/** The text of an event that the scenario itself caused, unless a band or a bar shows it. */
function stepText([, , name, detail]) {
  if (name === "fault.begin") return /^(heal|start|expire|restart(?!.* for ))\b/.test(detail) && detail;
  return /^step\.(http|load|rebalance|znode)$/.test(name) && `${name.slice(5)} ${detail}`;
}

/** One drawing of the timeline, for one range of time and one chosen query. */
class TimelineDrawing {
  constructor(run, { range, chosen, width, choose }) {
    Object.assign(this, { run, range, chosen, choose, right: width - 8 });
    this.axis = new Axis(run.moments, range, GUTTER, this.right);
    this.y = TICKS_HEIGHT;
    this.laneTops = new Map();
    this.middles = new Map();
    this.ground = [];
    this.parts = [];

    this.drawSteps();
    this.drawFaults();
    Object.keys(KIND_WORDS).forEach((kind) => this.drawQueries(kind));
    for (const cluster of new Set(run.nodes.map(clusterOf))) this.drawCluster(cluster);
    this.node = svg("svg.drawing", { width, height: this.y + (run.findings.length ? 16 : 2) },
      this.ground, this.drawAxis(), this.parts, this.drawChosen(), this.drawFindings());
  }

  isShown(from, until = from) { return until >= this.range[0] && from <= this.range[1]; }

  box(name, from, until, y, height, ...parts) {
    const x = this.axis.x(from);
    return svg(name, { x, y, height, width: Math.max(3, this.axis.x(until) - x) }, parts);
  }

  /** Begins a band of rows with a name, and gives its top. */
  open(height, ...label) {
    const top = this.y + 3;
    this.ground.push(svg("line.rule", { x1: 0, x2: this.right, y1: this.y, y2: this.y }));
    this.parts.push(svg("g", { transform: `translate(0 ${top})` }, label));
    this.y += height + 5;
    return top;
  }

  /** Where a label that begins at `x` would pass the edge, it ends there instead. */
  labelled(x, text, mustFlip = false) {
    const shown = abridged(text, 44);
    const width = shown.length * LETTER + 14;
    const flips = mustFlip ? x - width > GUTTER : x + width > this.right;
    return { x, shown, flips, left: flips ? x - width : x, right: flips ? x : x + width };
  }

  label({ x, shown, flips, is_crowded: isCrowded }, y, style = "halo") {
    return !isCrowded && svg(`text.${style}.${flips ? "end" : ""}`, { x: x + (flips ? -7 : 7), y: y + 13 }, shown);
  }

  drawSteps() {
    const steps = this.run.steps.filter(([time]) => this.isShown(time))
      .map((event) => ({ ...this.labelled(this.axis.x(event[0]), stepText(event)), event }));
    if (!steps.length) return;
    const { placed, height } = pack(steps, 3);
    const top = this.open(height, svg("text.strong", { y: 13 }, "Steps"));
    this.parts.push(placed.map((step) => svg("g", svg("title", stepText(step.event)),
      svg("path.step", { d: `M${step.x} ${top + step.row * ROW + 5}l4 4-4 4-4-4z` }),
      this.label(step, top + step.row * ROW))));
  }

  drawFaults() {
    const faults = faultsDuring(this.run, ...this.range).map((fault) => {
      const until = lastOfFault(this.run, fault);
      const [left, right] = [this.axis.x(fault.from), this.axis.x(until)];
      // The label goes in the band, or else after it, or else before it.
      const [inside, after] = [this.labelled(left, fault.text), this.labelled(right, fault.text)];
      const item = [inside, after].find((place) => !place.flips && (place === after || place.right <= right))
        ?? this.labelled(left, fault.text, true);
      return { ...item, fault, until, left: Math.min(item.left, left), right: Math.max(item.right, right) };
    });
    if (!faults.length) return;
    const { placed, height } = pack(faults, 8);
    const top = this.open(height, svg("text.strong", { y: 13 }, "Faults"));
    this.parts.push(placed.map((item) => svg("g", svg("title", item.fault.text),
      this.box("rect.fault", item.fault.from, item.until, top + item.row * ROW + 1, ROW - 3),
      this.label(item, top + item.row * ROW, ""))));
  }

  drawQueries(kind) {
    const { run, axis } = this;
    const all = run.queries.filter((query) =>
      query.kind === kind && this.isShown(query.sent, endOfQuery(run, query)));
    if (!all.length) return;
    const hasNumbers = all.length <= 40;
    const { placed, height } = pack(all.map((query) => ({
      query,
      is_kept: query === this.chosen,
      left: axis.x(query.sent) - (hasNumbers ? 8 + LETTER * `${query.number}`.length : 1),
      right: Math.max(axis.x(query.sent) + 4, axis.x(endOfQuery(run, query))),
    })), 3);
    const top = this.open(height, svg(`g.${kind}`,
      svg("use.solid", { href: `#${kind}`, y: 2, width: 14, height: 14 }),
      svg("text.strong.solid", { x: 19, y: 13 }, KIND_WORDS[kind]),
      svg("text.end.soft", { x: GUTTER - 10, y: 13 }, `×${all.length}`)));
    for (const { query, row, is_crowded: isCrowded } of placed) {
      const y = top + row * ROW;
      if (query === this.chosen) this.middles.set("client", y + ROW / 2);
      this.parts.push(svg(`g.query.${kind}.${query === this.chosen ? "chosen" : ""}`,
        { "data-query": query.number, onclick: () => this.choose(query) },
        svg("title", `Query ${query.number}, ${KIND_WORDS[kind]}: ${abridged(query.sql, 300)}`),
        this.box("rect.solid", query.sent, endOfQuery(run, query), y + 3, ROW - 7, { rx: 2 }),
        hasNumbers && !isCrowded &&
          svg("text.end.halo", { x: axis.x(query.sent) - 4, y: y + 13 }, query.number)));
    }
  }

  drawCluster(cluster) {
    const nodes = this.run.nodes.filter((node) => clusterOf(node) === cluster);
    const top = this.open(nodes.length * ROW,
      svg("text.strong", { y: 13 }, svg("title", cluster), abridged(cluster, 11)));
    nodes.forEach((node, index) => this.drawLane(node, top + index * ROW));
  }

  drawLane(node, y) {
    const { run, axis } = this;
    const middle = y + ROW / 2;
    this.middles.set(node, middle);
    this.laneTops.set(node, y);
    const events = run.eventsByNode.get(node) ?? [];
    const [ticks, warnings, outages] = [new Set(), new Set(), []];
    for (const [time, , name] of events) {
      const isOver = outages.at(-1)?.until !== undefined || !outages.length;
      if (["node.crash", "node.stop"].includes(name) && isOver) outages.push({ from: time });
      if (name === "node.start" && !isOver) outages.at(-1).until = time;
      if (this.isShown(time)) (isWarning(name) ? warnings : ticks).add(Math.round(axis.x(time)));
    }
    const bands = faultsDuring(run, ...this.range).filter((fault) => fault.nodes.includes(node));
    this.parts.push(svg("g.lane", { "data-node": node },
      svg("text.end", { x: GUTTER - 10, y: y + 13 }, node.slice(node.indexOf("/") + 1)),
      svg("line.rule", { x1: GUTTER, x2: this.right, y1: middle, y2: middle }),
      bands.map((fault) => this.isShown(fault.from, endOfFault(run, fault, node)) &&
        this.box("rect.band", fault.from, endOfFault(run, fault, node), y, ROW)),
      outages.map(({ from, until = run.end }) => this.isShown(from, until) && [
        this.box("rect.down", from, until, y + 4, ROW - 8, { rx: 2 }),
        axis.x(until) - axis.x(from) > 40 && svg("text.end.on-down", { x: axis.x(until) - 6, y: y + 13 }, "down"),
      ]),
      svg("path.tick", { d: [...ticks].map((x) => `M${x + 0.5} ${middle - 3}v6`).join("") }),
      svg("path.warning", { d: [...warnings].map((x) => `M${x} ${middle - 5}l5 9h-10z`).join("") })));
  }

  drawAxis() {
    const folds = this.axis.pieces(true).filter(({ left, right }) => right - left >= 2);
    return [
      folds.map(({ from, until, left, right }) => svg("g.fold",
        svg("title", `${showDuration(until - from)} in which no query, fault or step began or ended`),
        svg("rect", { x: left, y: 17, width: right - left, height: this.y - 17 }),
        svg("path", { d: `M${left} 17V${this.y}M${right} 17V${this.y}` }),
        right - left >= 32 &&
          svg("text.middle.soft", { x: (left + right) / 2, y: 29 }, showDuration(until - from)))),
      this.axis.ticks().map((time) => {
        const x = this.axis.x(time);
        return [
          svg("text.middle.soft", { x: Math.min(x, this.right - 18), y: 11 }, `${time / 1e3} s`),
          svg("path.tick", { d: `M${x} 16v${TICKS_HEIGHT - 16}` }),
        ];
      }),
    ];
  }

  drawChosen() {
    const { axis, middles } = this;
    return this.chosen && svg("g.arrows", messagesOf(this.run, this.chosen)
      .filter(({ from, to, sent, arrived }) =>
        middles.has(from) && middles.has(to) && this.isShown(sent, arrived))
      .slice(0, MESSAGES_DRAWN_MAX)
      .map((message) => arrow(message, axis.x(message.sent), middles.get(message.from),
        axis.x(message.arrived), middles.get(message.to))));
  }

  drawFindings() {
    return this.run.findings.slice(0, 1).filter(({ time }) => this.isShown(time)).map(({ time }) => {
      const x = this.axis.x(time);
      return svg("g.failed.finding", svg("path", { d: `M${x} 17V${this.y}` }),
        svg("rect.solid", { x: x - 46, y: this.y, width: 47, height: 15, rx: 2 }),
        svg("text.end.on-down", { x: x - 6, y: this.y + 11 }, "failure"));
    });
  }

  /** The events of the lane at that point, within a few pixels, warnings first. */
  eventsAt(x, y) {
    const [node] = [...this.laneTops].find(([, top]) => y >= top && y < top + ROW) ?? [];
    const events = x >= GUTTER - 5 && this.run.eventsByNode.get(node) || [];
    const indexAt = (place) => lowerBound(events, this.axis.time(place), ([time]) => time);
    return events.slice(indexAt(x - 5), indexAt(x + 5))
      .sort((a, b) => isWarning(b[2]) - isWarning(a[2]));
  }
}
