"""Coarse-to-fine Dual TV-L1 on the CPU."""

import cv2
import numpy as np
from numba import njit

from apezoo.flow.parameters import Parameters

F = np.float32


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _iterate(u, px, py, g, rho, reach, theta, step):
    count, height, width = u.shape
    error = 0.0
    pull = np.empty(width, F)
    for y in range(height):
        for x in range(width):
            gx, gy = g[0, y, x], g[1, y, x]
            residual = rho[y, x] + gx * u[0, y, x] + gy * u[1, y, x]
            if count == 3:
                residual += g[2, y, x] * u[2, y, x]
            pull[x] = min(max(-residual / (gx * gx + gy * gy + F(1e-12)), -reach), reach)
        for c in range(count):
            row, gc, h, v, above = u[c, y], g[c, y], px[c, y], py[c, y + 1], py[c, y]
            total = F(0)
            for x in range(width):
                change = pull[x] * gc[x] + theta * (h[x + 1] - h[x] + v[x] - above[x])
                row[x] += change
                total += change * change
            error += total
    for c in range(count):
        for y in range(height):
            row, below, h, v = u[c, y], u[c, min(y + 1, height - 1)], px[c, y], py[c, y + 1]
            for x in range(width - 1):
                dx, dy = step * (row[x + 1] - row[x]), step * (below[x] - row[x])
                shrink = F(1) / (F(1) + np.sqrt(dx * dx + dy * dy))
                h[x + 1] = (h[x + 1] + dx) * shrink
                v[x] = (v[x] + dy) * shrink
            dy = step * (below[-1] - row[-1])
            v[-1] = (v[-1] + dy) / (F(1) + abs(dy))
    return error


def _solve_level(a, b, u, p):
    count, height, width = u.shape
    edged = np.pad(b, 1, "edge")
    slopes = (edged[1:-1, 2:] - edged[1:-1, :-2]) / 2, (edged[2:, 1:-1] - edged[:-2, 1:-1]) / 2
    px, py = np.zeros((count, height, width + 1), F), np.zeros((count, height + 1, width), F)
    g = np.full(u.shape, p.gamma, F)
    ys, xs = np.indices(a.shape, F)
    for _ in range(p.warps):
        at = xs + u[0], ys + u[1]
        warped, g[0], g[1] = (cv2.remap(image, *at, cv2.INTER_CUBIC) for image in (b, *slopes))
        rho = warped - g[0] * u[0] - g[1] * u[1] - a
        for done in range(p.inner_iterations * p.outer_iterations):
            if done % p.inner_iterations == 0 and p.median_filtering > 1:
                u[0], u[1] = (cv2.medianBlur(u[c], p.median_filtering) for c in (0, 1))
            constants = F(p.lambda_ * p.theta), F(p.theta), F(p.tau / p.theta)
            if _iterate(u, px, py, g, rho, *constants) <= p.epsilon**2 * a.size:
                break


def solve(a: np.ndarray, b: np.ndarray, p: Parameters) -> np.ndarray:
    levels = [[np.ascontiguousarray(image, F) for image in (a, b)]]
    while len(levels) < p.nscales and round(min(levels[-1][0].shape) * p.scale_step) >= 16:
        levels.append([cv2.resize(i, None, fx=p.scale_step, fy=p.scale_step) for i in levels[-1]])
    u = np.zeros((3 if p.gamma else 2, 1, 1), F)
    for first, second in reversed(levels):
        u = np.stack([cv2.resize(plane, first.shape[::-1]) for plane in u])
        u[:2] /= F(p.scale_step)
        _solve_level(first, second, u, p)
    return np.stack(u[:2], axis=-1)
