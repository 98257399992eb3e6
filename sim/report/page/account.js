// What became of a query's requests and segments, from the recording of sim/scenario/recorder.h.

const KIND_WORDS = {
  complete: "complete",
  flagged: "flagged",
  silent: "silently wrong",
  failed: "failed",
  cancelled: "cancelled",
  unanswered: "unanswered",
};

const clusterOf = (node) => node.split("/")[0];
const codesOf = (query) => [...new Set(query.errors.map(({ code }) => code))];
const endOfQuery = (run, query) => query.ended ?? run.end;
const endOfFault = (run, fault, node) => fault.until[node] ?? run.end;
const lastOfFault = (run, fault) =>
  Math.max(...fault.nodes.map((node) => endOfFault(run, fault, node)));
const hasReply = (request) => ["answered", "declined", "undecodable"].includes(request.end);

/** Follows the server's name. */
function fateOfRequest(request) {
  return {
    answered: request.counted ? "answered" : "answered, but too late to count",
    unreachable: `could not be reached (${request.reason})`,
    cut: "closed the connection without a reply",
    silent: "was silent until the deadline",
    undecodable: `sent a reply that cannot be read (${request.reason})`,
    declined: `answered with error ${request.reason}`,
    withdrawn: "had not replied when the broker stopped waiting",
  }[request.end] ?? "had not replied when the broker or the run ended";
}

function faultsDuring(run, from, until) {
  return run.faults.filter((fault) => fault.from <= until && lastOfFault(run, fault) >= from);
}

/** Why no server was asked for a segment, and whether the answer is short for that. */
function fateOfUnasked(query, cluster, table, segment) {
  const has = (codes, text) => query.errors.find(
    ({ code, message }) => codes.includes(code) && message.includes(text));
  if (has([510], `'${cluster}'`)) return [true, `the broker had lost cluster ${cluster} (510)`];
  const offline = has([305, 235], segment) ?? (!query.pruned && has([305], ""));
  if (offline) return [true, `the broker knew of no replica online (${offline.code})`];
  const barred = has([190, 191, 410], table.replace(/_(OFFLINE|REALTIME)$/, ""));
  if (barred) return [true, `the broker could not use the table (${barred.code})`];
  if (query.kind === "silent") return [true, "no server was asked, and no error says so"];
  if (query.pruned || query.kind === "complete") {
    return [false, `the broker ${query.pruned ? "pruned" : "did not need"} it, or had not yet heard of it`];
  }
  return [query.kind === "flagged", "no server was asked"];
}

/**
 * The segments that a query needed or asked for, in groups that fared alike. A group has the
 * `requests` for it, and a `state`: "left out", "retried", "read" or "not asked".
 */
function segmentGroups(query) {
  const segments = new Map();
  const find = ({ cluster, table }, name) => {
    const key = JSON.stringify([cluster, table, name]);
    if (!segments.has(key)) segments.set(key, { cluster, table, name, asked: [] });
    return segments.get(key);
  };
  for (const wanted of query.wanted) wanted.segments.forEach((name) => find(wanted, name));
  query.requests.forEach((request, index) => {
    request.segments.forEach((name) => find(request, name).asked.push(index));
  });

  const groups = new Map();
  for (const { cluster, table, name, asked } of segments.values()) {
    const requests = asked.map((index) => query.requests[index]);
    const [isShort, reason] = asked.length ? [] : fateOfUnasked(query, cluster, table, name);
    let state = isShort || asked.length ? "left out" : "not asked";
    // A join, or clusterAllReplicas(), needs a segment once for each first request.
    const needed = requests.filter((request) => !request.second).length;
    if (needed > 0 && requests.filter((request) => request.counted).length >= needed) {
      state = requests.some((request) => request.second) ? "retried" : "read";
    }
    const key = JSON.stringify([cluster, table, asked, reason]);
    if (!groups.has(key)) groups.set(key, { cluster, table, requests, state, reason, names: [] });
    groups.get(key).names.push(name);
  }
  const order = ["left out", "retried", "read", "not asked"];
  return [...groups.values()].sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
}

/** The faults in force that stand between a query's broker and that group of segments. */
function faultsOnGroup(run, query, group) {
  const servers = group.requests.filter((request) => !request.counted).map(({ node }) => node);
  const isThere = (node) =>
    group.requests.length ? servers.includes(node) : clusterOf(node) === group.cluster;
  return faultsDuring(run, query.sent, endOfQuery(run, query)).filter(({ target, peers }) =>
    target.some(isThere) || (target.includes(query.broker) && peers.some(isThere)));
}

/** The arrows of one request. One that `is_lost` was not received while the broker waited. */
function messagesOfRequest(run, broker, request) {
  const { node, sent, at_server: there } = request;
  const ended = request.ended ?? run.end;
  const asked = `${request.second ? "ask again for" : "ask for"} ${listed(request.segments, 2)}`;
  const arrives = hasReply(request) || there.request <= ended;
  const messages = [{
    from: broker, to: node, sent, arrived: arrives ? there.request ?? sent : ended,
    text: asked, is_lost: !arrives,
  }];
  const reply = { from: node, to: broker, sent: there.reply ?? ended, arrived: ended };
  if (request.end === "answered") {
    const text = `reply over ${counted(request.documents, "document")}`;
    messages.push({ ...reply, text: request.counted ? text : `${text}, not used` });
  } else if (hasReply(request)) {
    const text = request.end === "declined" ? `error ${request.reason}` : "unreadable reply";
    messages.push({ ...reply, text, is_bad: true });
  } else {
    if (there.reply <= ended) messages.push({ ...reply, text: "reply", is_lost: true });
    if (request.end) {
      const what = { withdrawn: "stops waiting for", cut: "is cut off by", silent: "times out on", unreachable: "cannot reach" };
      messages.push({ from: broker, sent: ended, text: `${what[request.end]} ${node}` });
    }
  }
  if (there.cancel) {
    messages.push({ from: broker, to: node, sent: there.cancel, arrived: there.cancel, text: "cancel" });
  }
  return messages;
}

/** In order of time. One with no `to` is something that its node noticed. */
function messagesOf(run, query) {
  const broker = query.broker ?? query.at;
  const ended = endOfQuery(run, query);
  const hasAnswer = query.ended && !query.failure?.startsWith("no reply");
  const messages = [
    { from: "client", to: broker, sent: query.sent, arrived: query.began ?? ended, text: "query",
      is_lost: !query.began && !hasAnswer },
    ...query.requests.flatMap((request) => messagesOfRequest(run, broker, request)),
  ];
  if (query.cancelled) messages.push({ from: broker, sent: query.cancelled, text: "told to cancel" });
  if (hasAnswer) {
    messages.push({
      from: broker, to: "client", sent: query.finished ?? ended, arrived: ended,
      text: [query.failure ?? KIND_WORDS[query.kind], ...codesOf(query)].join(" "),
      is_bad: query.kind !== "complete",
    });
  }
  return messages.sort((a, b) => a.sent - b.sent);
}
