// Playing what the browser cannot: the server converts one second at a time, around the playhead.

const PART_TYPE = 'video/mp4; codecs="avc1.42c020, flac"';
const SECONDS_AHEAD = 6;

function secondsAhead(clip, time) {
  const first = Math.floor(time / 1000);
  return Array.from({ length: SECONDS_AHEAD }, (_, n) => first + n).filter(
    (second) => 1000 * second < clip.length,
  );
}

const nextEvent = (target, ...types) =>
  new Promise((resolve) => {
    const stop = new AbortController();
    for (const type of types)
      target.addEventListener(type, () => resolve(stop.abort()), { signal: stop.signal });
  });

// Feeds the video element until it is given another source.
async function streamParts(clip, address) {
  const media = new MediaSource();
  const own = (video.src = URL.createObjectURL(media));
  clip.needsParts = true;
  await nextEvent(media, "sourceopen");
  URL.revokeObjectURL(own);
  try {
    const buffer = media.addSourceBuffer(PART_TYPE);
    media.duration = clip.length / 1000;
    // The browser drops old parts by itself when its memory is full.
    const holds = (second, { buffered } = buffer) =>
      Array.from({ length: buffered.length }).some(
        (_, n) => buffered.start(n) < second + 0.2 && second + 0.8 < buffered.end(n),
      );
    while (video.src === own) {
      const ahead = secondsAhead(clip, view.time);
      const second = ahead.find((each) => !holds(each));
      if (second === undefined) {
        if (1000 * (ahead.at(-1) + 1) >= clip.length && media.readyState === "open") media.endOfStream();
        await nextEvent(video, "timeupdate", "seeking", "emptied");
        continue;
      }
      const part = await (await ask(`${address}/${second}`)).arrayBuffer();
      if (video.src !== own) return;
      buffer.timestampOffset = second;
      buffer.appendBuffer(part);
      await nextEvent(buffer, "updateend");
      if (!holds(second)) throw new Error("The browser did not take the part.");
      // The end of the stream shortens the video to what has been fetched.
      if (media.duration < clip.length / 1000) media.duration = clip.length / 1000;
    }
  } catch (error) {
    if (video.src !== own) return;
    if (error instanceof Refusal) clip.fault = error.message;
    nextSource();
  }
}
