// The panel beside the picture, and the question of a track's species.

const isTyping = () => Boolean($("typed").value.trim()) || $("naming").open;
const nameKey = (name) =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]+(?=.)/g, "_");
const spelling = (text, known) =>
  known.includes(text) ? text : (known.find((name) => nameKey(name) === nameKey(text)) ?? text);

function drawEditor() {
  const { clip, lane, bout } = view;
  const guesses = runUnder(lane, bout)?.likeliest?.map(
    ([place, value]) => `${words(labels[place])} ${score(value)}`,
  );
  const verdict = { coded: "your own coding", overruled: "" }[bout.verdict] ?? bout.verdict;
  fill($("selection"), [
    h("span", {}, `${laneName(lane)}, ${clock(bout.start)}–${clock(bout.end)}: `),
    h("b", {}, boutText(clip, lane, bout), verdict && verdict !== "excluded" && ` (${verdict})`),
    guesses && h("span", { className: "quiet" }, ` Model: ${guesses.join(", ")}`),
  ]);
  const buttons = [...behaviours].map(([name, place]) => {
    const properties = {
      title: data.behaviours[place]?.[2] ?? "",
      aria: { pressed: bout.labels.includes(name) },
      onclick: onSingleClick((event) => giveLabel(name, event.shiftKey)),
    };
    const key = place < 10 && h("kbd", {}, String((place + 1) % 10));
    return h("button", properties, swatch(name), `${words(name)} `, key);
  });
  fill($("palette"), buttons);
  fill(
    $("behaviour-names"),
    [...behaviours.keys()].map((value) => h("option", { value })),
  );
  $("undo").disabled = !undoable.length;
  $("withdraw").disabled = !isEditable(bout) || !bout.verdict;
  $("join").disabled = !neighbour();
  $("species").disabled = !lane.tracked;
  $("missed").disabled = clip.coded || clip.lanes.some((each) => each.peaks && !each.id);
  $("more").disabled = !clip.lanes.some((each) => each.peaks);
}

// Each species that is listed or in the results, and whether it is the study animal.
function knownSpecies() {
  const known = new Map(Object.entries(data.species));
  for (const clip of clips.values()) {
    for (const lane of clip.lanes) {
      if (lane.named && !known.has(lane.named))
        known.set(
          lane.named,
          lane.bouts.some((bout) => bout.verdict !== "excluded"),
        );
      if (lane.naming) known.set(lane.naming.name, lane.naming.study);
    }
  }
  return known;
}

function askSpecies() {
  const { lane } = view;
  if (!lane.tracked) return toast("Choose an animal's track first.");
  const known = knownSpecies();
  const given = () => spelling($("species-name").value.trim(), [...known.keys()]);
  fill(
    $("species-names"),
    [...known.keys()].sort(byName).map((value) => h("option", { value })),
  );
  $("naming-title").textContent = `What is ${laneName(lane)}?`;
  Object.assign($("species-name"), { value: "", placeholder: speciesOf(lane) });
  $("is-study").checked = false;
  $("species-name").oninput = () => ($("is-study").checked = Boolean(known.get(given())));
  $("naming").onsubmit = () => inTurn(() => nameSpecies(given(), $("is-study").checked), false);
  $("naming").showModal();
}
