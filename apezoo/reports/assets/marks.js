// A lane is one animal's timeline. The model's runs lie underneath, and a reviewer's marks on top.
// A mark names footage, times and a box, never a run, so it outlives the results it was made on.

const LEAST_OVERLAP = 0.6;
const SHORTEST_ROW = 1000;

const clipsByName = new Map(clips.map((clip) => [clip.name, clip]));
const clipsByFootage = Map.groupBy(clips, (clip) => clip.footage);
for (const clip of clips) {
  clip.lanes = clip.lanes.map((lane) => {
    const runs = lane.runs.map(([start, end, places, likeliest]) => (
      { start, end, labels: places.map((place) => labels[place]), likeliest }
    ));
    return { ...lane, runs, marks: [], cuts: [] };
  });
  // The detector may have missed an animal, so a blank clip can be labelled too.
  if (!clip.lanes.length && clip.status !== "failed") {
    const runs = [{ start: 0, end: clip.length, labels: [], unwatched: true }];
    clip.lanes.push({ id: "", runs, marks: [], cuts: [] });
  }
  clip.marks = [];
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

// What a lane shows: runs and marks, with the rows of one decision joined up again.
function boutsOf(lane) {
  if (!lane.marks.length && !lane.cuts.length) return lane.runs;
  const standing = lane.marks.filter((mark) => mark.verdict !== "withdrawn");
  const bouts = [];
  for (const span of standing.reduce(paint, lane.runs)) {
    const last = bouts.at(-1);
    const joins = span.verdict && last?.at === span.at && last.end === span.start;
    if (joins && sameLabels(last.labels, span.labels)) last.end = span.end;
    else bouts.push({ ...span });
  }
  return bouts.flatMap((bout) => cutAt(bout, lane.cuts));
}

function cutAt(span, cuts) {
  const edges = [span.start, ...cuts.filter((cut) => span.start < cut && cut < span.end), span.end];
  return edges.slice(1).map((end, n) => ({ ...span, start: edges[n], end }));
}

const isFinished = (clip) =>
  clip.marks.length > 0 && clip.lanes.every((lane) => boutsOf(lane).every((bout) => bout.verdict));
const hasLabels = (clip) =>
  clip.lanes.some((lane) => lane.marks.some((mark) => mark.verdict !== "withdrawn"));

function boxOver(lane, start, end) {
  if (!lane.path) return lane.marks.find((m) => m.start < end && start < m.end)?.box ?? null;
  const pieces = lane.path.filter(
    ([from], n) => (n === 0 || from < end) && (lane.path[n + 1]?.[0] ?? Infinity) > start,
  );
  return [Math.min, Math.min, Math.max, Math.max].map((pick, side) =>
    pick(...pieces.map((piece) => piece[side + 1])),
  );
}

function overlap(a, b) {
  const area = ([left, top, right, bottom]) => Math.max(right - left, 0) * Math.max(bottom - top, 0);
  const shared = area(a.map((side, n) => (n < 2 ? Math.max : Math.min)(side, b[n])));
  return shared / (area(a) + area(b) - shared);
}

// One row for each place that the animal was in, so that training crops follow it.
function marksFor(clip, lane, { start, end }, names, verdict) {
  const moves = (lane.path ?? lane.marks.map((mark) => [mark.start])).map(([from]) => from);
  const cuts = moves.filter((at) => start + SHORTEST_ROW <= at && at <= end - SHORTEST_ROW);
  return cutAt({ start, end }, cuts).map((span) => ({
    ...span,
    video: clip.name,
    footage: clip.footage,
    track: lane.id,
    labels: names,
    box: boxOver(lane, span.start, span.end),
    verdict,
  }));
}

// A video that was renamed is still its footage; another file under the old name is not.
function clipOf(mark) {
  const named = clipsByName.get(mark.video);
  const copies = mark.footage ? (clipsByFootage.get(mark.footage) ?? []) : [named];
  const clip = copies.includes(named) ? named : copies.length === 1 ? copies[0] : undefined;
  return clip?.status === "failed" ? undefined : clip;
}

// Another run may number its animals differently, so the box says whose mark it is.
function laneOf(clip, mark) {
  const fit = (lane) => {
    if (!lane.path || !lane.runs.some((run) => run.start < mark.end && mark.start < run.end)) return 0;
    // A box that was made from this very track has its sides, whatever was cut from the mark since.
    const hasSide = (side, n) => lane.path.some((piece) => piece[n + 1] === side);
    if (lane.id === mark.track && mark.box.every(hasSide)) return 2;
    const shared = overlap(mark.box, boxOver(lane, mark.start, mark.end));
    return shared < LEAST_OVERLAP ? 0 : shared;
  };
  let id = mark.track;
  if (mark.box) {
    const fits = clip.lanes.map(fit);
    if (Math.max(...fits) > 0) return clip.lanes[fits.indexOf(Math.max(...fits))];
    id = `earlier ${id.replace(/^earlier /, "")}`;
  }
  let lane = clip.lanes.find((each) => each.id === id);
  if (!lane) {
    lane = { id, evidence: "from an earlier review", runs: [], marks: [], cuts: [] };
    clip.lanes.push(lane);
  }
  return lane;
}

// The latest mark wins. Of two from one moment the table's does, since it may have been edited.
function settle(clip) {
  clip.lanes = clip.lanes.filter((lane) => lane.runs.length || clip.marks.length);
  for (const lane of clip.lanes) lane.marks = [];
  for (const mark of clip.marks.sort((a, b) => a.at - b.at)) {
    const lane = laneOf(clip, mark);
    lane.marks = paint(lane.marks, mark);
    mark.labels.forEach(learn);
  }
}
