// Shows status.json, and asks for it again every two seconds.

import { bar, laneChart, lineChart, stackedBars } from "./charts.js";
import { clock, compact, count, counted, duration, element, nothing, rate, size, table } from "./text.js";

const PERIOD_MS = 2000;
const WINDOW_S = 10;
const URGENCY = ["failed", "stalled", "degraded", "starting", "healthy", "finished"];
const STAGE_TONES = { fetch: "grey", decode: "teal", route: "violet", lock: "red", write: "blue", commit: "orange", services: "pink" };
const LANES = [
  { name: "commits", tone: "blue", actions: ["commit", "deltacommit"] },
  { name: "compaction", tone: "orange", actions: ["compaction", "logcompaction"] },
  { name: "clustering", tone: "violet", actions: ["clustering", "replacecommit"] },
  { name: "clean", tone: "teal", actions: ["clean"] },
  { name: "other", tone: "pink", actions: ["rollback", "restore", "savepoint", "indexing"] },
];

const place = (id) => document.getElementById(id);
const pill = (state, text = state) => element("span", `pill ${state}`, text);
const code = (text) => element("code", "", text);
const ago = (time, now) => `${now - time < 1 ? "<1 s" : duration(Math.floor(now - time))} ago`;
// Without Kafka's answers, a lag of nothing would be a guess.
const knowsLag = (pipeline) => pipeline.lag > 0 || (pipeline.up && pipeline.source_up && pipeline.state !== "starting");
const lagOf = (pipeline) => (knowsLag(pipeline) ? count(pipeline.lag) : "–");
const freshnessOf = (pipeline) => (knowsLag(pipeline) ? duration(pipeline.freshness_seconds) : "–");
const byUrgency = (a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state);

// What has not changed is left alone, so that selected text stays selected.
function show(id, ...content) {
  const fresh = place(id).cloneNode();
  fresh.append(...content);
  if (!fresh.isEqualNode(place(id))) place(id).replaceChildren(...fresh.childNodes);
}

// The rates of input and of processing up to each sample, over the seconds before it.
function ratesOf(history) {
  let first = 0;
  return history.slice(1).map((sample, before) => {
    while (first < before && sample.time - history[first + 1].time >= WINDOW_S) first++;
    const start = history[first];
    const rateOf = (name) => Math.max(sample[name] - start[name], 0) / (sample.time - start.time);
    return { time: sample.time, values: [rateOf("read"), rateOf("arrived")] };
  });
}

// The lag rises and falls with each commit; its peaks show the trend.
function peaksOf(history) {
  return history.map(({ time }) => {
    const recent = history.filter((sample) => sample.time <= time && sample.time > time - WINDOW_S);
    return { time, values: [Math.max(...recent.map((sample) => sample.peak_lag))] };
  });
}

function showProcess(status) {
  const facts = [
    `version ${status.version}`,
    `up ${duration(Math.round(status.time - status.start_time))}`,
    `memory ${size(status.memory_bytes)} of ${size(status.memory_limit_bytes)}`,
  ];
  show("process", ...facts.map((fact) => element("span", "", fact)));
}

function showFleet(status, chosen) {
  const pipelines = status.pipelines.toSorted(byUrgency);
  const link = (each) => {
    const anchor = Object.assign(element("a", "", each.name), { href: `#${new URLSearchParams({ pipeline: each.name })}` });
    if (each === chosen) anchor.setAttribute("aria-current", "true");
    return anchor;
  };
  const states = URGENCY.map((state) => [pipelines.filter((each) => each.state === state).length, state]);
  place("fleet").hidden = pipelines.length < 2;
  show("fleet-summary", states.filter(([number]) => number).map((pair) => pair.join(" ")).join(", "));
  show("pipelines", table(pipelines, [
    ["Name", "text", link],
    ["State", "", (each) => pill(each.state)],
    ["Why", "wide text faint", (each) => (each.state === "failed" ? each.error : each.reason) ?? ""],
    ["Lag", "number", lagOf],
    ["Freshness", "number", freshnessOf],
    ["Last commit", "number minor", (each) => (each.last_commit_time ? ago(each.last_commit_time, status.time) : "none")],
    ["Messages", "number minor", (each) => count(each.messages)],
    ["Dead letters", "number minor", (each) => count(each.dead_letters)],
  ]));
}

function showHeading(pipeline) {
  const { name, state, reason, error, table: stored } = pipeline;
  const about = stored ? [code(stored.location), ` · ${stored.description}`] : [];
  document.title = `${name}: ${state} · Hoodlet`;
  show("heading", element("h1", "", name), pill(state), element("p", "", ...about));

  const banner = (tone, lead, text) => element("p", `banner ${tone}`, element("b", "", `${lead}: `), text);
  const banners = [];
  if (reason && state !== "failed") banners.push(banner(state, state[0].toUpperCase() + state.slice(1), reason));
  if (error) banners.push(state === "failed" ? banner(state, "Failed", error) : banner("degraded", "Started again after", error));
  if (pipeline.lost_offsets) {
    banners.push(banner("failed", "Data loss", `Kafka dropped ${counted(pipeline.lost_offsets, "offset")} before they were read`));
  }
  show("trouble", ...banners);
}

function showTiles(pipeline, rates, now) {
  const isReading = rates.length && pipeline.up && pipeline.state !== "finished" && pipeline.state !== "stalled";
  const [processing, input] = isReading ? rates.at(-1).values : [0, 0];
  const isGaining = pipeline.lag > processing && processing > 1.2 * input;
  const lagNote = isGaining ? `caught up in ${duration(pipeline.lag / (processing - input))}` : "messages";
  const lastCommit = pipeline.last_commit_time ? `last commit ${ago(pipeline.last_commit_time, now)}` : "no commit yet";
  const outcomes = [[pipeline.stale, "stale"], [pipeline.filtered, "filtered"], [pipeline.tombstones, "tombstones"]];
  const passedOver = outcomes.filter(([number]) => number).map(([number, name]) => `, ${count(number)} ${name}`);
  const deadShare = (100 * pipeline.dead_letters) / (pipeline.messages || 1);
  const tiles = [
    ["Processing", `${rate(processing)}/s`, `input ${rate(input)}/s`],
    ["Lag", lagOf(pipeline), pipeline.lag ? lagNote : knowsLag(pipeline) ? "caught up" : "not known"],
    ["Freshness", freshnessOf(pipeline), lastCommit],
    ["Messages", count(pipeline.messages), `in ${counted(pipeline.commits, "commit")}${passedOver.join("")}`],
    ["Dead letters", count(pipeline.dead_letters), `${Number(deadShare.toPrecision(2))}% of messages`],
    ["Table", size(pipeline.base_bytes + pipeline.log_bytes), `${counted(pipeline.base_files, "base file")}, ${counted(pipeline.log_files, "log")}`],
  ];
  const tile = ([name, value, note]) =>
    element("section", "card", element("h2", "", name), element("strong", "", value), element("small", "", note));
  show("tiles", ...tiles.map(tile));
}

function showCharts(pipeline, rates) {
  const width = (id) => place(id).clientWidth;
  const overTime = (id, series, points, format) =>
    show(id, ...(points.length > 1 ? lineChart(width(id), series, points, compact, format) : [nothing("No samples yet")]));
  overTime("rates", [{ name: "processing", tone: "blue" }, { name: "input", tone: "orange dashed" }], rates, rate);
  overTime("lag", [{ name: `highest in ${WINDOW_S} s`, tone: "violet" }], peaksOf(pipeline.history), count);

  const stages = Object.entries(STAGE_TONES).map(([name, tone]) => ({ name, tone }));
  const bars = pipeline.recent_commits.map((commit) => ({
    time: commit.time,
    title: `${commit.instant}: ${counted(commit.messages, "message")}`,
    values: stages.map((stage) => commit.stage_seconds[stage.name]),
  }));
  show("stages", ...(bars.length ? stackedBars(width("stages"), stages, bars, duration) : [nothing("No commit yet")]));
}

function showTimeline(pipeline, now) {
  const isPending = (instant) => instant.state !== "completed";
  const took = (instant) => (instant.start_time && instant.end_time ? duration(instant.end_time - instant.start_time) : "");
  const dated = pipeline.timeline.filter((instant) => instant.start_time);
  const lanes = LANES.map((lane) => ({
    ...lane,
    spans: dated.filter((instant) => lane.actions.includes(instant.action)).map((instant) => ({
      start: instant.start_time,
      end: isPending(instant) ? now : (instant.end_time ?? instant.start_time),
      isPending: isPending(instant),
      title: `${instant.action} ${instant.instant}, ${instant.state} ${took(instant)}`,
    })),
  })).filter((lane) => lane.spans.length || lane.name !== "other");
  show("lanes", ...(dated.length ? laneChart(place("lanes").clientWidth, lanes, now) : [nothing("No instant yet")]));
  show("instants", table(pipeline.timeline.toReversed(), [
    ["Instant", "whole", (instant) => code(instant.instant)],
    ["Action", "", (instant) => instant.action],
    ["State", "", (instant) => (isPending(instant) ? pill("running", instant.state) : instant.state)],
    ["Took", "number", took],
  ], "No instant yet"));
  show("services", table(pipeline.services, [
    ["Service", "", (service) => service.name],
    ["State", "", (service) => (service.failing ? pill("failed", "failing") : pill(service.running ? "running" : "idle"))],
    ["Runs", "number", (service) => count(service.runs)],
    ["Failures", "number", (service) => count(service.failures)],
    ["Time", "number", (service) => duration(service.seconds)],
  ], "None runs"));
}

function showPartitions(pipeline) {
  const { files, kafka_partitions: partitions } = pipeline;
  const largest = Math.max(0, ...files.map((each) => each.base_bytes + each.log_bytes));
  const key = (tone, name) => element("span", `key ${tone}`, name);
  show("files-summary", files.length < pipeline.partitions ? `the last ${files.length} of ${count(pipeline.partitions)}` : "");
  show("files", table(files, [
    ["Partition", "text", (each) => each.partition || "(the whole table)"],
    ["", "wide", (each) => bar(largest, ["blue", each.base_bytes], ["orange", each.log_bytes])],
    [key("blue", "Base"), "number", (each) => size(each.base_bytes)],
    ["Files", "number", (each) => count(each.base_files)],
    ["Small", "number minor", (each) => count(each.small_files)],
    [key("orange", "Logs"), "number", (each) => size(each.log_bytes)],
    ["Files", "number", (each) => count(each.log_files)],
  ], "No file yet"));

  const worstFirst = partitions.toSorted((a, b) => b.lag - a.lag).slice(0, 200);
  show("partitions", table(worstFirst, [
    ["Partition", "text", (each) => `${each.topic}-${each.partition}`],
    ["Offset", "number", (each) => count(each.committed)],
    ["", "wide", (each) => bar(worstFirst[0].lag, ["violet", each.lag])],
    ["Lag", "number", (each) => count(each.lag)],
  ], "None is being read"));
}

function showNotes(pipeline) {
  const columns = (name) => [["Time", "whole", (note) => clock(note.time)], [name, "text", (note) => note.text]];
  show("dead-letters", table(pipeline.recent_dead_letters, columns("Reason"), "None"));
  show("warnings", table(pipeline.recent_warnings, columns("Warning"), "None"));
  show("settings", table(pipeline.settings.toSorted((a, b) => a.name.localeCompare(b.name)), [
    ["Name", "text", (setting) => code(setting.name)],
    ["Value", "text", (setting) => (setting.value === null ? element("i", "faint", "hidden") : code(setting.value))],
  ], "None"));
}

function showStatus(status, pipeline) {
  const rates = ratesOf(pipeline.history);
  document.querySelector("main").hidden = false;
  showProcess(status);
  showFleet(status, pipeline);
  showHeading(pipeline);
  showTiles(pipeline, rates, status.time);
  showCharts(pipeline, rates);
  showTimeline(pipeline, status.time);
  showPartitions(pipeline);
  showNotes(pipeline);
}

async function fetchStatus(name) {
  const reply = await fetch(`status.json?${new URLSearchParams({ pipeline: name })}`, { signal: AbortSignal.timeout(10000) });
  return reply.json();
}

let shown; // The arguments of the last showStatus.
let turn = 0; // A reply to an earlier turn's request is dropped.

// Until a pipeline is chosen, the page stays with the one that was worst off when it was opened.
async function load() {
  const wanted = new URLSearchParams(location.hash.slice(1)).get("pipeline") ?? shown?.[1].name ?? "";
  let status = await fetchStatus(wanted);
  const detailed = () => status.pipelines.find((each) => each.history);
  if (!detailed()) status = await fetchStatus(status.pipelines.toSorted(byUrgency)[0].name);
  return [status, detailed()];
}

async function refresh() {
  const own = ++turn;
  const loaded = await load().catch(() => null);
  if (own !== turn) return;
  setTimeout(() => own === turn && !document.hidden && refresh(), PERIOD_MS);
  place("offline").hidden = Boolean(loaded);
  if (loaded) {
    showStatus(...(shown = loaded));
  } else {
    document.title = "No answer · Hoodlet";
    show("offline", `Hoodlet does not answer.${shown ? ` These figures are from ${clock(shown[0].time)}.` : ""}`);
  }
}

addEventListener("hashchange", refresh);
addEventListener("resize", () => shown && showStatus(...shown));
document.addEventListener("visibilitychange", refresh);
refresh();
