"""Groups the embeddings of windows by voice: spectral clustering in blocks, whose centroids are then merged."""

import numpy as np

from vocoloco.models.shared.transcription_request import MAX_SPEAKERS
from vocoloco.types.arrays import Floats, Ints, ceil_div

# A block's eigenvectors take 0.2 s in Pyodide, and those of twice as many windows five times as long.
_BLOCK_WINDOWS = 400
_NEIGHBOURS = 6
_FEWEST_WINDOWS = 4
# Between centroids, one voice scores 0.65 to 0.93 on the test recordings, and two voices at most 0.59.
_SAME_VOICE = 0.7
_ROUNDS = 20


def speakers_of(embeddings: Floats, count: int | None) -> Ints:
    """A number for each row. `count` is how many speakers there are, if that is known."""
    points, sums, sizes = unit(embeddings), [], []
    for block in np.array_split(points, ceil_div(len(points), _BLOCK_WINDOWS)):
        labels = _spectral(block, count or 1)
        for label in np.unique(labels):
            sums.append(block[labels == label].sum(axis=0))
            sizes.append(np.count_nonzero(labels == label))
    kept = max(count or 1, sum(size >= _FEWEST_WINDOWS for size in sizes))
    centroids = _merged(np.array(sums)[np.argsort(sizes)[::-1][:kept]], count)
    nearest: Ints = (points @ centroids.T).argmax(axis=1)
    return nearest


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def _spectral(points: Floats, fewest: int) -> Ints:
    """The widest gap between the eigenvalues of the neighbours' graph gives the number of clusters."""
    cosines = points @ points.T
    weakest = np.sort(cosines, axis=1)[:, -min(_NEIGHBOURS, len(points)), None]
    links = np.where(cosines >= weakest, cosines, 0)
    links = (links + links.T) / 2
    np.fill_diagonal(links, 0)
    values, vectors = np.linalg.eigh(np.diag(np.abs(links).sum(axis=1)) - links)
    gaps = np.diff(values[: min(MAX_SPEAKERS, len(points) // 3) + 1])
    count = min(max(fewest, 1 + int(gaps.argmax()) if len(gaps) else 1), len(points))
    return _k_means(vectors[:, :count], count)


def _k_means(points: Floats, count: int) -> Ints:
    def distances(centres: Floats) -> Floats:
        squares: Floats = np.square(points[:, None] - centres).sum(axis=2)
        return squares

    centres = points[distances(points.mean(axis=0, keepdims=True)).argmax(axis=0)]
    while len(centres) < count:
        centres = np.vstack([centres, points[distances(centres).min(axis=1).argmax()]])
    for _ in range(_ROUNDS):
        labels: Ints = distances(centres).argmin(axis=1)
        centres = np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])
    return labels


def _merged(sums: Floats, count: int | None) -> Floats:
    """Joins the likest two, again and again, until `count` are left or no two are the same voice."""
    alive, cosines = np.ones(len(sums), bool), unit(sums) @ unit(sums).T
    np.fill_diagonal(cosines, -np.inf)
    while (left := alive.sum()) > (count or 1):
        first, second = divmod(int(cosines.argmax()), len(sums))
        if not count and cosines[first, second] < _SAME_VOICE and left <= MAX_SPEAKERS:
            break
        sums[first] += sums[second]
        alive[second] = False
        cosines[first] = cosines[:, first] = np.where(alive, unit(sums) @ unit(sums[first]), -np.inf)
        cosines[second] = cosines[:, second] = cosines[first, first] = -np.inf
    return unit(sums[alive])
