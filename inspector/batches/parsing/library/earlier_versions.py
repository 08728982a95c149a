"""This module lists the steps of Albumentations 1.3.1 with their arguments in order, and torchvision's old names.

The `IAA` steps are those of 0.5.2. A `*` stands for `always_apply p`.
"""

VERSION_1 = {
    "AdvancedBlur": "blur_limit sigmaX_limit sigmaY_limit rotate_limit beta_limit noise_limit *",
    "Affine": (
        "scale translate_percent translate_px rotate shear interpolation mask_interpolation cval cval_mask mode "
        "fit_output keep_ratio rotate_method *"
    ),
    "BBoxSafeRandomCrop": "erosion_rate *",
    "Blur": "blur_limit *",
    "CLAHE": "clip_limit tile_grid_size *",
    "CenterCrop": "height width *",
    "ChannelDropout": "channel_drop_range fill_value *",
    "ChannelShuffle": "*",
    "CoarseDropout": "max_holes max_height max_width min_holes min_height min_width fill_value mask_fill_value *",
    "ColorJitter": "brightness contrast saturation hue *",
    "Crop": "x_min y_min x_max y_max *",
    "CropAndPad": "px percent pad_mode pad_cval pad_cval_mask keep_size sample_independently interpolation *",
    "CropNonEmptyMaskIfExists": "height width ignore_values ignore_channels *",
    "Cutout": "num_holes max_h_size max_w_size fill_value *",
    "Defocus": "radius alias_blur *",
    "Downscale": "scale_min scale_max interpolation *",
    "ElasticTransform": (
        "alpha sigma alpha_affine interpolation border_mode value mask_value always_apply approximate same_dxdy p"
    ),
    "Emboss": "alpha strength *",
    "Equalize": "mode by_channels mask mask_params *",
    "FDA": "reference_images beta_limit read_fn *",
    "FancyPCA": "alpha *",
    "Flip": "*",
    "FromFloat": "dtype max_value *",
    "GaussNoise": "var_limit mean per_channel *",
    "GaussianBlur": "blur_limit sigma_limit *",
    "GlassBlur": "sigma max_delta iterations always_apply mode p",
    "GridDistortion": "num_steps distort_limit interpolation border_mode value mask_value normalized *",
    "GridDropout": (
        "ratio unit_size_min unit_size_max holes_number_x holes_number_y shift_x shift_y random_offset fill_value "
        "mask_fill_value *"
    ),
    "HistogramMatching": "reference_images blend_ratio read_fn *",
    "HorizontalFlip": "*",
    "HueSaturationValue": "hue_shift_limit sat_shift_limit val_shift_limit *",
    "IAAAdditiveGaussianNoise": "loc scale per_channel *",
    "IAAAffine": "scale translate_percent translate_px rotate shear order cval mode *",
    "IAACropAndPad": "px percent pad_mode pad_cval keep_size *",
    "IAAEmboss": "alpha strength *",
    "IAAFliplr": "*",
    "IAAFlipud": "*",
    "IAAPerspective": "scale keep_size *",
    "IAAPiecewiseAffine": "scale nb_rows nb_cols order cval mode *",
    "IAASharpen": "alpha lightness *",
    "IAASuperpixels": "p_replace n_segments *",
    "ISONoise": "color_shift intensity *",
    "ImageCompression": "quality_lower quality_upper compression_type *",
    "InvertImg": "*",
    "JpegCompression": "quality_lower quality_upper *",
    "LongestMaxSize": "max_size interpolation *",
    "MaskDropout": "max_objects image_fill_value mask_fill_value *",
    "MedianBlur": "blur_limit *",
    "MotionBlur": "blur_limit allow_shifted *",
    "MultiplicativeNoise": "multiplier per_channel elementwise *",
    "NoOp": "*",
    "Normalize": "mean std max_pixel_value *",
    "OneOf": "p",
    "OneOrOther": "p",
    "OpticalDistortion": "distort_limit shift_limit interpolation border_mode value mask_value *",
    "PadIfNeeded": "min_height min_width pad_height_divisor pad_width_divisor position border_mode value mask_value *",
    "Perspective": "scale keep_size pad_mode pad_val mask_pad_val fit_output interpolation *",
    "PiecewiseAffine": (
        "scale nb_rows nb_cols interpolation mask_interpolation cval cval_mask mode absolute_scale always_apply "
        "keypoints_threshold p"
    ),
    "PixelDistributionAdaptation": "reference_images blend_ratio read_fn transform_type *",
    "PixelDropout": "dropout_prob per_channel drop_value mask_drop_value *",
    "Posterize": "num_bits *",
    "RGBShift": "r_shift_limit g_shift_limit b_shift_limit *",
    "RandomBrightness": "limit *",
    "RandomBrightnessContrast": "brightness_limit contrast_limit brightness_by_max *",
    "RandomContrast": "limit *",
    "RandomCrop": "height width *",
    "RandomCropFromBorders": "crop_left crop_right crop_top crop_bottom *",
    "RandomCropNearBBox": "max_part_shift cropping_box_key *",
    "RandomFog": "fog_coef_lower fog_coef_upper alpha_coef *",
    "RandomGamma": "gamma_limit eps *",
    "RandomGravel": "gravel_roi number_of_patches *",
    "RandomGridShuffle": "grid *",
    "RandomRain": (
        "slant_lower slant_upper drop_length drop_width drop_color blur_value brightness_coefficient rain_type *"
    ),
    "RandomResizedCrop": "height width scale ratio interpolation *",
    "RandomRotate90": "*",
    "RandomScale": "scale_limit interpolation *",
    "RandomShadow": "shadow_roi num_shadows_lower num_shadows_upper shadow_dimension *",
    "RandomSizedBBoxSafeCrop": "height width erosion_rate interpolation *",
    "RandomSizedCrop": "min_max_height height width w2h_ratio interpolation *",
    "RandomSnow": "snow_point_lower snow_point_upper brightness_coeff *",
    "RandomSunFlare": (
        "flare_roi angle_lower angle_upper num_flare_circles_lower num_flare_circles_upper src_radius src_color *"
    ),
    "RandomToneCurve": "scale *",
    "Resize": "height width interpolation *",
    "RingingOvershoot": "blur_limit cutoff *",
    "Rotate": "limit interpolation border_mode value mask_value rotate_method crop_border *",
    "SafeRotate": "limit interpolation border_mode value mask_value *",
    "Sequential": "p",
    "Sharpen": "alpha lightness *",
    "ShiftScaleRotate": (
        "shift_limit scale_limit rotate_limit interpolation border_mode value mask_value shift_limit_x shift_limit_y "
        "rotate_method *"
    ),
    "SmallestMaxSize": "max_size interpolation *",
    "Solarize": "threshold *",
    "SomeOf": "n replace p",
    "Spatter": "mean std gauss_sigma cutout_threshold intensity mode color *",
    "Superpixels": "p_replace n_segments max_size interpolation *",
    "ToFloat": "max_value *",
    "ToGray": "*",
    "ToRGB": "*",
    "ToSepia": "*",
    "ToTensor": "num_classes sigmoid normalize",
    "ToTensorV2": "transpose_mask *",
    "Transpose": "*",
    "UnsharpMask": "blur_limit sigma_limit alpha threshold *",
    "VerticalFlip": "*",
    "ZoomBlur": "max_factor step_factor *",
}
RENAMED_IN_TORCHVISION = {"Scale": "Resize", "RandomSizedCrop": "RandomResizedCrop"}


def parameters_in_1(name: str) -> list[str]:
    return VERSION_1[name].replace("*", "always_apply p").split()
