// Each decision is added to the browser's database as it is made, and the table is built from it.

let database;
let marksAside = [];
let latest = 0;
// Decisions that are not in the database, and those that can still be undone.
const unsaved = new Set();
const undoable = [];

function transact(mode, act) {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction("decisions", mode);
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

// Also run before a download, which then includes what was done in other tabs.
async function loadMarks() {
  let stored = [];
  try {
    database ??= await openDatabase();
    stored = await transact("readonly", (store) => store.getAll());
  } catch {
    $("unsaved").hidden = false;
  }
  const touched = new Set(clips.filter((clip) => clip.marks.length));
  for (const clip of touched) clip.marks = [];
  marksAside = [];
  const tables = { root: data.root, marks: data.marks };
  for (const { root, marks } of [...stored, ...unsaved, tables]) {
    for (const mark of marks) {
      const clip = clipOf(mark);
      if (clip) touched.add(clip);
      // The database also holds other projects' marks.
      (clip?.marks ?? (root === data.root ? marksAside : [])).push(mark);
      latest = Math.max(latest, mark.at);
    }
  }
  touched.forEach(settle);
  const lanes = Map.groupBy(marksAside, (mark) => `${mark.footage} ${mark.video} ${mark.track}`);
  marksAside = [...lanes.values()].flatMap((marks) =>
    marks.sort((a, b) => a.at - b.at).reduce(paint, []),
  );
}

async function save(clip, marks) {
  const at = (latest = Math.max(Date.now(), latest + 1));
  const decision = { id: `${at} ${Math.random()}`, root: data.root, marks };
  for (const mark of marks) clip.marks.push(Object.assign(mark, { at }));
  settle(clip);
  undoable.push({ clip, decision });
  unsaved.add(decision);
  try {
    await transact("readwrite", (store) => store.put(decision));
    unsaved.delete(decision);
  } catch {
    $("unsaved").hidden = false;
  }
}

function takeBack() {
  const { clip, decision } = undoable.pop();
  const [first] = decision.marks;
  clip.marks = clip.marks.filter((mark) => mark.at !== first.at);
  settle(clip);
  unsaved.delete(decision);
  if (database) transact("readwrite", (store) => store.delete(decision.id));
  return { clip, first };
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
  ]);
  downloadCsv(name, [[...header.split(" "), "footage", "videos_folder"], ...rows]);
}

async function downloadLabels() {
  await loadMarks();
  const marks = clips.flatMap(({ name: video, footage, lanes }) =>
    lanes.flatMap((lane) => lane.marks.map((mark) => ({ ...mark, video, footage, track: lane.id }))),
  );
  downloadMarks("corrections.csv", marks);
  // What is in a table can only be overruled by a later mark.
  undoable.length = 0;
}
