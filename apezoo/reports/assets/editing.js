// What a reviewer can do. Each action replaces some bouts, and its undo puts those back.

const MOST_UNDOS = 200;
const undoable = recall("undo") ?? [];

const editableBouts = (lane) => lane.bouts.filter(isEditable);

// As a mark, a bout that nobody has reviewed is one that was withdrawn.
function markOf(lane, { start, end, labels, verdict, earlier }, species = lane.named) {
  return {
    track: lane.id,
    start,
    end,
    labels: verdict ? labels : [],
    verdict: verdict ?? "withdrawn",
    species,
    earlier,
  };
}

function labelled(lane, { start, end }, names) {
  const runs = lane.runs.filter((run) => run.start < end && start < run.end);
  const agreed =
    runs.length && runs.every((run) => run.state === "observed" && sameLabels(run.labels, names));
  return markOf(lane, { start, end, labels: names, verdict: agreed ? "confirmed" : "corrected" });
}

// `earlier` keeps what the bout had, for Clear to bring back.
function rejected(lane, bout, species = "") {
  const had = {
    labels: bout.verdict && isLabelled(bout) ? bout.labels : undefined,
    species: lane.named || undefined,
  };
  return markOf(
    lane,
    { ...bout, labels: [], verdict: "excluded", earlier: bout.earlier ?? JSON.stringify(had) },
    species,
  );
}

function restored(lane, bout) {
  let had = {};
  try {
    had = JSON.parse(bout.earlier) ?? {};
  } catch {}
  const mark = Array.isArray(had.labels)
    ? labelled(lane, bout, had.labels.map(String))
    : markOf(lane, { start: bout.start, end: bout.end });
  return { ...mark, species: String(had.species ?? "") };
}

// Agreeing that nothing can be labelled here gives no label.
function agreedWith(lane, bout) {
  if (bout.state === "observed") return labelled(lane, bout, bout.labels);
  return markOf(
    lane,
    { ...bout, verdict: "excluded" },
    bout.state === "unsure" ? speciesOf(lane) : lane.named,
  );
}

const stateOf = (clip, ids) =>
  JSON.stringify(
    ids
      .map((id) => laneOf(clip, id))
      .map((lane) => lane.bouts.map((bout) => Object.values(markOf(lane, bout)))),
  );

// Throws if the marks were not saved, so that nothing goes on as if they had been.
async function save(marks) {
  const { clip, lane, bout } = view;
  let saved;
  try {
    saved = await keeper.save(
      clip,
      marks.map((mark) => rowsOf(clip, laneOf(clip, mark.track), mark)),
    );
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`Not saved. ${error.message}`) : error;
  }
  alarm("fault");
  learnBehaviours();
  choose(lane, Math.min(Math.max(view.time, bout.start), bout.end - 1), { move: false });
  showChanges([clip]);
  if (!saved)
    throw new Refusal(
      "Not saved: this clip was just changed in another tab or by someone else. It now shows their work; decide again if you still wish to.",
    );
}

async function decide(marks, message) {
  const { clip, lane, bout, time } = view;
  if (!marks.length) return;
  const ids = [...new Set(marks.map((mark) => mark.track))];
  const isReplaced = ([{ id }, { start, end }]) =>
    marks.some((mark) => mark.track === id && mark.start < end && start < mark.end);
  const before = boutsIn(clip.lanes)
    .filter(isReplaced)
    .map(([each, old]) => markOf(each, old));
  await save(marks);
  const place = [lane.id, bout.start <= time && time < bout.end ? time : bout.start];
  undoable.push({ name: clip.name, place, before, ids, after: stateOf(clip, ids), message });
  undoable.splice(0, undoable.length - MOST_UNDOS);
  remember("undo", undoable);
  drawEditor();
  toast(`${message}. Z undoes it.`);
}

async function undo() {
  if (!undoable.length) return toast("There is nothing to undo. Clear removes a label.");
  const { name, place, before, ids, after, message } = undoable.at(-1);
  const clip = clips.get(name);
  if (clip) await openClip(clip, () => place);
  const untouched = clip && stateOf(clip, ids) === after;
  if (untouched) await save(before);
  undoable.pop();
  remember("undo", undoable);
  if (clip) choose({ id: place[0] }, place[1]);
  toast(untouched ? `Undone: ${message}.` : "That was changed elsewhere since, so it is left as it is.");
}

// For actions on the chosen bout.
const editing =
  (act) =>
  (...given) =>
    isEditable(view.bout)
      ? act(view, ...given)
      : toast("Your own coding, or a label on another line, stands here; change that instead.");

async function confirmBout() {
  const { clip, lane, bout } = view;
  if (isTyping()) return giveTypedLabel();
  if (!bout.verdict) await decide([agreedWith(lane, bout)], `Confirmed ${boutText(clip, lane, bout)}`);
  await goOn();
}

async function confirmClip() {
  const { clip } = view;
  if (isTyping()) await setLabel(typedLabel(), false);
  const open = openBouts(clip);
  await decide(
    open.map(([lane, bout]) => agreedWith(lane, bout)),
    `Confirmed ${count(open.length, "bout")}`,
  );
  await stepClip(1);
}

const setLabel = editing(async ({ lane, bout }, name, wholeAnimal, on = true) => {
  const relabelled = (each) => {
    const others = data.multiLabel ? each.labels.filter((other) => other !== name) : [];
    return labelled(lane, each, on ? [...others, name] : others);
  };
  let marks = (wholeAnimal ? editableBouts(lane) : [bout]).map(relabelled);
  // To give a behaviour to an animal that was named as another is to take that name back.
  if (lane.named && lane.bouts.every((each) => each.earlier)) {
    const rest = wholeAnimal ? [] : lane.bouts.filter((each) => each !== bout);
    marks = [...marks, ...rest.map((each) => markOf(lane, each))].map((mark) => ({ ...mark, species: "" }));
  }
  await decide(marks, `${laneName(lane)}: ${on ? "" : "no "}${words(name)}`);
  $("typed").value = "";
});

const giveLabel = editing(async ({ bout }, name, wholeAnimal) => {
  await setLabel(name, wholeAnimal, !data.multiLabel || !bout.labels.includes(name));
  if (!data.multiLabel) await goOn();
});

const typedLabel = () => spelling($("typed").value.trim(), [...behaviours.keys()]);

const giveTypedLabel = editing(async () => {
  if (!isTyping()) return;
  await setLabel(typedLabel(), false);
  if (!data.multiLabel) await goOn();
});

const rejectAnimal = editing(async ({ lane }) => {
  await decide(
    editableBouts(lane).map((bout) => rejected(lane, bout)),
    `${laneName(lane)} is left out`,
  );
  await goOn();
});

const nameSpecies = editing(async ({ lane }, species, study) => {
  const asStudy = (bout) =>
    bout.earlier || (bout.verdict === "excluded" && !lane.peaks) ? restored(lane, bout) : markOf(lane, bout);
  const marks = editableBouts(lane).map((bout) =>
    study ? { ...asStudy(bout), species } : rejected(lane, bout, species),
  );
  const advice = study && !lane.peaks ? ", and counts once you give it behaviours" : "";
  await decide(marks, `${laneName(lane)} is ${words(species)}${advice}`);
});

// "Not an ape" was said of the whole track, and so is cleared from all of it.
const withdrawLabel = editing(async ({ lane, bout }) => {
  if (bout.earlier)
    await decide(
      lane.bouts.filter((each) => each.earlier).map((each) => restored(lane, each)),
      `${laneName(lane)} is back`,
    );
  else if (bout.verdict) await decide([markOf(lane, { start: bout.start, end: bout.end })], "Cleared");
});

const splitBout = editing(async ({ lane, bout, time }) => {
  if (time <= bout.start || time >= bout.end) return toast("Move the playhead into the bout first.");
  await decide(
    cutAt(bout, [time]).map((half) => markOf(lane, half)),
    "Split",
  );
});

// The bout that touches the chosen one at the edge nearer to the playhead.
function neighbour() {
  const { lane, bout, time } = view;
  const touching = editableBouts(lane).filter(
    (other) => other.end === bout.start || other.start === bout.end,
  );
  const nearStart = time - bout.start <= bout.end - time;
  return isEditable(bout) && touching.at(nearStart ? 0 : -1);
}

// The chosen bout's label wins, unless only the other was reviewed.
const joinBouts = editing(async ({ lane, bout }) => {
  const other = neighbour();
  if (!other) return toast("No bout touches this one.");
  const span = { start: Math.min(bout.start, other.start), end: Math.max(bout.end, other.end) };
  const kept = bout.verdict || (!other.verdict && bout.state === "observed") ? bout : other;
  const asItWas = !isLabelled(kept) || (!kept.verdict && runUnder(lane, bout) === runUnder(lane, other));
  await decide([asItWas ? markOf(lane, { ...kept, ...span }) : labelled(lane, span, kept.labels)], "Joined");
});

function addMissedAnimal() {
  const { clip, time } = view;
  if ($("missed").disabled) return;
  let number = 1;
  while (
    clip.lanes.some(
      (lane) => lane.id === `missed ${number}` && (lane.tracked || lane.bouts.some((bout) => bout.verdict)),
    )
  )
    number++;
  choose(laneOf(clip, `missed ${number}`), time);
  toast("Split this line where the animal comes and goes, and give it behaviours.");
}
