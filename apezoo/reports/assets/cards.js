// A clip's card in the list: a picture, its timelines, and why it stands where it does.

function drawCards(page) {
  paged($("clip-pages"), list.clips, page, (shown) => {
    list.cards = new Map(shown.map((clip) => [clip, card(clip)]));
    const nothing = !shown.length && h("p", { className: "quiet" }, "No clip matches.");
    fill($("cards"), [[...list.cards.values()], nothing]).scrollTop = 0;
  });
}

// A card's headline, and the score beside it.
function reason(clip, { name, text, value, shown = value }) {
  if ($("order").value === "similar" && clip.name === similar.example) return ["the example"];
  if (text) return [text, score(shown)];
  if (name) return [[swatch(name), words(name)], shown === CERTAIN && hasLabels(clip) ? "✓" : score(shown)];
  const bouts = boutsIn(clip.lanes.filter(isShown)).filter(([, bout]) => bout.verdict !== "overruled");
  const named = bouts.filter(([each]) => each.tracked && speciesOf(each) !== "nothing");
  const telling = bouts.find(([, bout]) => isLabelled(bout)) ?? named[0] ?? bouts.at(-1);
  return [telling ? boutText(clip, ...telling) : "nothing coded"];
}

function card(clip, picture) {
  const claim = list.claimOf(clip);
  const lanes = clip.lanes.filter(isShown);
  const strips = lanes.slice(0, 6).map((lane) =>
    h(
      "span",
      {},
      lane.bouts.slice(0, 200).map((bout) => h("i", { style: boutStyle(bout, clip) })),
    ),
  );
  const present = lanes.filter(
    (lane) =>
      lane.tracked &&
      speciesOf(lane) !== "nothing" &&
      (lane.named || !lane.bouts.every((bout) => bout.earlier)),
  );
  const species = [...new Set(present.map(speciesOf))].filter(Boolean).map(words);
  const facts = [
    clip.status === "partial" && "damaged",
    present.length > 1 && `${present.length} tracks`,
    ...species,
  ];
  const { start, end } = claim.bout ?? lanes[0]?.bouts[0] ?? NOTHING_CODED;
  const [headline, figure] = reason(clip, claim);
  const properties = {
    className: "card",
    title: clip.name,
    tabIndex: -1,
    aria: { current: clip === view.clip },
    onclick: () => inTurn(() => openRanked(clip)),
  };
  return h("button", properties, [
    // Early in the bout, because decoding must start from the beginning.
    picture ?? keeper.picture(clip, Math.min((start + end) / 2, start + 1000)),
    h("span", { className: "strips" }, strips),
    h(
      "span",
      { className: "reason" },
      h("b", {}, headline),
      figure && h("b", { className: "figure" }, figure),
    ),
    h("span", {}, clip.name.split("/").at(-1)),
    h("span", { className: "quiet" }, [clip.camera, ...facts.filter(Boolean)].join(" · ")),
    hasLabels(clip) &&
      h("span", { className: "tick" }, clip.coded ? "✓ coded" : isFinished(clip) ? "✓ done" : "begun"),
  ]);
}

function redrawCard(clip) {
  if (!list.cards.has(clip)) return;
  const fresh = card(clip, list.cards.get(clip).querySelector("img"));
  list.cards.get(clip).replaceWith(fresh);
  list.cards.set(clip, fresh);
}

function markCurrentCard() {
  const place = list.clips.indexOf(view.clip);
  if (place >= 0 && !list.cards.has(view.clip)) drawCards(Math.floor(place / PAGE_SIZE));
  for (const [clip, each] of list.cards) each.setAttribute("aria-current", clip === view.clip);
  list.cards.get(view.clip)?.scrollIntoView({ block: "nearest" });
}
