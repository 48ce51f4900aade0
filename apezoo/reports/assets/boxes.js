// Where an animal is, for the picture and for the table. A box is left, top, right and bottom.

// A row of the table ends where its box would grow to this many times the animal's own.
const MOST_GROWTH = 1.3;
const ROW_STEP = 100;

const area = ([left, top, right, bottom]) => Math.max(right - left, 0) * Math.max(bottom - top, 0);
const around = (a, b) => a.map((side, n) => (n < 2 ? Math.min : Math.max)(side, b[n]));
const within = (a, b) => a.map((side, n) => (n < 2 ? Math.max : Math.min)(side, b[n]));
const outwards = (box) => box.map((side, n) => (n < 2 ? Math.floor : Math.ceil)(side));

function boxAt(clip, lane, time) {
  if (!Object.hasOwn(clip.paths, lane.id)) return null;
  const path = clip.paths[lane.id];
  let [low, high] = [0, path.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (path[middle][0] <= time) low = middle;
    else high = middle;
  }
  const [[from, ...first], [to, ...last]] = [path[low], path[high]];
  const along = Math.min(Math.max((time - from) / (to - from || 1), 0), 1);
  return first.map((side, n) => side + along * (last[n] - side));
}

// A bout as rows of the table. Labels get a row for each place that the animal was in.
function rowsOf(clip, lane, { start, end, labels, verdict, species, earlier, at }) {
  const row = { track: lane.id, start, end, labels, verdict, species, earlier, at, box: null };
  let here = boxAt(clip, lane, start);
  if (!here) return [row];
  const follows = verdict === "confirmed" || verdict === "corrected";
  const rows = [{ ...row, box: here }];
  let smallest = area(here);
  for (let time = start; time < end; time += ROW_STEP) {
    const [last, next] = [rows.at(-1), boxAt(clip, lane, Math.min(time + ROW_STEP, end))];
    smallest = Math.min(smallest, area(next));
    const outgrown = area(around(last.box, next)) > MOST_GROWTH * smallest;
    if (follows && outgrown && time > last.start && time + ROW_STEP / 2 < end) {
      last.end = time;
      rows.push({ ...row, start: time, box: around(here, next) });
      smallest = Math.min(area(here), area(next));
    } else last.box = around(last.box, next);
    here = next;
  }
  return rows.map((each) => ({ ...each, box: outwards(each.box) }));
}
