// Videos that could not be read, or only in part.

const problems = () =>
  ["failed", "partial"].flatMap((status) => [...clips.values()].filter((clip) => clip.status === status));

function drawProblems() {
  paged($("problem-pages"), problems(), 0, (shown) => {
    const rows = shown.map((clip) => [clip.name, clip.status, clip.message].map((text) => h("td", {}, text)));
    const content = rows.length
      ? table(["Video", "Status", "Cause"], rows)
      : "Every video was read to its end.";
    fill($("problem-table"), [content]).style.marginTop = "10px";
  });
}
