"""From the views of a scene to the one picture that a glasses-free 3D panel shows.

    pattern = cuseal.interleave.looking_glass(48, "visual.json")
    panel = pattern.interleave_quilt(quilt, tiles=(8, 6))

A picture is an array of (height, width, 3 or 4), uint8 or float32. A batch has one more axis.
"""

from cuseal.interleave._calibration import Calibration
from cuseal.interleave._layouts import lens, looking_glass, mask, seven_views, stereo
from cuseal.interleave._pattern import Pattern

__all__ = ["Calibration", "Pattern", "lens", "looking_glass", "mask", "seven_views", "stereo"]
