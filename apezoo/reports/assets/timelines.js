// A lane is one animal's timeline, and its bouts are what the page shows: the model's runs, with
// a reviewer's marks on top, and her own coding on top of those. Python has already given each
// mark to its lane. Every decision, split, join and undo is more marks.

const clips = new Map();
const isReadable = (clip) => clip.status !== "failed";

// Take in a clip as Python describes it, whether new or changed.
function admit(described) {
  const clip = clips.get(described.name) ?? {};
  clips.set(described.name, Object.assign(clip, { coded: false, news: null }, described));
  clip.lanes = described.lanes.map((lane) => {
    const runs = lane.runs.map(([start, end, places, state, likeliest, doubt]) => ({
      start,
      end,
      labels: places.map((place) => labels[place]),
      state,
      likeliest,
      doubt,
    }));
    return { marks: [], coded: [], overruled: [], ...lane, runs };
  });
  // The detector may have missed an animal, so a clip with nothing scored can be labelled too.
  if (isReadable(clip) && !clip.lanes.some((lane) => lane.peaks)) laneOf(clip, "");
  for (const lane of clip.lanes) settle(clip, lane);
  return clip;
}

// The lane with this id, which is made if the clip lacks it.
function laneOf(clip, id) {
  let lane = clip.lanes.find((each) => each.id === id);
  if (!lane) {
    clip.lanes.push((lane = { id, runs: [], marks: [], coded: [], overruled: [] }));
    settle(clip, lane);
  }
  return lane;
}

const isMissed = (lane) => !lane.tracked && /^missed \d+$/.test(lane.id);
const isBlank = (clip, lane) => !lane.id && !clip.lanes.some((each) => each.peaks);

function settle(clip, lane) {
  if (isMissed(lane) || isBlank(clip, lane)) {
    lane.runs = clip.coded ? [] : [{ start: 0, end: clip.length, labels: [], state: "unwatched" }];
  }
  lane.named = lane.marks.toSorted((a, b) => a.at - b.at).findLast((mark) => mark.species)?.species ?? "";
  lane.bouts = lane.runs;
  if (!lane.marks.length && !lane.coded.length && !lane.overruled.length) return;
  const marks = joined(lane.marks);
  // A withdrawn mark leaves the model's answer, and only its edges show.
  const cuts = marks.filter((mark) => mark.verdict === "withdrawn").flatMap((mark) => [mark.start, mark.end]);
  const coded = lane.coded.map(([start, end, names]) => ({ start, end, labels: names, verdict: "coded" }));
  const layers = [
    ...marks.filter((mark) => mark.verdict !== "withdrawn"),
    ...lane.overruled.map(([start, end]) => ({ start, end, labels: [], verdict: "overruled" })),
    ...coded.filter((span) => span.end > span.start),
  ];
  const points = coded.filter((span) => span.end === span.start);
  const spans = layers.reduce(
    paint,
    lane.runs.flatMap((run) => cutAt(run, cuts)),
  );
  lane.bouts = [...spans, ...points].sort((a, b) => a.start - b.start);
}

// A bout is the rows of one moment; it takes several so that their boxes follow the animal.
function joined(marks) {
  const whole = [];
  for (const mark of marks) {
    const last = whole.at(-1);
    const alike =
      last?.at === mark.at && last.verdict === mark.verdict && sameLabels(last.labels, mark.labels);
    if (alike && last.end === mark.start) last.end = mark.end;
    else whole.push({ ...mark });
  }
  return whole;
}

// `spans` without the time that `top` covers, and with `top`, in order.
function paint(spans, top) {
  const before = spans.filter((span) => span.start < top.start);
  const after = spans.filter((span) => span.end > top.end);
  return [
    ...before.map((span) => (span.end > top.start ? { ...span, end: top.start } : span)),
    top,
    ...after.map((span) => (span.start < top.end ? { ...span, start: top.end } : span)),
  ];
}

function cutAt(span, cuts) {
  const edges = [span.start, ...new Set(cuts.filter((cut) => span.start < cut && cut < span.end)), span.end];
  return edges.slice(1).map((end, n) => ({ ...span, start: edges[n], end }));
}

const isEditable = (bout) => bout.verdict !== "coded" && bout.verdict !== "overruled";
const isLabelled = (bout) =>
  bout.verdict ? !["excluded", "overruled"].includes(bout.verdict) : bout.state === "observed";
const runUnder = (lane, { start, end }) =>
  lane.runs.find((run) => run.start <= (start + end) / 2 && (start + end) / 2 < run.end);
const boutAt = (lane, time) => lane.bouts.find((bout) => bout.start <= time && time < bout.end);
const speciesOf = (lane) => lane.named || (lane.naming?.name ?? "");
const isDoubtful = (lane) => lane.naming?.doubtful && lane.bouts.some((bout) => !bout.verdict);

// The lanes that a review must go through. Animals that are surely others need no verdict.
function isDue(clip, lane) {
  if (!isBlank(clip, lane)) return lane.peaks || lane.naming?.doubtful;
  return !clip.lanes.some((other) => other !== lane && other.bouts.some(isLabelled));
}

const boutsIn = (lanes) => lanes.flatMap((lane) => lane.bouts.map((bout) => [lane, bout]));
const openBouts = (clip) =>
  boutsIn(clip.lanes.filter((lane) => isDue(clip, lane))).filter(([, bout]) => !bout.verdict);
const hasLabels = (clip) =>
  clip.coded || clip.lanes.some((lane) => lane.named || lane.bouts.some((bout) => bout.verdict));
const isFinished = (clip) => clip.coded || (hasLabels(clip) && !openBouts(clip).length);

// A behaviour that was typed stays only while some bout has it.
function learnBehaviours() {
  const used = new Set();
  for (const clip of clips.values()) {
    for (const lane of clip.lanes) {
      if (lane.bouts !== lane.runs)
        for (const bout of lane.bouts) bout.labels.forEach((name) => used.add(name));
    }
  }
  const added = [...behaviours.keys(), ...[...used].sort(byName)].filter((name) => used.has(name));
  behaviours.clear();
  for (const name of new Set([...labels, ...added])) behaviours.set(name, behaviours.size);
}
