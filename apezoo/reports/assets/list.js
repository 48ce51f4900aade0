// The list of clips. It is ranked on request, and holds still during review so that the way back
// stays the same; its cards show each decision at once.

const list = { clips: [], cards: new Map(), claimOf: null, trail: recall("trail") ?? [] };
const CONTROLS = ["order", "show", "camera", "search"];
const SHOWN = {
  all: () => true,
  open: (clip) => !isFinished(clip),
  reviewed: hasLabels,
  blank: (clip) => clip.status === "no_animals",
  others: (clip) => clip.lanes.some((lane) => lane.naming?.study === false && lane.naming.name !== "nothing"),
};

// `kept` stays in the list even if it no longer passes the filters.
function rankClips(kept) {
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const [order, show, camera, text] = CONTROLS.map((id) => $(id).value);
  // Statistics may use the sample only if no clip in it is passed over.
  const sampling = order === "sample";
  const passes = (clip) =>
    (!camera || clip.camera === camera) &&
    SHOWN[show](clip) &&
    (!text || (clip.folded ??= fold(clip.name)).includes(fold(text.trim())));
  for (const id of CONTROLS.slice(1)) $(id).disabled = sampling;
  $("sample-note").hidden = !sampling;
  $("back").hidden = order !== "similar" || !list.trail.length;
  list.claimOf = claimsFor(order);
  list.clips = [...clips.values()]
    .filter(
      (clip) => isReadable(clip) && (sampling ? samplePlaces.has(clip.name) : clip === kept || passes(clip)),
    )
    .map((clip) => [list.claimOf(clip).value, clip])
    .sort((a, b) => b[0] - a[0] || (a[1].id ?? 0) - (b[1].id ?? 0))
    .map(([, clip]) => clip);
  drawCards(0);
  drawProgress();
}

async function rankAndOpen() {
  rankClips();
  const first =
    ($("order").value === "sample" && list.clips.find((clip) => !isFinished(clip))) || list.clips[0];
  if (first) return openRanked(first);
  $("viewer").hidden = true;
  video.pause();
}

// The lane and time that earned a clip its rank.
function entrance(clip) {
  const claim = list.claimOf(clip);
  if (claim.bout) return [claim.lane.id, claim.time];
  const [lane, bout] = openBouts(clip)[0] ?? boutsIn(clip.lanes)[0] ?? [clip.lanes[0], NOTHING_CODED];
  // A clip in the sample is to be watched whole.
  return [lane.id, $("order").value === "sample" ? 0 : bout.start];
}

async function openRanked(clip) {
  await openClip(clip, () => entrance(clip));
}

// Once the open clip can play, the next is made ready.
video.oncanplay = () => {
  const next = list.clips[list.clips.indexOf(view.clip) + 1];
  if (next && next !== list.prepared) keeper.prepare((list.prepared = next), entrance(next)[1]);
};

async function stepClip(step) {
  const next = list.clips[list.clips.indexOf(view.clip) + step];
  if (next) await openRanked(next);
  else if (step > 0) toast("That was the last clip in this list.");
}

// A place is the controls, the clip and the playhead: enough to come back to.
function currentPlace() {
  const controls = Object.fromEntries(CONTROLS.map((id) => [id, $(id).value]));
  return {
    ...controls,
    example: similar.example,
    name: view.clip?.name,
    lane: view.lane?.id,
    time: view.time,
  };
}

const rememberPlace = () => remember("place", currentPlace());

async function goTo(place) {
  const { order = "rarity", show = "all", camera = "", search = "", example, name, lane, time } = place;
  if (order === "similar") {
    await measureFrom(example);
    Object.assign($("order").querySelector("[value=similar]"), {
      hidden: false,
      textContent: `Like ${example}`,
    });
  }
  for (const [id, value] of Object.entries({ order, show, camera, search })) $(id).value = value;
  for (const id of CONTROLS) if ($(id).selectedIndex < 0) $(id).selectedIndex = 0;
  showTab("review");
  const clip = clips.get(name);
  if (!clip || !isReadable(clip)) return rankAndOpen();
  rankClips(clip);
  await openClip(clip, () => (lane === undefined ? entrance(clip) : [lane, time]));
}

async function showSimilar() {
  if ($("more").disabled) return;
  remember("trail", (list.trail = [...list.trail, currentPlace()]));
  await goTo({ order: "similar", example: view.clip.name });
}

async function goBack() {
  if ($("back").hidden) return;
  const place = list.trail.pop();
  remember("trail", list.trail);
  await goTo(place);
}
