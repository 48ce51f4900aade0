// Time budgets. They equal the results folder's tables.

const byCamera = () =>
  new Map([...Map.groupBy(clips.values(), (clip) => clip.camera)].sort(([a], [b]) => byName(a, b)));

// The class of watched time in which nothing happens, if the model has one.
const idle = labels.findIndex((name) => kinds.get(name) === "none");

function budgetOf(members, corrected = $("with-corrections").checked) {
  const spent = Array(behaviours.size).fill(0);
  const budget = { spent, bouts: [...spent], observed: 0, reviewed: 0, unsure: 0 };
  for (const lane of members.flatMap((clip) => clip.lanes)) {
    let last;
    for (const bout of corrected ? lane.bouts : lane.runs) {
      const length = bout.end - bout.start;
      if (bout.state === "unsure") budget.unsure += length;
      if (!isLabelled(bout)) continue;
      budget.observed += length;
      if (bout.verdict) budget.reviewed += length;
      for (const name of bout.labels) {
        if (kinds.get(name) === "none") continue;
        if (kinds.get(name) !== "point") spent[behaviours.get(name)] += length;
        if (!length || last?.end !== bout.start || !last.labels.includes(name))
          budget.bouts[behaviours.get(name)]++;
      }
      if (idle >= 0 && bout.labels.every((name) => ["point", "none"].includes(kinds.get(name))))
        spent[idle] += length;
      if (length) last = bout;
    }
  }
  return budget;
}

function shareText(part, whole) {
  if (!part) return whole ? "0" : "–";
  return part < whole / 1000 ? "<0.1%" : `${((100 * part) / whole).toFixed(1)}%`;
}

function budgetTable(headings, rows) {
  const names = [...behaviours];
  const cells = ([first, { spent, observed, reviewed, unsure }]) => {
    const bars = names.map(([name, n]) =>
      h("i", { style: { width: percent(spent[n], observed || 1), background: colourOf(name) } }),
    );
    const shares = names.map(([name, n]) => {
      const background = `color-mix(in srgb, ${colourOf(name)} ${percent(0.55 * spent[n], observed || 1)}, transparent)`;
      const properties = {
        className: spent[n] ? "" : "quiet",
        title: duration(spent[n]),
        style: { background },
      };
      return h("td", properties, shareText(spent[n], observed));
    });
    const stack = !data.multiLabel && h("div", { className: "stack" }, bars);
    const facts = [
      ...first,
      duration(observed),
      unsure ? duration(unsure) : "–",
      shareText(reviewed, observed),
      stack,
    ];
    return [facts.map((fact) => h("td", {}, fact)), shares];
  };
  const columns = names.map(([name]) => [words(name), swatch(name)]);
  return table([...headings, "Observed", "Unsure", "Reviewed", "", ...columns], rows.map(cells));
}

function drawBudgets() {
  const { spent, bouts, observed, unsure } = budgetOf([...clips.values()]);
  $("unsure-time").textContent = unsure
    ? `The model could not tell for another ${duration(unsure)}, which is in no share.`
    : "";
  const most = Math.max(...spent, 1);
  const ranked = [...behaviours].sort((a, b) => spent[b[1]] - spent[a[1]]);
  fill(
    $("overall"),
    ranked.map(([name, n]) => [
      link([swatch(name), words(name)], () => inTurn(() => goTo({ order: `:${name}` }))),
      h("i", { style: { width: percent(spent[n], most), background: colourOf(name) } }),
      h("span", {}, h("b", {}, shareText(spent[n], observed))),
      h("span", { className: "quiet" }, duration(spent[n])),
      h("span", { className: "quiet" }, count(bouts[n], "bout")),
    ]),
  );
  paged($("camera-pages"), [...byCamera()], 0, (shown) => {
    const rows = shown.map(([camera, members]) => {
      const failed = members.filter((clip) => clip.status === "failed").length;
      const name = link(camera, () => inTurn(() => goTo({ camera })));
      return [[name, String(members.length), String(failed)], budgetOf(members)];
    });
    fill($("by-camera"), [budgetTable(["Camera", "Videos", "Failed"], rows)]);
  });
  drawVideoBudgets();
}

const observedClips = () =>
  (byCamera().get($("budget-camera").value) ?? [...clips.values()])
    .filter((clip) =>
      clip.lanes.some((lane) => ($("with-corrections").checked ? lane.bouts : lane.runs).some(isLabelled)),
    )
    .sort((a, b) => (a.id ?? 0) - (b.id ?? 0));

function drawVideoBudgets() {
  paged($("video-pages"), observedClips(), 0, (shown) => {
    const open = ({ name, camera }) => inTurn(() => goTo({ order: "name", camera, name }));
    const rows = shown.map((clip) => [[link(clip.name, () => open(clip))], budgetOf([clip])]);
    fill($("by-video"), [budgetTable(["Video"], rows)]);
  });
}

// Each group is its cells under `keys`, and its clips.
function downloadBudgets(keys, groups) {
  const rows = groups.flatMap(([cells, members]) => {
    const { spent, bouts, observed, reviewed, unsure } = budgetOf(members);
    return [...behaviours].map(([name, n]) => {
      const share = observed && kinds.get(name) !== "point" ? Number((spent[n] / observed).toFixed(6)) : null;
      return [
        ...cells,
        name,
        bouts[n],
        spent[n] / 1000,
        observed / 1000,
        share,
        reviewed / 1000,
        unsure / 1000,
      ];
    });
  });
  const header = [...keys, "behaviour", "bouts", "seconds", "observed_s", "share", "reviewed_s", "unsure_s"];
  const source = $("with-corrections").checked ? "reviewed" : "model";
  downloadCsv(`${source}_budget_by_${keys[0]}.csv`, [header, ...rows]);
}

$("with-corrections").onchange = drawBudgets;
$("budget-camera").onchange = drawVideoBudgets;
$("download-cameras").onclick = () =>
  downloadBudgets(
    ["camera"],
    [...byCamera()].map(([camera, members]) => [[camera], members]),
  );
$("download-videos").onclick = () =>
  downloadBudgets(
    ["video", "camera"],
    observedClips().map((clip) => [[clip.name, clip.camera], [clip]]),
  );
