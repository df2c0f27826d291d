"""Draws seven views of three discs, interleaves them, and shows what two eyes would see.

Usage: lenticular.py OUT.png. From the left: the eye at view 0, the panel, and the eye at view 6.
"""

import sys

import numpy as np
from PIL import Image, ImageDraw

from cuseal import interleave

SIZE = (280, 210)
# The colour, the centre, and how far the disc moves from one view to the next: nearer, more.
DISCS = [("#2a6fdb", (80, 80), -5), ("#f2b134", (140, 105), 0), ("#e5484d", (200, 130), 5)]


def draw(view: int) -> Image.Image:
    image = Image.new("RGB", SIZE, "#10141c")
    for colour, (x, y), parallax in DISCS:
        x -= parallax * (view - 3)
        ImageDraw.Draw(image).ellipse((x - 45, y - 45, x + 45, y + 45), colour)
    return image


if len(sys.argv) != 2:
    sys.exit(__doc__)
pattern = interleave.seven_views()
panel = pattern.interleave([np.asarray(draw(view)) for view in range(7)], device="auto")
strip = np.hstack([pattern.eye(panel, 0), panel, pattern.eye(panel, 6)])
Image.fromarray(strip).save(sys.argv[1], optimize=True)
