// The picture: video, or else stills, with the animals' boxes on it.

const video = $("video");
const player = { sources: [], playable: false, playing: false, looping: false };
const NEUTRAL = "#b9bdb4";

function loadVideo(clip) {
  // Someone who watched the last clip to its end is watching still.
  Object.assign(player, { sources: keeper.sources(clip), playing: player.playing || player.ranOut });
  $("stage").style.setProperty("--shape", clip.size[0] / clip.size[1]);
  loadSource();
}

function loadSource() {
  const [source] = player.sources;
  player.playable = false;
  if (source?.attach) return source.attach(view.clip, source.address);
  if (source) video.src = source.address;
  else video.removeAttribute("src");
  video.load();
}

function nextSource() {
  player.sources.shift();
  loadSource();
  drawPlayer();
}

video.onerror = nextSource;
video.onloadedmetadata = () => {
  // A browser may play the sound of a file whose pictures it cannot decode.
  if (!video.videoWidth) return nextSource();
  player.playable = true;
  seek(view.time);
  setPlaying(player.playing);
};
video.onplaying = followVideo;
video.onended = reachEnd;

function setPlaying(playing) {
  Object.assign(player, { playing, ranOut: false });
  video.playbackRate = Number($("speed").value);
  // Moving to another clip interrupts the request, which is no fault.
  if (playing && player.playable) video.play().catch(() => {});
  else video.pause();
  drawPlayer();
}

function togglePlaying() {
  if (!player.playing && view.time >= view.clip.length - 100) choose(view.lane, 0);
  setPlaying(!player.playing);
}

function toggleLooping() {
  $("loop").setAttribute("aria-pressed", (player.looping = !player.looping));
  if (player.looping) seek(view.bout.start);
  setPlaying(player.playing || player.looping);
}

function reachEnd() {
  if (player.looping) seek(view.bout.start);
  else view.time = view.clip.length - 1;
  setPlaying(player.looping);
  player.ranOut = !player.looping;
}

function followVideo() {
  cancelAnimationFrame(player.frame);
  if (!player.playable || video.paused) return;
  view.time = Math.round(1000 * video.currentTime);
  if (view.time >= view.clip.length) reachEnd();
  if (player.looping && view.time >= view.bout.end) seek(view.bout.start);
  // The chosen bout is the one in view, unless a decision on another is under way.
  const bout = boutAt(view.lane, view.time);
  if (bout && bout !== view.bout && !player.looping && !turns.waiting && !isTyping()) select(view.lane, bout);
  drawMoment();
  player.frame = requestAnimationFrame(followVideo);
}

function seek(time) {
  view.time = Math.min(Math.max(Math.round(time), 0), view.clip.length - 1);
  // Times are rounded, and just short of a frame's own the one before it would show.
  if (player.playable) video.currentTime = (view.time + 1) / 1000;
  drawMoment();
}

function drawPlayer() {
  const [{ clip }, { playable, playing, sources }] = [view, player];
  const fault =
    !sources.length && `${clip.stills ? "Stills only." : "No picture."} ${keeper.whyUnplayable(clip)}`;
  $("clip-note").textContent = [clip.message, fault].filter(Boolean).join(" ");
  $("play").firstChild.textContent = playing && playable ? "Pause " : "Play ";
  $("play").disabled = $("loop").disabled = !sources.length;
  video.hidden = !playable;
  $("still").hidden = playable || !clip.stills;
  $("boxes").classList.toggle("drawn", playable && Boolean(sources[0].drawn));
  drawMoment();
}

// The nearest still, from within the bout if there is one.
function stillNear(clip, time, { start, end } = { start: 0, end: Infinity }) {
  const outside = (at) => at < start || at >= end;
  const distance = ([at]) => Math.abs(at - time) + outside(at) * clip.length;
  const [at, picture] = clip.stills.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  return { at, outside: outside(at), address: `data:image/webp;base64,${picture}` };
}

function drawMoment() {
  const { clip, lane, bout } = view;
  const still = !player.playable && clip.stills && stillNear(clip, view.time, bout);
  const time = still ? still.at : view.time;
  if (still && $("still").src !== still.address) $("still").src = still.address;
  const elsewhere = still?.outside ? ", outside this bout" : "";
  $("clock").textContent =
    clock(view.time) + (still ? ` (still from ${clock(time)}${elsewhere})` : ` / ${clock(clip.length)}`);
  $("timeline").style.setProperty("--playhead", percent(view.time, clip.length));
  fill(
    $("boxes"),
    clip.lanes.map((each) => drawBox(each, time)),
  );
  $("stage").style.setProperty("--zoom", zoomOn(boxAt(clip, lane, time)));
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
  const box = bout && boxAt(view.clip, lane, time);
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
  const caption = h("span", place, laneName(lane), chosen && ` ${boutText(view.clip, lane, bout)}`);
  return h("div", { className, style, onpointerdown: () => inTurn(() => choose(lane, time)) }, caption);
}
