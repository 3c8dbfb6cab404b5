"""The numbers that make the look. They were chosen by eye, and no physics depends on them.

The pattern's `lanes`, `filaments` and `wisps` each have a deviation of about 1.
"""


class Pattern:
    GENERATIONS = 61  # before it recurs, which keeps the noise's coordinates small
    AROUND = 0.75  # noise cells per radian
    OUTWARD = 7.0  # noise cells per e-fold of radius
    UPWARD = 0.3  # e-folds of the noise's girth per scale height
    LEAN = 0.03  # e-folds of radius per scale height
    SPIRAL = 1.3  # radians by which eddies trail per e-fold of radius
    STAGGER = 0.9  # lives by which births are put off per e-fold of radius
    FILAMENT_CELLS = (2.0, 2.0, 3.6)  # to a lane's cell
    FILAMENT_WARP = 1.5  # cells by which the lanes push them outwards
    WISP_CELLS = 2.2


class Edges:
    """Of the sheet and the haze alike."""

    FADE = 0.85  # the fraction of the disk's width over which it thins outwards
    OUTER_FRAY = 0.45
    INNER_FRAY = 0.6


class Sheet:
    """Pairs weight the lanes and the filaments."""

    RIM = 0.05  # of the inner radius
    SLANT = 0.12  # its own thickness limits how long a grazing ray stays in it
    FRAY = (0.6, 0.5)
    GLOW = (0.22, 0.72)  # e-folds
    GLOW_BALANCE = 0.28  # half that variance, which keeps the mean
    CLUMPS = (0.35, 0.8)  # e-folds of optical depth
    CLUMP_BALANCE = 0.3
    CLUMPS_AT_RIM = 0.5  # they are stronger by 1 at the outer edge
    DUST = (-0.85, 0.6)
    DUST_OUTWARD = 0.8
    DUST_ONSET, DUST_RANGE = 0.35, 1.4
    DUST_OPACITY = 1.5  # e-folds
    MEAN_LOSS_TO_DUST = 0.55  # of the light, which the lamps allow for


class Haze:
    TOP = 2.5  # scale heights at which it ends
    RIM = 0.45  # of the inner radius. A sharper edge to the hottest haze would be noisy
    FRAY = 0.6
    CONTRAST, CONTRAST_AT_TOP = 0.8, 5.0  # the second is added
    THINNING_AT_TOP = 3.0
    DUST_CONTRAST = 0.6


class Clouds:
    """Their field is noise with a deviation of about 1, plus the cover."""

    AROUND, UPWARD, OUTWARD = 1.9, 1.1, 7.0  # noise cells per radian, half-height and e-fold
    DETAIL, ROUGHNESS = 2, 0.55
    MOST_STIR = 1.2  # more would push them through the top of the gas
    COVER, COVER_INWARD = -1.25, 2.35  # the second is added at the inner edge
    CLEARING_AT_TOP, CLEARING_IN_STREAMS = 3.4, 2.6
    OPACITY, HAZE = 1.0, 0.1
    HAZE_FROM = (-5.0, 1.0)  # twice the field, between which haze sets in
    STREAM_END = 0.62, 0.9  # of the inner radius, at least and at most
    DARK_GAP = 1.42  # photon orbits, within which streams would hide the photon ring
    STREAM_CELLS, STREAM_WINDING = 0.16, 5.8  # e-folds of the pattern, and radians, an inner radius
    GLOW = 2.45  # which gives the disk about the light that it has as a sheet
    CORE_DARKNESS = 3.0  # e-folds
    SKIN_GLOW, SKIN_SHARPNESS = 2.4, 5.4
    COOLING_AT_TOP = 4.0  # e-folds
    RELIEF, RELIEF_STEP = 3.5, 0.2  # e-folds and cells
    RELIEF_ROUGHNESS = 0.58
    MOST_RELIEF = 2.3
    RELIEF_BALANCE, FINE_BALANCE = 0.25, 0.2  # half their variances, which keeps the mean
    FINE_CELLS, FINE_WARP = (16.0, 22.0, 26.0), (0.0, 0.0, 1.0)  # as the three of the field
    FINE_DETAIL, FINE_ROUGHNESS, PER_DEVIATION = 6, 0.86, 2.0
    FILAMENTS, CREASES = 0.5, 1.2  # e-folds
    TORN_DEPTH, TORN_EDGE = 0.8, 0.6  # optical depth that is half gaps; their edges, in the noise
    SOLIDITY, WISP_DENSITY = 1.3, 1.6
    REDDENING = (1.2, 0.9, 0.55)  # of light from behind dust


class CloudBlur:
    """What a pixel's footprint does to the clouds' edges. The last three keep the mean light."""

    PER_CELL, MOST = 6.0, 1.0  # of the field, for a footprint of one cell
    OF_UNSEEN = 1.6  # for each deviation of the field that is in octaves which are left out
    CLEARNESS = 8.0
    SWELLING = 0.48
    SKIN = 0.295


class Jets:
    """Widths and offsets are in the jet's own width."""

    FRACTIONS = (
        0.08,
        0.26,
        0.36,
        0.3,
    )  # of the light: the spine, its knots, the strands, the sheath
    SPINE, KNOT, STRAND = 0.28, 0.45, 0.21
    SWAY, STRANDS_APART = 0.2, 0.9
    COIL = 3.0  # radians, times the root of the radius
    COIL_TRAVEL = 30.0  # M that the outflow goes while the strands turn once
    KNOT_SPACING = 10.0  # M
    UNEVENNESS = 1.7  # radians of that
    BOW = 1.2  # radians by which a knot's rim lags
    WISP_CELLS, WISP_HASTE = 1.7, 1.5  # per width; and along the jet, to one cell of its mottle
    PER_DEVIATION = 2.87  # of the wisps' noise


class StarField:
    LAYERS = 3
    COARSEST = 7  # cells along half a cube's edge
    FINER = 3.86  # so that each layer has about fifteen times the stars of the last
    COUNT_SLOPE = 1.15  # N(> flux) ~ flux^-slope, near that of the naked-eye sky
    FIRST_LAYER_FLUX = 1.6e-6  # radiance times steradians, of that layer's faintest star
    RAREST = 0.01
    OCCUPIED = 0.45  # of the cells. With a star in each, the eye finds the grid
    MARGIN = 0.2  # of a cell, which its star keeps clear of
    GREATEST_MAGNIFICATION = 60.0
    COOLEST, HOTTEST = 3400, 16000  # K: mostly K to F stars, with a tail of blue ones
    BLUR = (0.07, 0.2)  # cells to a pixel, between which a star gives way to the mean
    BAND_WIDTH = 0.25  # radians from the galaxy's plane
    BAND_CROWDING = 1.2  # for each fainter layer


class MilkyWay:
    POLE = (-0.5514, 0.4511, 0.7018)
    CENTRE = (0.5496, 0.8293, -0.1012)
    RADIANCE = 0.016
    HEIGHT, BULGE_HEIGHT = 0.07, 0.1  # radians
    BULGE_SHARPNESS = 7
    GLOW, GLOW_INWARD, BULGE_GLOW = 0.45, 0.25, 1.6
    ARM_COLOUR, BULGE_COLOUR = (0.6, 0.85, 1.45), (1.25, 0.95, 0.75)
    DUST_CELLS = 5  # per radian
    DUST_FLATTENING = 0.9
    DUST_MOTTLE = 0.9  # e-folds of the glow
    DUST_ONSET = (-0.1, 1.1)
    DUST_CLEAR = (0.5, 0.36, 0.24)  # what passes a unit of it: dust takes the blue first
    DUST_OPACITY, LANE_OPACITY, LANE_DUST = 0.8, 4, 0.5
    LANE_HEIGHT, LANE_WANDER = 0.055, 0.03  # radians


class Galaxy:
    """What Galaxy Detail adds to the Milky Way."""

    GAIN = (2.3, 2.15, 2.1)
    CLOUD_CELLS = 2.6  # to a cell of the dust
    CLOUD_WARP = 0.55  # cells by which the dust pushes them
    CLOUD_CONTRAST = 0.9  # e-folds
    RIFT_HEIGHT, RIFT_OPACITY = 0.11, 7.0  # radians, and units of dust
    RIFT_ONSET = (-0.1, 1.0)
    NEBULA_ONSET, NEBULA_COLOUR = (0.45, 1.1), (4.0, 0.5, 1.0)
    STAR_CELLS = 170  # along half a cube's edge
    BLUR = (0.18, 0.4)  # as for the other stars, but these are too faint to show a clipped edge
    RESOLVED = 0.28  # the fraction of its light that is in those stars
