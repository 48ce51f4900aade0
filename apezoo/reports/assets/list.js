// The ranked list of clips. It is ranked when a control changes, and holds still during review.

const list = { clips: [], cards: new Map(), example: null, distances: null };
const watchable = clips.filter((clip) => clip.status !== "failed");

// The place of the behaviour by which clips are ranked, if they are.
const sought = () => (/^\d+$/.test($("order").value) ? Number($("order").value) : null);

function rankOf() {
  const place = sought();
  if (place !== null) return (clip) => clip.peaks?.[place][0] ?? -1;
  return {
    rarity: (clip) => clip.rarity ?? (clip.peaks ? -1 : -2),
    doubt: (clip) => clip.doubt ?? -1,
    name: () => 0,
    similar: (clip) => (clip === list.example ? 1 : -(list.distances[clip.sketch] ?? 1e12)),
  }[$("order").value];
}

function rankClips() {
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const [camera, text, rank] = [$("camera").value, fold($("search").value.trim()), rankOf()];
  const shown = {
    all: () => true,
    open: (clip) => !isFinished(clip),
    reviewed: hasLabels,
    blank: (clip) => !clip.peaks,
  }[$("show").value];
  list.clips = watchable
    .filter((clip) => (!camera || clip.camera === camera) && shown(clip))
    .filter((clip) => !text || (clip.folded ??= fold(clip.name)).includes(text))
    .map((clip) => [rank(clip), clip])
    .sort((a, b) => b[0] - a[0])
    .map(([, clip]) => clip);
  drawCards(0);
  $("viewer").hidden = !list.clips.length;
  if (list.clips.length) openRanked(list.clips[0]);
  else video.pause();
}

function drawCards(page) {
  paged($("clip-pages"), list.clips, page, (shown) => {
    list.cards = new Map(shown.map((clip) => [clip, card(clip)]));
    const nothing = !shown.length && h("p", { className: "quiet" }, "No clip matches.");
    fill($("cards"), [[...list.cards.values()], nothing]).scrollTop = 0;
  });
}

function reason(clip) {
  const [place, order] = [sought(), $("order").value];
  if (!clip.peaks) return "no animal found";
  if (order === "doubt") return `doubt ${score(clip.doubt)}`;
  if (order === "similar" && clip === list.example) return "the example";
  const shown = place ?? clip.rarest;
  if (shown === undefined) return "none of these";
  return [swatch(labels[shown]), `${words(labels[shown])} ${score(clip.peaks[shown][0])}`];
}

function card(clip) {
  const strips = clip.lanes.slice(0, 6).map((lane) =>
    h("span", {}, boutsOf(lane).slice(0, 200).map((bout) => h("i", { style: boutStyle(bout, clip) }))),
  );
  const tracks = clip.lanes.filter((lane) => lane.path).length;
  const facts = [clip.status === "partial" && " · damaged", tracks > 1 && ` · ${tracks} tracks`];
  const properties = {
    className: clip.stills ? "card" : "card bare",
    title: clip.name,
    tabIndex: -1,
    aria: { current: clip === view.clip },
    onclick: () => openRanked(clip),
  };
  return h("button", properties, [
    clip.stills && h("img", { src: picture(clip.stills[0]), alt: "", loading: "lazy" }),
    h("span", { className: "strips" }, strips),
    h("span", {}, h("b", {}, reason(clip))),
    h("span", {}, clip.name.split("/").at(-1), h("span", { className: "quiet" }, facts)),
    h("span", { className: "quiet" }, cameraName(clip.camera)),
    hasLabels(clip) && h("span", { className: "tick" }, isFinished(clip) ? "✓ done" : "begun"),
  ]);
}

function redrawCard(clip) {
  if (!list.cards.has(clip)) return;
  const fresh = card(clip);
  list.cards.get(clip).replaceWith(fresh);
  list.cards.set(clip, fresh);
}

function markCurrentCard() {
  const place = list.clips.indexOf(view.clip);
  if (place >= 0 && !list.cards.has(view.clip)) drawCards(Math.floor(place / PAGE_SIZE));
  for (const [clip, each] of list.cards) each.setAttribute("aria-current", clip === view.clip);
  list.cards.get(view.clip)?.scrollIntoView({ block: "nearest" });
}

// Open a clip at the bout that earned it its rank.
function openRanked(clip) {
  const order = $("order").value;
  const peak = sought() !== null && clip.peaks?.[sought()];
  if (peak) return openClip(clip, clip.lanes[peak[1]], peak[2]);
  const open = allBouts(clip).filter(([, bout]) => !bout.verdict);
  const lead = ([, { likeliest }]) => (likeliest?.length > 1 ? likeliest[0][1] - likeliest[1][1] : 1000);
  if (order === "doubt" && !data.multiLabel) open.sort((a, b) => lead(a) - lead(b));
  const rare = order === "rarity" && open.find(([, bout]) => bout.labels.includes(labels[clip.rarest]));
  const [lane, bout] = rare || open[0] || allBouts(clip)[0];
  openClip(clip, lane, bout.start);
}

function stepClip(step) {
  const next = list.clips[list.clips.indexOf(view.clip) + step];
  if (next) openRanked(next);
  else if (step > 0) toast("That was the last clip in this list.");
}

function showClips({ order = "rarity", camera = "" }) {
  Object.entries({ order, camera, show: "all", search: "" }).forEach(([id, value]) => ($(id).value = value));
  showTab("review");
  rankClips();
}

let sketches;
function showSimilar() {
  const example = view.clip;
  if (example.sketch === undefined) return;
  sketches ??= Int8Array.from(atob(data.sketches), (letter) => letter.charCodeAt(0));
  const rows = clips.findLast((clip) => clip.sketch !== undefined).sketch + 1;
  const width = sketches.length / rows;
  list.example = example;
  list.distances = Float64Array.from({ length: rows }, (_, row) => {
    let sum = 0;
    for (let n = 0; n < width; n++) {
      sum += (sketches[row * width + n] - sketches[example.sketch * width + n]) ** 2;
    }
    return sum;
  });
  const option = $("order").querySelector("[value=similar]");
  Object.assign(option, { hidden: false, textContent: `Like ${example.name}` });
  showClips({ order: "similar" });
}
