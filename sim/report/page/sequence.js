// A query's messages as arrows between its nodes, with time running down.

const MESSAGES_DRAWN_MAX = 80;

/** From one point towards another. A lost message ends in a cross on the way. */
function arrow(message, x1, y1, x2, y2) {
  const length = Math.hypot(x2 - x1, y2 - y1) || 1;
  const reach = message.is_lost ? Math.max(0.6, (length - 24) / length) : 1;
  const [x, y] = [x1 + (x2 - x1) * reach, y1 + (y2 - y1) * reach];
  const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  return svg(`g.arrow.${message.is_lost ? "lost" : message.is_bad ? "bad" : ""}`,
    svg("title", `${message.from} → ${message.to}: ${message.text}${message.is_lost ? " (lost)" : ""}`),
    svg("line", { x1, y1, x2: x, y2: y }),
    message.is_lost
      ? svg("path.cross", { d: `M${x - 4} ${y - 4}l8 8m0-8l-8 8` })
      : svg("path.head", { d: "M0 0l-8-3.5v7z", transform: `translate(${x} ${y}) rotate(${angle})` }));
}

function sequenceDiagram(run, query, width) {
  const all = messagesOf(run, query);
  const messages = all.slice(0, MESSAGES_DRAWN_MAX);
  const nodes = [...new Set(messages.flatMap(({ from, to }) => [from, to ?? from]))];
  const [gutter, top, rowHeight] = [88, 44, 27];
  const step = Math.max(62, Math.min(190, (width - gutter - 34) / (nodes.length - 1)));
  const xOf = (node) => gutter + step * nodes.indexOf(node);
  const right = Math.max(width, xOf(nodes.at(-1)) + 34);
  const height = top + rowHeight * messages.length + 4;

  const lifelines = nodes.map((node) => {
    const [cluster, name] = node.includes("/") ? node.split("/") : ["", node];
    return [
      svg("text.middle.soft", { x: xOf(node), y: 12 }, abridged(cluster, step / 6.5)),
      svg("text.middle.strong", { x: xOf(node), y: 26 }, name),
      svg("line.rule", { x1: xOf(node), x2: xOf(node), y1: 32, y2: height }),
    ];
  });
  const rows = messages.map((message, index) => {
    const y = top + rowHeight * index + 14;
    const from = xOf(message.from);
    const to = message.to ? xOf(message.to) : from;
    const x = Math.min(from, to) + 10;
    const text = abridged(message.text + (message.is_lost ? " (lost)" : ""), (right - x) / 6);
    return [
      svg("text.end.soft", { x: gutter - 26, y: y + 4 }, `+${showDuration(message.sent - query.sent)}`),
      message.to
        ? [arrow(message, from, y, to, y), svg("text.halo", { x, y: y - 6 }, text)]
        : [svg("circle.noticed", { cx: from, cy: y, r: 4 }), svg("text.halo.alarm", { x, y: y + 4 }, text)],
    ];
  });
  return [
    html("div.scrolls", svg("svg.drawing", { width: right, height }, lifelines, rows)),
    all.length > messages.length && html("p.faint", `and ${all.length - messages.length} more`),
  ];
}
