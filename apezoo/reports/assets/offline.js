// The keeper for a page that is one file: decisions go into the browser's database, and leave it
// as a downloaded table.

const LEAST_INSIDE = 0.6;

let database;
let latest = 0;
let unkept = false;
const applied = new Set();
const marksAside = data.aside;
// The moments of the decisions that Python has already read from tables.
const tabled = new Set(marksAside.map((mark) => mark.at));
let clipsByFootage;

const keeper = {
  async start() {
    for (const clip of data.clips.map(admit)) {
      for (const lane of clip.lanes) for (const mark of lane.marks) tabled.add(mark.at);
    }
    for (const at of tabled) latest = Math.max(latest, at);
    clipsByFootage = Map.groupBy([...clips.values()].filter(isReadable), (clip) => clip.footage);
    await catchUp();
    addEventListener("beforeunload", (event) => unkept && event.preventDefault());
  },

  loading: false,
  aside: () => marksAside.length,
  refresh: catchUp,
  prepare() {},
  sketches: () => data.sketches,

  // False if another tab has changed the clip, which now shows what it did.
  async save(clip, bouts) {
    if ((await catchUp()).has(clip)) return false;
    const marks = bouts.flatMap((rows) => {
      const at = (latest = Math.max(Date.now(), latest + 1));
      return rows.map((row) => ({ ...row, video: clip.name, footage: clip.footage, at }));
    });
    const decision = { id: `${latest} ${Math.random()}`, root: data.root, marks };
    await transact("readwrite", (store) => store.put(decision)).catch(cannotKeep);
    apply([decision]);
    return true;
  },

  // The original comes first: it has sound, and no labels that a correction would contradict.
  sources(clip) {
    const name = clip.name.toWellFormed().split("/").map(encodeURIComponent).join("/");
    const originals = clip.replaced ? [] : data.roots.map((root) => ({ address: `${root}/${name}` }));
    return [...originals, ...(clip.overlay ? [{ address: clip.overlay, drawn: true }] : [])];
  },

  whyUnplayable: (clip) =>
    clip.replaced
      ? "Another file has taken this video's name."
      : "This browser cannot play or find the file; the command apezoo review plays any format.",

  picture(clip, time) {
    return clip.stills && h("img", { src: stillNear(clip, time).address, alt: "", loading: "lazy" });
  },
};

function transact(mode, act) {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction("decisions", mode, { durability: "strict" });
    const request = act(transaction.objectStore("decisions"));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

function openDatabase() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(`apezoo-review-${data.scheme}`, 1);
    request.onupgradeneeded = () => request.result.createObjectStore("decisions", { keyPath: "id" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function cannotKeep() {
  unkept = applied.size > 0 || Boolean(view.clip);
  alarm("unkept", "This browser cannot keep your corrections. Download them before you close the page.");
}

// Take in the stored decisions that this tab has not seen, and return the clips that changed.
async function catchUp() {
  try {
    database ??= await openDatabase();
    const ids = await transact("readonly", (store) => store.getAllKeys());
    if (ids.every((id) => applied.has(id))) return new Set();
    const stored = await transact("readonly", (store) => store.getAll());
    const changed = apply(stored.filter(({ id }) => !applied.has(id)));
    if (view.clip) showChanges(changed);
    return changed;
  } catch {
    cannotKeep();
    return new Set();
  }
}

function apply(decisions) {
  const changed = new Map();
  for (const { id, root, marks } of decisions) {
    applied.add(id);
    for (const mark of marks.filter(({ at }) => !tabled.has(at))) {
      latest = Math.max(latest, mark.at);
      const homes = (clipsByFootage.get(mark.footage) ?? []).filter((clip) => fits(clip, mark));
      for (const clip of homes) {
        const lane = laneOf(clip, mark.track);
        lane.marks = [...lane.marks, mark];
        changed.set(lane, clip);
      }
      // The database also holds other projects' marks.
      if (!homes.length && root === data.root) marksAside.push(mark);
    }
  }
  for (const [lane, clip] of changed) {
    lane.marks = lane.marks.sort((a, b) => a.at - b.at).reduce(paint, []);
    settle(clip, lane);
  }
  return new Set(changed.values());
}

// Another run may number its animals differently. Only Python looks for such a mark's animal.
function fits(clip, mark) {
  if (!mark.box) return true;
  const box = boxAt(clip, { id: mark.track }, (mark.start + mark.end) / 2);
  return box && area(within(box, mark.box)) >= LEAST_INSIDE * area(box);
}

// Names that the labels reader would split, or take for a blank, go in a JSON list.
function behaviourCell({ labels: names, verdict }) {
  if (verdict === "excluded" || verdict === "withdrawn") return "";
  const plain = (name) => /^\p{L}([\p{L}\p{M}\p{N} _-]*[\p{L}\p{M}\p{N}])?$/u.test(name);
  if (names.length && names.every((name) => plain(name) && !/^(na|nan|null)$/i.test(name))) {
    return names.join("; ");
  }
  // Where lists are separated by semicolons, a spreadsheet would start a new cell at one.
  return JSON.stringify(names).replaceAll(";", "\\u003b");
}

function downloadMarks(name, marks) {
  const header = "video track start_s end_s behaviour left top right bottom review reviewed_at";
  const rows = marks.map((mark) => [
    // The reader would trim these from the start of a name, but drops `./` instead.
    /^['"\s]/.test(mark.video) ? `./${mark.video}` : mark.video,
    mark.track,
    mark.start / 1000,
    mark.end / 1000,
    behaviourCell(mark),
    ...(mark.box ?? Array(4).fill(null)),
    mark.verdict,
    new Date(mark.at).toISOString(),
    mark.footage,
    data.root,
    mark.species,
    mark.earlier,
  ]);
  downloadCsv(name, [[...header.split(" "), "footage", "videos_folder", "species", "earlier"], ...rows]);
}

async function downloadLabels() {
  if ((await catchUp()).has(view.clip)) choose(view.lane, view.time);
  // Copies of one video share their marks, which are written once.
  const marks = [...clipsByFootage.values()].flatMap(([clip]) => {
    const rows = clip.lanes.flatMap((lane) => joined(lane.marks).flatMap((mark) => rowsOf(clip, lane, mark)));
    return rows.map((row) => ({ ...row, video: clip.name, footage: clip.footage }));
  });
  downloadMarks("corrections.csv", marks);
  unkept = false;
}

$("download").onclick = () => inTurn(downloadLabels, false);
$("download-aside").onclick = () => downloadMarks("corrections-set-aside.csv", marksAside);
