"""A video whose picture and sound both tell the time."""

import av
import numpy as np

RATE = 16_000


def tone(seconds):
    """Silent for a second, then a note that grows louder."""
    return np.sin(2 * np.pi * 441.3 * seconds) * 1000 * seconds * (seconds > 1)


def sound_film(path, codec, seconds, size=(64, 48), fps=10):
    """Its grey starts at 20, and grows by ten each second."""
    with av.open(str(path), "w") as container:
        picture = container.add_stream(codec, fps, {"qmax": "2"})
        picture.codec_context.width, picture.codec_context.height = size
        picture.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        sound = container.add_stream("pcm_s16le", RATE, layout="mono")
        for n in range(seconds * fps):
            grey = np.full((*size[::-1], 3), 20 + 10 * n // fps, np.uint8)
            container.mux(picture.encode(av.VideoFrame.from_ndarray(grey, "rgb24")))
            samples = np.arange(n * RATE // fps, (n + 1) * RATE // fps)
            wave = av.AudioFrame.from_ndarray(
                tone(samples / RATE).astype("i2")[None], "s16", "mono"
            )
            wave.sample_rate, wave.pts = RATE, int(samples[0])
            container.mux(sound.encode(wave))
        container.mux(picture.encode(None))
