// The keeper for a page from `apezoo review`. The page shows a decision only once the server has
// it on disk, and shows it as the server read it back.

const POLL_EVERY = 2000;
const PATIENCE = 20e3;
const GONE =
  "The review server does not answer. Your earlier decisions are saved; run apezoo review again, and open its new address.";

let since = 0;
let asideCount = 0;

const keeper = {
  async start() {
    await poll();
    while (keeper.loading && !clips.size) await poll();
    keepPolling();
  },

  loading: true,
  aside: () => asideCount,
  sketches: async () => (await ask("sketches")).json(),

  async refresh(clip) {
    if (view.clip?.news) showChanges([admit(view.clip.news)]);
    const before = clip.version;
    admit(await (await ask(`clips/${clip.id}`)).json());
    if (clip.version !== before) showChanges([clip]);
  },

  // False if someone else has changed the clip, which now shows what they did.
  async save(clip, bouts) {
    const body = JSON.stringify({ version: clip.version, bouts });
    const response = await ask(`clips/${clip.id}`, {
      method: "POST",
      body,
      headers: { "Content-Type": "application/json" },
    });
    admit(await response.json());
    return response.ok;
  },

  sources(clip) {
    const parts = { address: `clips/${clip.id}/parts`, attach: streamParts };
    return isNative(clip) && !clip.needsParts ? [{ address: `clips/${clip.id}/original` }, parts] : [parts];
  },

  // Have the server convert the first seconds that will be seen of a clip.
  async prepare(clip, time) {
    if (isNative(clip) && !view.clip.needsParts) return;
    const current = view.clip;
    for (const second of secondsAhead(clip, time).slice(0, 2)) {
      if (view.clip === current) await ask(`clips/${clip.id}/parts/${second}`).catch(() => {});
    }
  },

  whyUnplayable: (clip) => clip.fault ?? "This browser cannot play H.264 video.",

  picture(clip, time) {
    const image = h("img", { alt: "" });
    image.dataset.address = `clips/${clip.id}/stills/${Math.round(time)}`;
    pictureWatch.observe(image);
    return image;
  },
};

const isNative = (clip) => data.native.some((suffix) => clip.name.toLowerCase().endsWith(suffix));

async function ask(address, options) {
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE), ...options }).catch(
    () => null,
  );
  if (response?.ok || response?.status === 409) return response;
  const answer = await response?.json().catch(() => null);
  throw new Refusal(
    answer?.error ?? (response?.status === 500 ? "The server failed; its terminal says why." : GONE),
  );
}

// Clips that have been read since the last time, and what other tabs and people have decided.
async function poll() {
  const news = await (await ask(`changes/${since}`)).json();
  const finished = keeper.loading && !news.loading;
  [since, asideCount, keeper.loading] = [news.since, news.aside, news.loading];
  const changed = news.clips.filter(({ name, version }) => clips.get(name)?.version !== version);
  // The open clip never changes under a reviewer's hands; a decision on it would be refused.
  for (const described of news.clips) if (described.name === view.clip?.name) view.clip.news = described;
  const admitted = changed.filter(({ name }) => name !== view.clip?.name).map(admit);
  if (!document.body.dataset.ready) return;
  if (admitted.length || finished) showChanges(admitted);
  if (finished) inTurn(showAllLoaded, false);
}

async function keepPolling() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_EVERY));
    await poll().then(
      () => alarm("unkept"),
      (error) => alarm("unkept", error.message),
    );
  }
}

// Pictures are fetched one at a time as they come into view, and never hold up a decision.
const picturesWanted = new Set();
const picturesFetched = new Map();
let fetchingPictures = false;
const pictureWatch = new IntersectionObserver(async (entries) => {
  for (const { target, isIntersecting } of entries) {
    if (picturesFetched.has(target.dataset.address)) showPicture(target);
    else picturesWanted[isIntersecting ? "add" : "delete"](target);
  }
  if (fetchingPictures) return;
  fetchingPictures = true;
  for (const image of picturesWanted) {
    const { address } = image.dataset;
    const blob = await ask(address)
      .then((response) => response.blob())
      .catch(() => null);
    picturesFetched.set(address, blob && URL.createObjectURL(blob));
    showPicture(image);
  }
  fetchingPictures = false;
});

function showPicture(image) {
  const found = picturesFetched.get(image.dataset.address);
  Object.assign(image, found ? { src: found } : { hidden: true });
  picturesWanted.delete(image);
  pictureWatch.unobserve(image);
}
