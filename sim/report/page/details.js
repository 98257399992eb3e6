// The side panel: one query, or a failure that is no query's.

const GROUPS_SHOWN_MAX = 200;
const CAUSES_SHOWN_MAX = 8;
const STATE_KINDS = { "left out": "failed", retried: "flagged", read: "complete", "not asked": "cancelled" };

const faultChip = (fault) =>
  html("span.fault-chip", html("code", fault.text), ` since ${showTime(fault.from)}`);

function storyOfGroup(group) {
  return group.reason ?? group.requests.map((request) =>
    `${request.node} ${fateOfRequest(request)}`).join("; ");
}

/** Why the answer is what it is, the worst first. */
function causesOf(run, query, groups) {
  const troubled = groups.filter(({ state }) => state === "left out" || state === "retried");
  const named = new Set();
  const causes = troubled.slice(0, CAUSES_SHOWN_MAX).map((group) => {
    const faults = faultsOnGroup(run, query, group);
    faults.forEach((fault) => named.add(fault));
    const size = counted(group.names.length, "segment");
    return html("li", icon(STATE_KINDS[group.state]), html("div",
      html("b", `${size} of ${group.cluster}/${group.table} ${group.state}: `),
      `${storyOfGroup(group)}.`, html("div.line", faults.map(faultChip))));
  });
  const add = (kind, ...parts) => causes.push(html("li", icon(kind), html("div", parts)));
  if (troubled.length > causes.length) {
    add("flagged", `${troubled.length - causes.length} more are under Segments.`);
  }
  if (query.cancelled) add("cancelled", `It was cancelled at ${showTime(query.cancelled)}.`);
  if (query.failure) add("failed", `The client got no answer: ${query.failure}.`);
  if (!causes.length) {
    const read = query.requests.filter((request) => request.counted);
    const segments = read.reduce((sum, request) => sum + request.segments.length, 0);
    const servers = new Set(read.map((request) => request.server + request.cluster)).size;
    add(query.kind === "silent" ? "complete" : query.kind, query.requests.length
      ? `${counted(segments, "segment")} read on ${counted(servers, "server")}, with no retry.`
      : "No server was asked.");
  }
  causes.unshift(...query.violations.map(({ invariant, summary }) =>
    html("li", icon("silent"), html("div", html("b", `It breaks ${invariant}: `), `${summary}.`))));
  const others = faultsDuring(run, query.sent, endOfQuery(run, query))
    .filter((fault) => !named.has(fault));
  return section("What happened", html("ul.causes", causes), others.length > 0 &&
    html("div.line", html("span.faint", named.size ? "Also in force:" : "In force:"), others.map(faultChip)));
}

function segmentsSection(groups) {
  const rows = groups.slice(0, GROUPS_SHOWN_MAX).map((group) => html("tr",
    html("td", html("code", { title: listed(group.names, 200) }, listed(group.names, 6)),
      html("div.faint", `${group.cluster}/${group.table}`)),
    html("td", badge(STATE_KINDS[group.state], group.state)),
    html("td", group.reason ?? group.requests.map((request) => html("div",
      request.counted ? html("b", request.node) : `${request.node} ${fateOfRequest(request)}`)))));
  return rows.length > 0 && section("Segments", tableOf(["Segment", "Was", "Server"], rows),
    groups.length > rows.length && html("p.faint", `and ${groups.length - rows.length} more groups`));
}

function problemBlock({ summary, details }) {
  const styleOf = (line) => ({ "- ": "lacking", "+ ": "extra" })[line.slice(0, 2)] ?? "";
  return html("div.problem", html("p", summary), details.length > 0 &&
    html("pre", details.map((line) => html(`div.${styleOf(line)}`, line))));
}

function storySection({ story }) {
  return story.length > 0 && section("What led to it", html("table", html("tbody",
    story.map(({ time, node, text, count }) => html("tr", html("td.number.faint", showTime(time)),
      html("td.whole", node), html("td", text, count > 1 && ` (${count} times)`))))));
}

function findingDetails(run, finding) {
  const faults = faultsDuring(run, finding.time, finding.time);
  return [
    html("div.line", html("h2", "The failure"), html("span.faint", `at ${showTime(finding.time)}`)),
    section("What is wrong", finding.problems.map(problemBlock)),
    faults.length > 0 && section("Faults in force", html("div.line", faults.map(faultChip))),
    storySection(finding),
  ];
}

/** `choose` takes another query. */
function queryDetails(run, query, width, choose) {
  const groups = segmentGroups(query);
  const neighbour = (text, offset) => {
    const other = run.queries[query.number - 1 + offset];
    return html("button", other ? { onclick: () => choose(other) } : { disabled: "" }, text);
  };
  const facts = [
    query.line ? `line ${query.line}` : run.steps_end !== null && query.sent >= run.steps_end && "a check of recovery",
    `sent to ${query.at} at ${showTime(query.sent)}`,
    query.ended && `took ${showDuration(query.ended - query.sent)}`,
    query.database && `database ${query.database}`,
    ...Object.entries(query.options).map((option) => option.join("=")),
  ];
  const finding = run.findings.find(({ tag }) => tag === query.tag);
  return [
    html("div.line", html("h2", `Query ${query.number}`), pill(query.kind, KIND_WORDS[query.kind]),
      html("span.spacer"), neighbour("Previous", -1), neighbour("Next", 1)),
    html("pre.sql", query.sql),
    html("p.faint.facts", facts.filter(Boolean).join(" · ")),
    causesOf(run, query, groups),
    rowsSection(query, "Expected"),
    errorsSection(query),
    section("Messages", sequenceDiagram(run, query, width)),
    segmentsSection(groups),
    query.problems.length > 0 && section("Against its step", query.problems.map(problemBlock)),
    query.violations.map((violation) =>
      section(`Against the invariant ${violation.invariant}`, problemBlock(violation))),
    finding && storySection(finding),
  ];
}
