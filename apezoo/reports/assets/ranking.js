// Why a clip stands where it does. Each order gives a clip its `claim`: a value, and the bout that
// earns it. Bouts count as they now are, so a rejected track earns nothing.

// In thousandths, as the model's scores are.
const CERTAIN = 1000;
const FAR = 1e6;
const NO_CLAIM = { value: -1 };

function best(clip, valueOf) {
  let claim = NO_CLAIM;
  for (const lane of clip.lanes) {
    for (const bout of lane.bouts) {
      const found = valueOf(lane, bout);
      if (found?.value > claim.value) claim = { lane, bout, time: bout.start, ...found };
    }
  }
  return claim;
}

// A behaviour's highest score in a bout, and when.
function scoreFor(name, lane, bout) {
  if (bout.verdict) return bout.labels.includes(name) ? { name, value: CERTAIN } : null;
  const place = behaviours.get(name);
  const [peak, time] = lane.peaks?.[place] ?? [];
  if (bout.start <= time && time < bout.end) return { name, value: peak, time };
  return (
    lane.peaks &&
    place < labels.length && { name, value: bout.likeliest.find(([n]) => n === place)?.[1] ?? 0 }
  );
}

// A bout is as rare as its score, times log(1 / its behaviour's share of the time).
function rarityClaims() {
  const { spent, observed } = budgetOf([...clips.values()], true);
  const surprise = (name) =>
    kinds.get(name) === "none" ? 0 : Math.log((observed + 1) / ((spent[behaviours.get(name)] ?? 0) + 1));
  return (clip) =>
    best(clip, (lane, bout) => {
      const claims = bout.labels.map((name) => {
        const shown = bout.verdict ? CERTAIN : bout.likeliest.find(([n]) => labels[n] === name)[1];
        return { name, shown, value: shown * surprise(name) };
      });
      return claims.sort((a, b) => b.value - a.value)[0];
    });
}

// Doubt is averaged over the clip, and a reviewed bout has none.
function doubtClaim(clip) {
  const scored = boutsIn(clip.lanes.filter((lane) => lane.peaks)).map(([, bout]) => bout);
  const sum = (weight) => scored.reduce((total, bout) => total + (bout.end - bout.start) * weight(bout), 0);
  const claim = best(clip, (_, bout) => ({ value: bout.doubt }));
  if (!claim.bout) return claim;
  const value = sum((bout) => bout.doubt ?? 0) / sum(() => 1);
  return { ...claim, value, text: "doubt", shown: value };
}

// Whether a track is the study animal at all is the first thing to settle, and what is done is last.
function asQueue(claimOf) {
  return (clip) => {
    const lane = clip.lanes.find(isDoubtful);
    if (!lane) {
      const claim = claimOf(clip);
      return isFinished(clip) ? { ...claim, value: claim.value - FAR } : claim;
    }
    const bout = lane.bouts.find((each) => !each.verdict);
    const { name, score: shown } = lane.naming;
    return { value: FAR - shown, lane, bout, time: bout.start, text: `${words(name)}?`, shown };
  };
}

const samplePlaces = new Map(data.sample.map((name, place) => [name, place]));
const similar = { example: null, distances: new Map() };

function claimsFor(order) {
  if (order.startsWith(":"))
    return (clip) => best(clip, (lane, bout) => scoreFor(order.slice(1), lane, bout));
  if (order === "doubt") return asQueue(doubtClaim);
  const rarity = rarityClaims();
  if (order === "rarity") return asQueue(rarity);
  const valueOf = {
    name: () => 0,
    sample: (clip) => -samplePlaces.get(clip.name),
    similar: (clip) => (clip.name === similar.example ? 1 : -(similar.distances.get(clip.name) ?? 1e12)),
  }[order];
  // These orders say nothing of bouts, so a clip opens at its first that is not reviewed.
  return (clip) => ({ ...rarity(clip), value: valueOf(clip), bout: undefined });
}

async function measureFrom(example) {
  const { names, bytes } = await keeper.sketches();
  const sketches = Int8Array.from(atob(bytes), (letter) => letter.charCodeAt(0));
  const [width, own] = [sketches.length / names.length, names.indexOf(example)];
  const distance = (row) => {
    let sum = 0;
    for (let n = 0; n < width; n++) sum += (sketches[row * width + n] - sketches[own * width + n]) ** 2;
    return sum;
  };
  Object.assign(similar, {
    example,
    distances: new Map(own < 0 ? [] : names.map((name, row) => [name, distance(row)])),
  });
}
