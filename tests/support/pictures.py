"""Pictures whose lensed form is known, for the tests of footage. Arrays are bottom row first."""

import numpy as np


def centres(width, height):
    return np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)


def panorama_ray(x, y):
    """In a camera's frame: X right, Y up, looking down -Z."""
    longitude, latitude = (x - 0.5) * 2 * np.pi, (y - 0.5) * np.pi
    level = np.cos(latitude)
    return np.stack([level * np.sin(longitude), np.sin(latitude), -level * np.cos(longitude)], -1)


def flat_ray(x, y, degrees, aspect):
    reach = 2 * np.tan(np.radians(degrees) / 2)
    return unit(np.stack([(x - 0.5) * reach, (y - 0.5) * reach / aspect, -np.ones_like(x)], -1))


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def compass(width):
    """A panorama whose colour is its direction."""
    return panorama_ray(*centres(width, width // 2)).astype(np.float32)


def chequers(width, height):
    """Single pixels, which any filter must take to an even half."""
    return np.repeat((np.indices((height, width)).sum(0) % 2)[..., None], 3, -1).astype(np.float32)


def shadow_angle(distance):
    """Synge (1966), outside the photon sphere."""
    return np.arcsin(np.sqrt(27 * (1 - 2 / distance)) / distance)


def bent(rays, direction, distance, model):
    """The sky behind each ray, in double precision and with no table, and its angle to the hole."""
    along = rays @ direction
    aside = unit(rays - along[..., None] * direction)
    alpha = np.arccos(np.clip(along, -1, 1))
    u = np.full_like(alpha, 1 / distance)
    sweep = model.sweep(u, np.maximum(alpha, model.critical_angle(u) * 1.0001))[..., None]
    return -direction * np.cos(sweep) + aside * np.sin(sweep), alpha
