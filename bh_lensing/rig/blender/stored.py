"""Every custom property that we leave in a .blend, beside the hole's own parameters.

Saved files hold these words, so none may change or take a new meaning within a format version.
Those of earlier formats are in `model/migrate.py`.
"""

FORMAT_VERSION = 3

# On a hole. An object is a hole if it has a version and no role.
VERSION = "bh_lensing_version"  # on generated blocks too, but for the groups inside others
ORDER = "bh_lensing_order"  # counts a scene's holes as they are added
UNLENSED = "bh_lensing_unlensed"  # its lensing and camera visibility, while footage has them off
ORBIT = "bh_lensing_orbit"  # on the empty that turns a pair of holes
OBSERVER = "bh_lensing_observer_borrowed"  # its own Motion, while a launched camera's stands
REFUSAL = "bh_lensing_gas_refusal"  # why its volume could not be baked

# On an object that a hole draws as gas: its own visibility, while ours stands.
VISIBILITY = "bh_lensing_visibility_borrowed"

# On a launched object.
PATH = "bh_lensing_path"  # the object that draws its path and holds the launch's settings
VELOCITY = "bh_lensing_velocity"  # on a camera that goes with it, for the shaders' drivers

# On that path, beside those settings.
PARTS = "bh_lensing_parts"  # the objects that work out where it is
SETUP = "bh_lensing_setup"  # a checksum of what their nodes were built for

# On EEVEE's copy of a launched object's material: ORIGINAL, and its checksum as CONTENTS.

# On Blender's start-up cube: the same.
CUBE = "bh_lensing_cube_borrowed"

# On a baked volume's group.
ORIGINS = "bh_lensing_origins"  # a checksum of what it was made from
FRAMES = "bh_lensing_frames"  # the first and the last that it holds
GAPS = "bh_lensing_gaps"  # how many of them had no file that could be read
COUNTS = "bh_lensing_counts"  # voxels along each side, on its largest frame
EXTENT = "bh_lensing_extent"  # how far it ever reaches along each axis of its object
HOTTEST = "bh_lensing_hottest"  # its greatest temperature, or -1 if that is in kelvin

# On a generated block.
ROLE = "bh_lensing_role"  # what it is for, such as "table" or "world"
NAME = "bh_lensing_name"  # the name that we want for it
KNOWN_AS = "bh_lensing_known_as"  # the name that it got, which a copy lacks. On stand-ins too
SIZE = "bh_lensing_size"  # a tree's nodes and links, counted as it was built
CHECKSUM = "bh_lensing_checksum"  # of a table's pixels

# On one of EEVEE's lights, and on a group of drivers.
GAUGE = "bh_lensing_gauge"  # what its drivers read, on which they hold no claim

# On a group that lists objects of the scene.
CONTENTS = "bh_lensing_contents"  # a checksum of those that its nodes name
LISTS = "bh_lensing_lists"  # the collections that hold the others

# On the World's group.
SWITCHES = "bh_lensing_switches"  # a checksum of those that it was built for
SKY = "bh_lensing_sky"  # the fingerprint of the sky that it lenses
OWN_SKY = "bh_lensing_own_sky"  # its copy of that sky

# On a stand-in World, or a copy of a group of the sky: its original, or False if it has none.
# On a node of the copied sky: True.
ORIGINAL = "bh_lensing_original"
AS_MADE = "bh_lensing_as_made"  # on a stand-in: a summary of it, before the user could edit it
ANIMATION = "bh_lensing_animation"  # on a copy of the sky: a checksum of the animation that it has
SUN_OF = "bh_lensing_sun_of"  # on a node of that copy: the Sky Texture whose settings it gives

# On nodes in the user's own trees.
WRAPPER = "world"  # ours, before a World Output
SOURCE = "bh_lensing_source"  # on a World Output: the path of the user's sky, as last wrapped
PART = "bh_lensing_part"  # in the compositor or a material, and on a tree of ours: what it is for

# On a scene.
FEATURES = "bh_lensing_features"  # its `SceneFeatures`, for drivers
PLACEMENT = "bh_lensing_placement"  # a checksum of where its holes were, at the last build
WORKING_SPACE = "bh_lensing_working_space"  # the colour space of that build

# On a scene: its own settings, while ours stand.
CYCLES = "bh_lensing_cycles_borrowed"
SAMPLING = "bh_lensing_sampling_borrowed"
EEVEE = "bh_lensing_eevee_borrowed"
TRACING = "bh_lensing_tracing_borrowed"
SHADING_SYSTEM = "bh_lensing_shading_system"
BORROWED = "bh_lensing_footage_borrowed"
DEVICE = "bh_lensing_compositor_borrowed"
TEXTURE_CACHE = "bh_lensing_cache_borrowed"

# On a World: the same.
PROBE = "bh_lensing_probe_borrowed"
UNREAD_PROBE = "bh_lensing_unread_probe_borrowed"  # its resolution, which may itself be borrowed
IMPORTANCE_MAP = "bh_lensing_map_borrowed"

# On a material: the same.
DITHERED = "bh_lensing_blending_borrowed"
