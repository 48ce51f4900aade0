// The header, the keys, and starting up.

const TABS = { review: () => {}, budgets: drawBudgets, problems: drawProblems };

function showTab(chosen) {
  for (const tab of Object.keys(TABS)) {
    $(tab).hidden = tab !== chosen;
    $(`tab-${tab}`).setAttribute("aria-current", tab === chosen);
  }
  if (chosen !== "review" && view.clip) setPlaying(false);
  TABS[chosen]();
}

function drawProgress() {
  const begun = clips.filter((clip) => clip.marks.length && hasLabels(clip)).length;
  $("progress").textContent = begun ? `Your labels: ${count(begun, "clip")}` : "";
  $("download").disabled = !clips.some((clip) => clip.marks.length);
  $("aside").hidden = !marksAside.length;
  $("aside-text").textContent =
    `Set aside: ${count(marksAside.length, "correction")} for videos that are missing from these ` +
    `results, have failed or have been replaced, such as ${marksAside[0]?.video}.`;
}

const togglePlaying = () => setPlaying(!view.playing);
const toggleZoom = () => $("stage").classList.toggle("zoomed");
const KEYS = {
  arrowdown: () => stepClip(1),
  arrowup: () => stepClip(-1),
  j: () => stepClip(1),
  k: () => stepClip(-1),
  arrowright: () => stepBout(1),
  arrowleft: () => stepBout(-1),
  " ": togglePlaying,
  ",": () => choose(view.lane, view.time - 100),
  ".": () => choose(view.lane, view.time + 100),
  f: toggleZoom,
  enter: confirmBout,
  a: confirmClip,
  x: excludeAnimal,
  s: splitBout,
  backspace: withdrawLabel,
  z: undo,
  m: showSimilar,
  "/": () => $("typed").focus(),
};

function onKey(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (target.matches("input, select")) {
    if (target === $("typed") && key === "enter") giveTypedLabel();
    else if (key === "escape" || (key === "enter" && target.matches("input"))) target.blur();
    return;
  }
  if ($("help").open || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  if (key === "?") return $("help").showModal();
  if ($("review").hidden || $("viewer").hidden) return;
  if (target.matches("button") && (key === "enter" || key === " ")) return;
  // By position, since a French keyboard needs Shift for its digits.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code);
  const name = digit && [...behaviours.keys()][(Number(digit[1]) + 9) % 10];
  const act = KEYS[key] ?? (name && (() => giveLabel(name, event.shiftKey)));
  if (!act) return;
  event.preventDefault();
  // A key held down may move about, but must not pass judgement on clips that nobody saw.
  if (!event.repeat || /^(arrow.*|[jk,.])$/.test(key)) act();
}

const CLICKS = {
  "show-help": () => $("help").showModal(),
  download: () => downloadLabels().then(() => view.clip && refresh(view.lane, view.time)),
  "download-aside": () => downloadMarks("corrections-set-aside.csv", marksAside),
  "download-cameras": () => downloadBudgets("camera", [...cameras]),
  "download-videos": () => {
    const members = observedClips(cameras.get($("budget-camera").value) ?? clips);
    downloadBudgets("video", members.map((clip) => [clip.name, [clip]]));
  },
  more: showSimilar,
  play: togglePlaying,
  zoom: toggleZoom,
  confirm: confirmBout,
  "confirm-clip": confirmClip,
  exclude: excludeAnimal,
  split: splitBout,
  withdraw: withdrawLabel,
  undo,
};

await loadMarks();
for (const [id, act] of Object.entries(CLICKS)) $(id).onclick = act;
for (const tab of Object.keys(TABS)) $(`tab-${tab}`).onclick = () => showTab(tab);
for (const id of ["order", "show", "camera"]) $(id).onchange = rankClips;
$("search").oninput = rankClips;
$("speed").onchange = () => setPlaying(view.playing);
$("with-corrections").onchange = drawBudgets;
$("budget-camera").onchange = drawVideoBudgets;
video.onerror = nextSource;
video.onloadedmetadata = sourceReady;
video.onplaying = followVideo;
video.onended = () => {
  seek(view.bout.start);
  setPlaying(view.playing);
};
addEventListener("keydown", onKey);
// After the mouse has used a control, the keys go back to reviewing.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true));
addEventListener("keydown", () => (pointing = false));
addEventListener("click", ({ target }) => pointing && target.closest("button")?.blur());
addEventListener("change", ({ target }) => pointing && target.matches("select") && target.blur());
addEventListener("beforeunload", (event) => unsaved.size && undoable.length && event.preventDefault());

fill($("behaviour-orders"), labels.map((name, place) => h("option", { value: place }, words(name))));
for (const id of ["camera", "budget-camera"]) {
  for (const value of cameras.keys()) $(id).append(h("option", { value }, cameraName(value)));
}
$("problem-count").textContent = problems.length || "";
$("summary").textContent = [
  count(clips.length, "video"),
  count(cameras.size, "camera"),
  duration(clips.reduce((sum, clip) => sum + clip.length, 0)),
].join(" · ");
drawProgress();
showTab("review");
rankClips();
if (!watchable.length) showTab("problems");
document.body.dataset.ready = Math.round(performance.now());
