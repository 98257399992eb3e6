// The run report. `data.runs` has one run for each file, and the first that failed is shown.

/** Adds what the drawings look up. */
function indexRun(run) {
  run.eventsByNode = new Map(run.nodes.map((node) => [node, []]));
  run.events.forEach((event) => run.eventsByNode.get(event[1])?.push(event));
  run.steps = run.events.filter(stepText);
  // Time is idle unless a query, a fault or a step begins or ends.
  const spans = run.queries.flatMap((query) => [query, ...query.requests]);
  run.moments = Float64Array.from([
    ...run.events.filter(([, node]) => node === "client").map(([time]) => time),
    ...spans.flatMap(({ sent, ended }) => [sent, ended ?? run.end]),
    ...run.findings.map(({ time }) => time),
    run.steps_end ?? run.end,
  ]).sort();
}

function runHeader(run) {
  const picker = html("select", { "aria-label": "File", onchange: () => showRun(data.runs[picker.value]) },
    data.runs.map((other, index) => html("option", { value: index }, other === run && { selected: "" },
      `${other.passed ? "passed" : "FAILED"}: ${other.file}`)));
  const facts = run.nodes && [
    `seed ${run.seed}`,
    run.runs > 1 && `${run.failed_runs} of ${run.runs} seeds failed`,
    counted(new Set(run.nodes.map(clusterOf)).size, "cluster"),
    `${showDuration(run.steps_end ?? run.end)} ${run.is_live ? "on real sockets" : "simulated"}`,
    run.fails_as_pinot && "brokers fail as Pinot's do",
  ];
  return html("header.line", html("span.brand", "cuvee"), html("h1", run.file),
    run.passed ? pill("complete", "passed") : pill("failed", "failed"),
    html("span.faint", facts?.filter(Boolean).join(" · ")), html("span.spacer"),
    data.runs.length > 1 ? picker : null, run.nodes && html("code.faint", run.command));
}

function findingNotice(finding, show) {
  const summaries = finding.problems.map(({ summary }) => summary.replace(" (- expected, + actual)", ""));
  return html("div.card.notice.failed.line", { role: "alert" }, icon("failed"),
    html("p.lead", html("b", `${finding.line ? `Line ${finding.line}: ` : ""}${finding.title}`),
      `: ${abridged(summaries.join("; ").replaceAll(":;", ":"), 400)}`),
    html("button", { onclick: show }, "Show"));
}

function showRun(run) {
  const page = document.getElementById("page");
  document.title = `${run.passed ? "Passed" : "Failed"}: ${run.file}`;
  const notes = run.notes.map((note) => html("p.card.notice.flagged", note));
  if (!run.nodes) {
    onresize = null;
    fill(page, runHeader(run), html("p.card.notice.failed", { role: "alert" }, run.mistake));
    return;
  }
  indexRun(run);
  const panel = html("aside.card", { "aria-label": "Details" });
  const events = eventList(run);
  const queries = queryList(run, choose);
  const timeline = new TimelineCard(run, choose, (event) => {
    events.focus(event);
    events.node.scrollIntoView({ block: "nearest" });
  });

  function choose(query) {
    fill(panel, query ? queryDetails(run, query, panel.clientWidth - 34, choose)
      : html("p.faint", "This run has no queries."));
    panel.scrollTop = 0;
    timeline.focus(query);
    queries.focus(query);
  }
  function showFinding(finding) {
    const query = run.queries.find(({ tag }) => tag === finding.tag);
    choose(query);
    if (!query) fill(panel, findingDetails(run, finding));
    events.focus(run.events.findLast(([time]) => time <= finding.time));
  }

  fill(page, runHeader(run),
    run.mistake && html("p.card.notice.failed", { role: "alert" }, run.mistake),
    run.findings.map((finding) => findingNotice(finding, () => showFinding(finding))), notes,
    html("main.columns", html("div.stack", timeline.node, queries.node, events.node), panel));
  onresize = () => timeline.show();
  if (run.findings.length) {
    showFinding(run.findings[0]);
    return;
  }
  const worst = ["silent", "flagged", "failed", "cancelled", "complete"]
    .map((kind) => run.queries.find((query) => query.kind === kind && query.line)).find(Boolean);
  choose(worst ?? run.queries[0]);
}

showRun(data.runs.find(({ passed }) => !passed) ?? data.runs[0]);
