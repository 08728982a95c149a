"""This package tells classes from the noise of lossy compression, anti-aliasing and smooth resizing.

`evidence.survey` collects evidence from one mask, and `verdict.find_noise` weighs the evidence of all masks.
"""
