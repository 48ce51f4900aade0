// Time budgets. Without corrections they equal the tables that `apezoo predict` wrote.

const cameras = new Map([...Map.groupBy(clips, (clip) => clip.camera)].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true })));

function budgetOf(members) {
  const corrected = $("with-corrections").checked;
  const spent = Array(behaviours.size).fill(0);
  const budget = { spent, bouts: [...spent], observed: 0, reviewed: 0 };
  for (const lane of members.flatMap((clip) => clip.lanes)) {
    let last;
    for (const bout of corrected ? boutsOf(lane) : lane.runs) {
      if (bout.unwatched || bout.verdict === "excluded") continue;
      budget.observed += bout.end - bout.start;
      if (bout.verdict) budget.reviewed += bout.end - bout.start;
      for (const name of bout.labels) {
        spent[behaviours.get(name)] += bout.end - bout.start;
        if (last?.end !== bout.start || !last.labels.includes(name)) budget.bouts[behaviours.get(name)]++;
      }
      last = bout;
    }
  }
  return budget;
}

function shareText(part, whole) {
  if (!part) return whole ? "0" : "–";
  return part < whole / 1000 ? "<0.1%" : `${((100 * part) / whole).toFixed(1)}%`;
}

function budgetTable(headings, rows) {
  const names = [...behaviours.keys()];
  const cells = ([first, { spent, observed, reviewed }]) => {
    const bars = names.map((name, n) =>
      h("i", { style: { width: percent(spent[n], observed || 1), background: colourOf(name) } }),
    );
    const shares = names.map((name, n) => {
      const background = `color-mix(in srgb, ${colourOf(name)} ${percent(0.55 * spent[n], observed || 1)}, transparent)`;
      const properties = { className: spent[n] ? "" : "quiet", title: duration(spent[n]), style: { background } };
      return h("td", properties, shareText(spent[n], observed));
    });
    const stack = !data.multiLabel && h("div", { className: "stack" }, bars);
    const facts = [...first, duration(observed), shareText(reviewed, observed), stack];
    return [facts.map((fact) => h("td", {}, fact)), shares];
  };
  const columns = names.map((name) => [words(name), swatch(name)]);
  return table([...headings, "Observed", "Reviewed", "", ...columns], rows.map(cells));
}

function drawBudgets() {
  const { spent, bouts, observed } = budgetOf(clips);
  const most = Math.max(...spent, 1);
  const ranked = [...behaviours].sort((a, b) => spent[b[1]] - spent[a[1]]);
  fill($("overall"), ranked.map(([name, n]) => [
    n < labels.length
      ? link([swatch(name), words(name)], () => showClips({ order: String(n) }))
      : h("div", {}, swatch(name), words(name)),
    h("i", { style: { width: percent(spent[n], most), background: colourOf(name) } }),
    h("span", {}, h("b", {}, shareText(spent[n], observed))),
    h("span", { className: "quiet" }, duration(spent[n])),
    h("span", { className: "quiet" }, count(bouts[n], "bout")),
  ]));
  paged($("camera-pages"), [...cameras], 0, (shown) => {
    const rows = shown.map(([camera, members]) => {
      const failed = members.filter((clip) => clip.status === "failed").length;
      const name = link(cameraName(camera), () => showClips({ camera }));
      return [[name, String(members.length), String(failed)], budgetOf(members)];
    });
    fill($("by-camera"), [budgetTable(["Camera", "Videos", "Failed"], rows)]);
  });
  drawVideoBudgets();
}

const observedClips = (members) => members.filter((clip) => clip.peaks || hasLabels(clip));

function drawVideoBudgets() {
  const members = observedClips(cameras.get($("budget-camera").value) ?? clips);
  paged($("video-pages"), members, 0, (shown) => {
    const open = (clip) => {
      showClips({ order: "name", camera: clip.camera });
      openRanked(clip);
    };
    const rows = shown.map((clip) => [[link(clip.name, () => open(clip))], budgetOf([clip])]);
    fill($("by-video"), [budgetTable(["Video"], rows)]);
  });
}

function downloadBudgets(kind, groups) {
  const rows = groups.flatMap(([key, members]) => {
    const { spent, bouts, observed, reviewed } = budgetOf(members);
    return [...behaviours].map(([name, n]) => {
      const share = observed ? Number((spent[n] / observed).toFixed(6)) : null;
      return [key, name, bouts[n], spent[n] / 1000, observed / 1000, share, reviewed / 1000];
    });
  });
  const header = [kind, "behaviour", "bouts", "seconds", "observed_s", "share", "reviewed_s"];
  const source = $("with-corrections").checked ? "reviewed" : "model";
  downloadCsv(`${source}_budget_by_${kind}.csv`, [header, ...rows]);
}
