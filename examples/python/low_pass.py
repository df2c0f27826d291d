"""Takes the high frequencies out of a 16-bit WAV recording.

Usage: python low_pass.py IN.wav OUT.wav HERTZ
"""

import sys
import wave

import numpy as np

import cuseal

TAPS = 255

if len(sys.argv) != 4:
    sys.exit(__doc__)
with wave.open(sys.argv[1]) as recording:
    layout = recording.getparams()
    if layout.sampwidth != 2 or layout.nframes == 0:
        sys.exit(f"{sys.argv[1]} must hold 16-bit samples")
    frames = np.frombuffer(recording.readframes(layout.nframes), "<i2")

channels = frames.reshape(-1, layout.nchannels).T.astype("f4")
taps = np.sinc(2 * float(sys.argv[3]) / layout.framerate * (np.arange(TAPS) - TAPS // 2))
taps *= np.blackman(TAPS)
filtered = cuseal.fft.convolve(channels, (taps / taps.sum()).astype("f4"), "same", device="auto")

with wave.open(sys.argv[2], "w") as result:
    result.setparams(layout)
    result.writeframes(filtered.T.round().clip(-32768, 32767).astype("<i2").tobytes())
