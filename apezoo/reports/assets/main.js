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
  const begun = [...clips.values()].filter(hasLabels).length;
  $("progress").textContent = begun ? `Your labels: ${count(begun, "clip")}` : "";
  const open = data.sample.findIndex((name) => !clips.has(name) || !isFinished(clips.get(name)));
  $("sample-count").textContent = `${open < 0 ? data.sample.length : open} of ${data.sample.length}`;
  $("aside").hidden = !keeper.aside();
  $("aside-count").textContent = count(keeper.aside(), "row");
  alarm(
    "loading",
    keeper.loading &&
      `Still reading: ${clips.size.toLocaleString("en")} of ${count(data.total, "video")}. You can begin; the list and the budgets will then take in the rest.`,
  );
}

function setOptions(element, kept, options) {
  const select = element.closest("select");
  const { value } = select;
  fill(element, [
    [...element.children].slice(0, kept),
    options.map(([key, text]) => h("option", { value: key }, text)),
  ]);
  select.value = value;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

// After decisions, made here or elsewhere.
function showChanges(changed) {
  learnBehaviours();
  const orders = [...behaviours.keys()].map((name) => [`:${name}`, words(name)]);
  setOptions($("behaviour-orders"), 0, orders);
  for (const clip of changed) redrawCard(clip);
  drawProgress();
}

// After clips have been added.
function drawSummary() {
  const all = [...clips.values()];
  const names = [...byCamera().keys()];
  for (const id of ["camera", "budget-camera"])
    setOptions(
      $(id),
      1,
      names.map((name) => [name, name]),
    );
  $("problem-count").textContent = problems().length || "";
  const length = all.reduce((sum, clip) => sum + clip.length, 0);
  $("summary").textContent = [
    count(all.length, "video"),
    count(names.length, "camera"),
    duration(length),
  ].join(" · ");
  const lanes = all.flatMap((clip) => clip.lanes);
  $("detector-caveat").hidden = !lanes.some((lane) => lane.evidence?.startsWith("detector") && !lane.naming);
  $("track-caption").hidden = !lanes.some((lane) => lane.peaks && lane.id);
  $("frame-caption").hidden = !lanes.some((lane) => lane.peaks && !lane.id);
  showChanges([]);
}

// The clip that someone is looking at stays, and the best of the rest come next.
async function showAllLoaded() {
  drawSummary();
  if (!$("budgets").hidden) drawBudgets();
  if (!touched || !view.clip) return touched ? rankAndOpen() : goTo(firstPlace);
  rankClips();
  if ($("order").value !== "sample") list.clips = [...new Set([view.clip, ...list.clips])];
  drawCards(0);
  markCurrentCard();
}

// Each has a button with this id, or keys, or both.
const ACTIONS = [
  [null, ["arrowdown", "j"], () => stepClip(1)],
  [null, ["arrowup", "k"], () => stepClip(-1)],
  [null, ["arrowright"], () => stepBout(1)],
  [null, ["arrowleft"], () => stepBout(-1)],
  [null, [","], () => choose(view.lane, view.time - 100)],
  [null, ["."], () => choose(view.lane, view.time + 100)],
  ["play", [" "], togglePlaying],
  ["loop", ["l"], toggleLooping],
  ["zoom", ["f"], () => $("stage").classList.toggle("zoomed")],
  ["confirm", ["enter"], confirmBout],
  ["confirm-clip", ["a"], confirmClip],
  ["exclude", ["x"], rejectAnimal],
  ["species", ["w"], askSpecies],
  ["missed", ["n"], addMissedAnimal],
  ["split", ["s"], splitBout],
  ["join", ["g"], joinBouts],
  ["withdraw", ["backspace"], withdrawLabel],
  ["undo", ["z"], undo],
  ["more", ["m"], showSimilar],
  ["back", ["b"], goBack],
  ["rerank", ["r"], rankAndOpen],
];

function onKey(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  if (target.matches("input, select")) {
    if (target === $("typed") && key === "enter") inTurn(giveTypedLabel, false);
    if (target === $("typed") && key === "escape") target.value = "";
    if (key === "escape" || (key === "enter" && target.matches("input"))) target.blur();
    return;
  }
  if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  if (key === "?") return $("help").showModal();
  if ($("review").hidden || $("viewer").hidden) return;
  if (target.matches("button") && (key === "enter" || key === " ")) return;
  if (key === "/") {
    event.preventDefault();
    return $("typed").focus();
  }
  // By position, since a French keyboard needs Shift for its digits.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code);
  const name = digit && [...behaviours.keys()][(Number(digit[1]) + 9) % 10];
  const act =
    ACTIONS.find(([, keys]) => keys.includes(key))?.[2] ?? (name && (() => giveLabel(name, event.shiftKey)));
  if (!act) return;
  event.preventDefault();
  // A key held down may move about, but must not pass judgement on clips that nobody saw.
  if (!event.repeat || (/^(arrow.*|[jk,.])$/.test(key) && !turns.waiting)) inTurn(act);
}

for (const [id, , act] of ACTIONS) if (id) $(id).onclick = onSingleClick(() => act());
for (const tab of Object.keys(TABS)) $(`tab-${tab}`).onclick = () => showTab(tab);
for (const id of CONTROLS) $(id)[id === "search" ? "oninput" : "onchange"] = () => inTurn(rankAndOpen, false);
$("show-help").onclick = () => $("help").showModal();
$("cancel-naming").onclick = () => $("naming").close();
$("speed").onchange = () => setPlaying(player.playing);
$("sample-order").hidden = !data.sample.length;
addEventListener("keydown", onKey);
// After the mouse has used a control, the keys go back to reviewing.
let pointing = false;
let touched = false;
addEventListener("pointerdown", () => (touched = pointing = true));
addEventListener("keydown", () => ([touched, pointing] = [true, false]));
addEventListener("click", ({ target }) => pointing && target.closest("button")?.blur());
addEventListener("change", ({ target }) => pointing && target.matches("select") && target.blur());
addEventListener("pagehide", () => view.clip && rememberPlace());

let firstPlace = recall("place");
await inTurn(async () => {
  await keeper.start();
  drawSummary();
  // A sample is drawn in order to be reviewed.
  const sampling = data.sample.some((name) => !clips.has(name) || !isFinished(clips.get(name)));
  await goTo((firstPlace ??= sampling ? { order: "sample" } : {}));
  if (!keeper.loading && ![...clips.values()].some(isReadable)) showTab("problems");
}, false);
document.body.dataset.ready = Math.round(performance.now());
