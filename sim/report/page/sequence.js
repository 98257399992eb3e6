// A query's messages as arrows between its nodes, with time running down.

const MESSAGES_DRAWN_MAX = 80;

/** From one point to another. A lost message ends in a cross. */
function arrow(message, x1, y1, x, y) {
  const angle = (Math.atan2(y - y1, x - x1) * 180) / Math.PI;
  return svg(`g.arrow.${message.is_lost ? "lost" : message.is_bad ? "bad" : ""}`,
    svg("title", `${message.from} → ${message.to}: ${message.text}${message.is_lost ? " (not received)" : ""}`),
    svg("line", { x1, y1, x2: x, y2: y }),
    message.is_lost
      ? svg("path.cross", { d: `M${x - 4} ${y - 4}l8 8m0-8l-8 8` })
      : svg("path.head", { d: "M0 0l-8-3.5v7z", transform: `translate(${x} ${y}) rotate(${angle})` }));
}

function sequenceDiagram(run, query, width) {
  const all = messagesOf(run, query);
  const messages = all.slice(0, MESSAGES_DRAWN_MAX);
  const nodes = [...new Set(messages.flatMap(({ from, to }) => [from, to ?? from]))];
  const [gutter, rowHeight] = [88, 28];
  const step = Math.max(24, Math.min(190, (width - gutter - 56) / (nodes.length - 1)));
  const slants = step < 58;
  const top = slants ? 108 : 44;
  const xOf = (node) => gutter + step * nodes.indexOf(node);
  const right = Math.max(width, xOf(nodes.at(-1)) + 56);
  const height = top + rowHeight * messages.length + 4;

  const lifelines = nodes.map((node) => {
    const [cluster, name] = node.includes("/") ? node.split("/") : ["", node];
    const x = xOf(node);
    return [
      slants ? svg("text", { transform: `translate(${x + 2} ${top - 15}) rotate(-55)` },
        abridged(cluster, 7), cluster && "/", svg("tspan.strong", name)) : [
        svg("text.middle.soft", { x, y: 12 }, abridged(cluster, step / 6.5)),
        svg("text.middle.strong", { x, y: 26 }, name),
      ],
      svg("line.rule", { x1: x, x2: x, y1: top - 12, y2: height }),
    ];
  });
  const rows = messages.map((message, index) => {
    const y = top + rowHeight * index + 14;
    const delay = message.sent - query.sent;
    const from = xOf(message.from);
    const to = message.to ? xOf(message.to) : from;
    const x = Math.min(from, to) + 10;
    const text = abridged(message.text + (message.is_lost ? " (not received)" : ""), (right - x) / 6);
    return [
      svg("text.end.soft", { x: gutter - 26, y: y + 4 }, `+${(delay < 999.5 ? showDuration : showTime)(delay)}`),
      message.to
        ? [arrow(message, from, y, to - (message.is_lost ? 9 * Math.sign(to - from) : 0), y), svg("text.halo", { x, y: y - 7 }, text)]
        : [svg("circle.noticed", { cx: from, cy: y, r: 4 }), svg("text.halo.alarm", { x, y: y + 4 }, text)],
    ];
  });
  return [
    html("div.scrolls", svg("svg.drawing", { width: right, height }, lifelines, rows)),
    all.length > messages.length && html("p.faint", `and ${all.length - messages.length} more`),
  ];
}
