# Where Debian's Blender lives: outside the checkout, so that every clone shares it.
root=${XDG_CACHE_HOME:-$HOME/.cache}/bh_lensing/debian
