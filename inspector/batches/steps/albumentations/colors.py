"""This module lists Albumentations' steps that change only the image's values. The survey knows what each takes."""

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.albumentations.common import check_holes, of_albumentations
from inspector.batches.steps.spec import Arguments, Call, StepType, symmetric

# Each row has a step's summary, and then the parameters that its form shows at first.
_ROWS = {
    "RandomBrightnessContrast": ("Changes brightness and contrast at random.", "brightness_limit", "contrast_limit"),
    "ColorJitter": ("Changes brightness, contrast, saturation and hue.", "brightness", "contrast", "saturation", "hue"),
    "HueSaturationValue": (
        "Shifts hue, saturation and value.",
        "hue_shift_limit",
        "sat_shift_limit",
        "val_shift_limit",
    ),
    "RGBShift": ("Shifts each of the three channels.", "r_shift_limit", "g_shift_limit", "b_shift_limit"),
    "RandomGamma": ("Changes the gamma at random.", "gamma_limit"),
    "RandomToneCurve": ("Bends the tone curve at random.", "scale"),
    "CLAHE": ("Equalizes the contrast locally.", "clip_limit"),
    "Equalize": ("Equalizes the histogram.",),
    "AutoContrast": ("Stretches the contrast.",),
    "InvertImg": ("Inverts the image.",),
    "Posterize": ("Keeps only the highest bits.", "num_bits"),
    "Solarize": ("Inverts the values above a threshold.", "threshold_range"),
    "ToSepia": ("Tints the image brown.",),
    "FancyPCA": ("Shifts the colors along their principal components.", "alpha"),
    "PlanckianJitter": ("Changes the color temperature.",),
    "HEStain": ("Varies the stain of a tissue slide.",),
    "ChannelShuffle": ("Swaps the channels at random.",),
    "ChannelDropout": ("Blanks random channels.", "channel_drop_range"),
    "ChromaticAberration": ("Shifts the colors apart, as a lens does.",),
    "Illumination": ("Lights the image unevenly.", "mode"),
    "PlasmaBrightnessContrast": ("Varies brightness and contrast in clouds.",),
    "PlasmaShadow": ("Casts cloudy shadows.",),
    "Blur": ("Blurs with a box.", "blur_limit"),
    "GaussianBlur": ("Blurs by a random amount.", "sigma_limit"),
    "MedianBlur": ("Blurs with a median filter.", "blur_limit"),
    "MotionBlur": ("Blurs along a line.", "blur_limit"),
    "AdvancedBlur": ("Blurs with a random kernel.", "blur_limit"),
    "GlassBlur": ("Blurs as frosted glass does.",),
    "ZoomBlur": ("Blurs outward from the center.", "max_factor"),
    "Defocus": ("Blurs as a lens out of focus does.", "radius"),
    "Sharpen": ("Sharpens.", "alpha"),
    "UnsharpMask": ("Sharpens with an unsharp mask.", "alpha"),
    "Emboss": ("Embosses.", "alpha"),
    "RingingOvershoot": ("Adds ringing around edges.", "blur_limit"),
    "Superpixels": ("Replaces patches by their mean color.", "p_replace"),
    "Downscale": ("Shrinks and enlarges again.", "scale_range"),
    "ImageCompression": ("Compresses and decompresses.", "quality_range"),
    "GaussNoise": ("Adds Gaussian noise.", "std_range"),
    "AdditiveNoise": ("Adds noise.", "noise_type"),
    "MultiplicativeNoise": ("Multiplies by noise.", "multiplier"),
    "ISONoise": ("Adds a camera's noise.", "intensity"),
    "ShotNoise": ("Adds photon noise.", "scale_range"),
    "SaltAndPepper": ("Turns random pixels black or white.", "amount"),
    "RandomFog": ("Adds fog.",),
    "RandomRain": ("Adds rain.",),
    "RandomSnow": ("Adds snow.",),
    "RandomShadow": ("Adds shadows.",),
    "RandomSunFlare": ("Adds a flare.",),
    "RandomGravel": ("Adds gravel.",),
    "Spatter": ("Adds drops of rain or mud.", "mode"),
    "NoOp": ("Does nothing.",),
}
_WITH_OTHER_DATA = {
    "FDA": ("Takes the low frequencies of another image.", "reference images"),
    "HistogramMatching": ("Takes the histogram of another image.", "reference images"),
    "PixelDistributionAdaptation": ("Takes the color distribution of another image.", "reference images"),
    "TextImage": ("Writes text on the image.", "texts and a font"),
}


def _brightness_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    factors = {
        name: sorted(max(0, 1 + end) for end in symmetric(arguments[f"{name}_limit"]))
        for name in ("brightness", "contrast")
    }
    return [("ColorJitter", factors)] if picture.channels in (1, 3) else []


def _jitter_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    options = {name: value for name, value in arguments.items() if name != "p"}
    return [("ColorJitter", options)]


def _drop_channels(picture: Picture, arguments: Arguments) -> Picture:
    if max(arguments["channel_drop_range"]) >= picture.channels:
        raise Raises("ValueError: Can not drop all channels in ChannelDropout.")
    check_holes(picture, arguments["fill"])
    return picture


_PREDICTIONS = {"ChannelDropout": _drop_channels}
_IMITATIONS = {"RandomBrightnessContrast": _brightness_calls, "ColorJitter": _jitter_calls}

STEP_TYPES = of_albumentations(
    (
        *(
            StepType(
                name, summary, _PREDICTIONS.get(name), prominent=tuple(shown), random=True, calls=_IMITATIONS.get(name)
            )
            for name, (summary, *shown) in _ROWS.items()
        ),
        *(StepType(name, summary, random=True, needs=needs) for name, (summary, needs) in _WITH_OTHER_DATA.items()),
    )
)
