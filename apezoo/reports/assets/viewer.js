// The chosen clip: its picture, boxes and timeline.

const view = { clip: null, lane: null, bout: null, time: 0, playing: false, playable: false };
const video = $("video");
const NEUTRAL = "#b9bdb4";

const laneName = (lane) => (lane.id ? `#${lane.id}` : "Whole frame");
const boutAt = (lane, time) => boutsOf(lane).find((bout) => bout.start <= time && time < bout.end);
const allBouts = (clip) => clip.lanes.flatMap((lane) => boutsOf(lane).map((bout) => [lane, bout]));

function boutText(bout) {
  if (bout.verdict === "excluded") return "not an ape";
  if (bout.unwatched) return "no animal found";
  return bout.labels.map(words).join(" + ") || "none of these";
}

function boutStyle(bout, clip) {
  const colours = bout.labels.map(colourOf);
  const place = (n) => percent(n, colours.length);
  const bands = colours.map((colour, n) => `${colour} ${place(n)} ${place(n + 1)}`);
  const hatched = "repeating-linear-gradient(135deg, var(--line) 0 4px, var(--blank) 4px 8px)";
  const plain = bout.verdict === "excluded" ? hatched : "var(--line)";
  return {
    left: percent(bout.start, clip.length),
    width: percent(bout.end - bout.start, clip.length),
    background: colours.length ? `linear-gradient(90deg, ${bands})` : plain,
    color: colours.length ? inkOn(colours[0]) : "var(--ink)",
  };
}

function openClip(clip, lane, time) {
  if (clip !== view.clip) {
    const address = (path) => path.toWellFormed().split("/").map(encodeURIComponent).join("/");
    const original = `${data.rootUrl}/${address(clip.name)}`;
    view.clip = clip;
    // The original comes first: it has sound, and no labels that a correction would contradict.
    view.sources = [!clip.replaced && original, clip.overlay && address(clip.overlay)].filter(Boolean);
    loadSource();
    $("clip-name").textContent = clip.name;
    $("stage").style.setProperty("--shape", clip.size[0] / clip.size[1]);
    $("more").disabled = clip.sketch === undefined;
  }
  choose(lane, time);
  markCurrentCard();
}

function loadSource() {
  Object.assign(view, { playable: false, failed: !view.sources.length });
  if (view.failed) video.removeAttribute("src");
  else video.src = view.sources[0];
  video.load();
}

function nextSource() {
  view.sources.shift();
  loadSource();
  drawPlayer();
}

function sourceReady() {
  // A browser may play the sound of a file whose pictures it cannot decode.
  if (!video.videoWidth) return nextSource();
  view.playable = true;
  seek(view.time);
  setPlaying(view.playing);
}

function setPlaying(playing) {
  view.playing = playing;
  video.playbackRate = Number($("speed").value);
  // Moving to another clip interrupts the request, which is no fault.
  if (playing && view.playable) video.play().catch(() => {});
  else video.pause();
  drawPlayer();
}

function followVideo() {
  if (!view.playable || video.paused) return;
  view.time = Math.round(1000 * video.currentTime);
  if (view.time >= view.bout.end) seek(view.bout.start);
  drawMoment();
  cancelAnimationFrame(view.frame);
  view.frame = requestAnimationFrame(followVideo);
}

function seek(time) {
  view.time = Math.min(Math.max(Math.round(time), 0), view.clip.length - 1);
  // Times are rounded, and just short of a frame's own the one before it would show.
  if (view.playable) video.currentTime = (view.time + 1) / 1000;
  drawMoment();
}

// Select the lane's bout at this time, or else its nearest.
function choose(lane, time) {
  if (!view.clip.lanes.includes(lane) || !boutsOf(lane).length) [lane] = view.clip.lanes;
  const distance = (bout) => Math.max(bout.start - time, time - bout.end + 1, 0);
  const bout = boutsOf(lane).reduce((a, b) => (distance(b) < distance(a) ? b : a));
  Object.assign(view, { lane, bout });
  seek(distance(bout) ? bout.start : time);
  drawTimeline();
  drawEditor();
  drawPlayer();
}

function drawPlayer() {
  const { clip, playable, failed, playing } = view;
  const stills = clip.stills ? "Stills only" : "No picture";
  const cure = clip.replaced
    ? `${stills}: another file has taken this video's name.`
    : `${stills}: this browser cannot play or find the file. Add --overlay to apezoo report.`;
  $("clip-note").textContent = [clip.message, failed && cure].filter(Boolean).join(" ");
  $("play").firstChild.textContent = playing && playable ? "Pause " : "Play ";
  $("play").disabled = failed;
  video.hidden = !playable;
  $("still").hidden = playable || !clip.stills;
  $("boxes").classList.toggle("drawn", playable && Boolean(clip.overlay) && view.sources.length === 1);
  drawMoment();
}

function drawMoment() {
  const { clip, bout } = view;
  let time = view.time;
  if (!view.playable && clip.stills) {
    const outside = (at) => at < bout.start || at >= bout.end;
    const distance = ([at]) => Math.abs(at - view.time) + outside(at) * clip.length;
    const still = clip.stills.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    if (still !== view.still) $("still").src = picture((view.still = still));
    [time] = still;
    const elsewhere = outside(time) ? ", outside this bout" : "";
    $("clock").textContent = `${clock(view.time)} (still from ${clock(time)}${elsewhere})`;
  } else {
    $("clock").textContent = `${clock(time)} / ${clock(clip.length)}`;
  }
  $("timeline").style.setProperty("--playhead", percent(view.time, clip.length));
  fill($("boxes"), clip.lanes.map((lane) => drawBox(lane, time)));
  $("stage").style.setProperty("--zoom", zoomOn(boxOver(view.lane, time, time + 1)));
}

function zoomOn(box) {
  if (!box) return "none";
  const [left, top, right, bottom] = box.map((side, n) => side / view.clip.size[n % 2]);
  const scale = Math.min(Math.max(0.8 / Math.max(right - left, bottom - top), 1), 6);
  // The picture's edge stays outside the frame.
  const reach = 0.5 - 0.5 / scale;
  const shift = (middle) => percent(Math.min(Math.max(0.5 - middle, -reach), reach), 1);
  return `scale(${scale}) translate(${shift((left + right) / 2)}, ${shift((top + bottom) / 2)})`;
}

function drawBox(lane, time) {
  const bout = boutAt(lane, time);
  const box = bout && boxOver(lane, time, time + 1);
  if (!box) return null;
  const [width, height] = view.clip.size;
  const [left, top, right, bottom] = box.map((side) => Math.max(side, 0));
  const colour = bout.labels.length ? colourOf(bout.labels[0]) : NEUTRAL;
  const style = {
    left: percent(left, width),
    top: percent(top, height),
    width: percent(Math.min(right, width) - left, width),
    height: percent(Math.min(bottom, height) - top, height),
    color: inkOn(colour),
    "--colour": colour,
  };
  const chosen = lane === view.lane;
  const className = chosen ? "box chosen" : "box";
  const place = { className: top > 0.08 * height ? "above" : "" };
  const caption = h("span", place, laneName(lane), chosen && ` ${boutText(bout)}`);
  return h("div", { className, style, onpointerdown: () => choose(lane, time) }, caption);
}

function drawTimeline() {
  const { clip } = view;
  const track = (lane, children) => {
    const onclick = ({ clientX, currentTarget }) => {
      const { left, width } = currentTarget.getBoundingClientRect();
      choose(lane ?? view.lane, (clip.length * (clientX - left)) / width);
    };
    return h("div", { className: "track", onclick }, children);
  };
  const drawBout = (lane, bout) => {
    const chosen = lane === view.lane && bout.start === view.bout.start;
    const className = `bout${chosen ? " chosen" : ""}${bout.verdict ? " reviewed" : ""}`;
    const title = `${boutText(bout)}, ${clock(bout.start)}–${clock(bout.end)}`;
    const text = (bout.verdict ? "✓ " : "") + boutText(bout);
    return h("div", { className, title, style: boutStyle(bout, clip) }, text);
  };
  const rows = clip.lanes.filter((lane) => boutsOf(lane).length).map((lane) => {
    const name = h("span", { title: lane.evidence ?? "" }, h("b", {}, laneName(lane)), " ");
    name.append(h("small", {}, lane.evidence));
    const bouts = boutsOf(lane).map((bout) => drawBout(lane, bout));
    return h("div", { className: "lane" }, name, track(lane, bouts));
  });
  const steps = [1, 2, 5, 10, 30, 60, 300, 600, 1800, 3600, 10800].map((seconds) => 1000 * seconds);
  const step = steps.find((each) => clip.length <= 10 * each) ?? clip.length;
  const ticks = Array.from({ length: Math.ceil(clip.length / step - 0.4) }, (_, n) =>
    h("i", { style: { left: percent(n * step, clip.length) } }, clock(n * step).slice(0, -2)),
  );
  const ruler = h("div", { className: "lane ruler" }, h("span"), track(null, ticks));
  const { scrollTop } = $("timeline");
  fill($("timeline"), [ruler, rows]).scrollTop = scrollTop;
  $("timeline").querySelector(".chosen").scrollIntoView({ block: "nearest" });
}
