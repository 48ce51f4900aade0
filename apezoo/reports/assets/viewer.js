// The open clip: which bout is chosen, and the timelines.

const view = { clip: null, lane: null, bout: null, time: 0 };

const laneName = (lane) =>
  lane.tracked ? `#${lane.id}` : lane.id || (lane.coded.length ? "Your coding" : "Whole frame");

// An animal that was called missed shows only while it is chosen, or something is said of it.
const isShown = (lane) =>
  isMissed(lane) ? lane === view.lane || lane.bouts.length > 1 || lane.bouts[0]?.verdict : lane.bouts.length;

// A wholly coded clip in which nothing happens has no bout to choose.
const NOTHING_CODED = { start: 0, end: 0, labels: [], verdict: "coded" };

function boutText(clip, lane, bout) {
  if (bout.verdict === "overruled") return clip.coded ? "see your coding" : "decided on another line";
  if (isLabelled(bout)) return bout.labels.map(words).join(" + ") || "none of these";
  const state = runUnder(lane, bout)?.state;
  if (state === "unsure" && !bout.earlier) return bout.verdict ? "cannot tell" : "unsure";
  if (isMissed(lane)) return "not in view";
  if (!lane.id) {
    const others = lane.peaks || clip.status === "other_animals";
    return `no ${others ? "ape" : "animal"}${bout.verdict ? "" : " found"}`;
  }
  const species =
    bout.earlier && lane.naming?.study !== false ? lane.named : state === "unwatched" && speciesOf(lane);
  return species ? words(species) : "not an ape";
}

function boutStyle(bout, clip) {
  const colours = bout.labels.map(colourOf);
  const place = (n) => percent(n, colours.length);
  const bands = colours.map((colour, n) => `${colour} ${place(n)} ${place(n + 1)}`);
  const plain = { excluded: "var(--hatched)", overruled: "var(--hatched)", unsure: "var(--dotted)" };
  return {
    left: percent(bout.start, clip.length),
    width: percent(bout.end - bout.start, clip.length),
    background: colours.length
      ? `linear-gradient(90deg, ${bands})`
      : (plain[bout.verdict ?? bout.state] ?? "var(--line)"),
    color: colours.length ? inkOn(colours[0]) : "var(--ink)",
  };
}

// `where` gives a lane's id and a time. It is asked once the clip is up to date.
async function openClip(clip, where) {
  if (clip !== view.clip) {
    await keeper.refresh(clip);
    view.clip = clip;
    $("clip-name").textContent = clip.name;
    $("typed").value = "";
    loadVideo(clip);
  }
  $("viewer").hidden = false;
  const [id, time] = where();
  choose({ id }, time);
  markCurrentCard();
}

// Move the playhead, and select the lane's bout at that time, or else its nearest.
function choose({ id }, time, { move } = { move: true }) {
  const { clip } = view;
  const filled = clip.lanes.filter((each) => each.bouts.length);
  const lane = filled.find((each) => each.id === id) ?? filled[0] ?? clip.lanes[0];
  const distance = (bout) => (bout.start === time ? -1 : Math.max(bout.start - time, time - bout.end + 1, 0));
  select(lane, lane.bouts.toSorted((a, b) => distance(a) - distance(b))[0] ?? NOTHING_CODED);
  if (move) seek(time);
  drawPlayer();
  rememberPlace();
}

function chooseBout([lane, bout]) {
  choose(lane, bout.start);
  if (bout !== view.bout) select(lane, bout);
}

function select(lane, bout) {
  Object.assign(view, { lane, bout });
  drawTimeline();
  drawEditor();
}

function laneTitle(lane) {
  const { naming } = lane;
  if (lane.named) return `✓ ${words(lane.named)}`;
  if (naming) return `${words(naming.name)}${naming.doubtful ? "?" : ""} ${score(naming.score)}`;
  return lane.evidence ?? (lane.id.startsWith("earlier ") ? "from an earlier review" : "");
}

function drawTimeline() {
  const { clip } = view;
  const track = (lane, children) => {
    const onclick = ({ clientX, currentTarget }) => {
      const { left, width } = currentTarget.getBoundingClientRect();
      inTurn(() => choose(lane ?? view.lane, (clip.length * (clientX - left)) / width));
    };
    return h("div", { className: "track", onclick }, children);
  };
  const drawBout = (lane, bout) => {
    const className = `bout${bout === view.bout ? " chosen" : ""}${bout.verdict ? " reviewed" : ""}`;
    const text = boutText(clip, lane, bout);
    const title = `${text}, ${clock(bout.start)}–${clock(bout.end)}`;
    const ticked = bout.verdict && bout.verdict !== "overruled";
    return h("div", { className, title, style: boutStyle(bout, clip) }, ticked && "✓ ", text);
  };
  const rows = clip.lanes.filter(isShown).map((lane) => {
    const note = h("small", { className: isDoubtful(lane) ? "doubtful" : "" }, laneTitle(lane));
    const name = h("span", { title: lane.evidence ?? "" }, h("b", {}, laneName(lane)), " ", note);
    return h(
      "div",
      { className: "lane" },
      name,
      track(
        lane,
        lane.bouts.map((bout) => drawBout(lane, bout)),
      ),
    );
  });
  const steps = [1, 2, 5, 10, 30, 60, 300, 600, 1800, 3600, 10800].map((seconds) => 1000 * seconds);
  const step = steps.find((each) => clip.length <= 10 * each) ?? clip.length;
  const ticks = Array.from({ length: Math.ceil(clip.length / step - 0.4) }, (_, n) =>
    h("i", { style: { left: percent(n * step, clip.length) } }, clock(n * step).slice(0, -2)),
  );
  const ruler = h("div", { className: "lane ruler" }, h("span"), track(null, ticks));
  const { scrollTop } = $("timeline");
  fill($("timeline"), [ruler, rows]).scrollTop = scrollTop;
  $("timeline").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
}

const placeAmong = (bouts) => bouts.findIndex(([, bout]) => bout === view.bout);

function stepBout(step) {
  const bouts = boutsIn(view.clip.lanes.filter(isShown));
  if (bouts.length) chooseBout(bouts.at((placeAmong(bouts) + step) % bouts.length));
}

// To the clip's next bout that is not reviewed, or else to the next clip.
async function goOn() {
  const bouts = boutsIn(view.clip.lanes);
  const place = placeAmong(bouts);
  const open = new Set(openBouts(view.clip).map(([, bout]) => bout));
  const next = [...bouts.slice(place), ...bouts.slice(0, place)].find(([, bout]) => open.has(bout));
  if (next) chooseBout(next);
  else await stepClip(1);
}
