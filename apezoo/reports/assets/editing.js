// What a reviewer can do to the chosen bout.

function drawEditor() {
  const { lane, bout } = view;
  const middle = (bout.start + bout.end) / 2;
  const run = lane.runs.find((each) => each.start <= middle && middle < each.end);
  const guesses = run?.likeliest?.map(([place, value]) => `${words(labels[place])} ${score(value)}`);
  fill($("selection"), [
    `${laneName(lane)}, ${clock(bout.start)}–${clock(bout.end)}: `,
    h("b", {}, boutText(bout), bout.verdict && ` (${bout.verdict})`),
    guesses && h("span", { className: "quiet" }, " The model's scores:", guesses.map((guess) => h("span", {}, ` ${guess}`))),
  ]);
  const buttons = [...behaviours].map(([name, place]) => {
    const properties = {
      title: data.behaviours[place]?.[1] ?? "",
      aria: { pressed: bout.labels.includes(name) },
      onclick: (event) => giveLabel(name, event.shiftKey),
    };
    const key = place < 10 && h("kbd", {}, String((place + 1) % 10));
    return h("button", properties, swatch(name), `${words(name)} `, key);
  });
  fill($("palette"), buttons);
  fill($("behaviour-names"), [...behaviours.keys()].map((value) => h("option", { value })));
  $("undo").disabled = !undoable.length;
  $("withdraw").disabled = !bout.verdict;
}

// `choices` holds a lane, a bout and its behaviours, and perhaps a verdict.
function decide(choices, message) {
  const marks = choices.flatMap(([lane, bout, names, verdict]) => {
    const runs = lane.runs.filter((run) => run.start < bout.end && bout.start < run.end);
    const agreed = runs.length && runs.every((run) => sameLabels(run.labels, names));
    return marksFor(view.clip, lane, bout, names, verdict ?? (agreed ? "confirmed" : "corrected"));
  });
  if (!marks.length) return;
  save(view.clip, marks);
  refresh(view.lane, view.time);
  toast(`${message}. Z undoes it.`);
}

function refresh(lane, time) {
  choose(lane, time);
  redrawCard(view.clip);
  drawProgress();
}

// Agreeing that a clip is blank gives no label.
const agreeing = ([lane, bout]) => [lane, bout, bout.labels, bout.unwatched ? "excluded" : undefined];

function confirmBout() {
  const { lane, bout } = view;
  if (!bout.verdict) decide([agreeing([lane, bout])], `Confirmed ${boutText(bout)}`);
  goOn();
}

function confirmClip() {
  const open = allBouts(view.clip).filter(([, bout]) => !bout.verdict);
  decide(open.map(agreeing), `Confirmed ${count(open.length, "bout")}`);
  stepClip(1);
}

function giveLabel(name, wholeAnimal) {
  const { lane, bout } = view;
  const on = !data.multiLabel || !bout.labels.includes(name);
  const choices = (wholeAnimal ? boutsOf(lane) : [bout]).map((each) => {
    const others = data.multiLabel ? each.labels.filter((other) => other !== name) : [];
    return [lane, each, on ? [...others, name] : others];
  });
  decide(choices, `${laneName(lane)}: ${on ? "" : "no "}${words(name)}`);
  if (!data.multiLabel) goOn();
}

function giveTypedLabel() {
  const text = $("typed").value.trim();
  const key = (name) => name.normalize("NFKC").toLowerCase().replace(/[\s_-]+(?=.)/g, "_");
  const known = [...behaviours.keys()].find((name) => key(name) === key(text));
  $("typed").value = "";
  $("typed").blur();
  if (text) giveLabel(behaviours.has(text) ? text : (known ?? text), false);
}

function excludeAnimal() {
  const { lane } = view;
  decide(boutsOf(lane).map((bout) => [lane, bout, [], "excluded"]), `${laneName(lane)} is left out`);
  goOn();
}

function withdrawLabel() {
  if (view.bout.verdict) decide([[view.lane, view.bout, [], "withdrawn"]], "Cleared");
}

function splitBout() {
  const { lane, bout, time } = view;
  if (time <= bout.start || time >= bout.end) return toast("Move the playhead into the bout first.");
  lane.cuts = [...lane.cuts, time].sort((a, b) => a - b);
  choose(lane, time);
}

function undo() {
  if (!undoable.length) return toast("There is nothing to undo. Clear removes a label.");
  const { clip, first } = takeBack();
  const lane = clip.lanes.find((each) => each.id === first.track);
  openClip(clip, lane, first.start);
  refresh(lane, first.start);
  toast("Undone.");
}

function placeAmong(bouts) {
  return bouts.findIndex(([lane, bout]) => lane === view.lane && bout.start === view.bout.start);
}

function stepBout(step) {
  const bouts = allBouts(view.clip);
  const [lane, bout] = bouts.at((placeAmong(bouts) + step) % bouts.length);
  choose(lane, bout.start);
}

// To the clip's next bout that is not reviewed, or else to the next clip.
function goOn() {
  const bouts = allBouts(view.clip);
  const place = placeAmong(bouts);
  const next = [...bouts.slice(place), ...bouts.slice(0, place)].find(([, bout]) => !bout.verdict);
  if (next) choose(next[0], next[1].start);
  else stepClip(1);
}
