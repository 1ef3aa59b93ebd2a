"""Measures whether numbers make a human body, how large it is and which way it bends.

Poses are (frames, joints, 3) in any unit and axes, with NaN for a missing joint.
"""

import numpy as np
from numpy.typing import NDArray

from skeleton import Joint
from skeleton.body import Array
from skeleton.vectors import unit_rows

# Estimated, for an adult of about 1.7 m as a Kinect measures one. Only ratios far from these matter.
ADULT_HEIGHT_M = 1.7
_BONES_M = {
    (Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW): 0.27,
    (Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW): 0.27,
    (Joint.LEFT_ELBOW, Joint.LEFT_WRIST): 0.25,
    (Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST): 0.25,
    (Joint.LEFT_HIP, Joint.LEFT_KNEE): 0.42,
    (Joint.RIGHT_HIP, Joint.RIGHT_KNEE): 0.42,
    (Joint.LEFT_KNEE, Joint.LEFT_ANKLE): 0.39,
    (Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE): 0.39,
    (Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER): 0.34,
    (Joint.LEFT_HIP, Joint.RIGHT_HIP): 0.18,
    (Joint.LEFT_SHOULDER, Joint.LEFT_HIP): 0.48,
    (Joint.RIGHT_SHOULDER, Joint.RIGHT_HIP): 0.48,
}
_STARTS = [start for start, _ in _BONES_M]
_ENDS = [end for _, end in _BONES_M]
_ADULT_M = np.array(list(_BONES_M.values()))
LIMB_JOINTS = sorted({*_STARTS, *_ENDS})
LONGEST_END_M = 0.3  # from a wrist to its hand, or an ankle to its toes
_NECK_WITHIN_M = 0.2  # of the middle of the shoulders
_WIDTHS = slice(8, 10)
_LEFT_BONES = [0, 2, 4, 6, 10]  # each is followed by its right one
_LEG_BONES = slice(4, 8)
_LEFT = {joint.name.removeprefix("LEFT_"): joint for joint in Joint if joint.name.startswith("LEFT_")}
_RIGHT = {joint.name.removeprefix("RIGHT_"): joint for joint in Joint if joint.name.startswith("RIGHT_")}

# Beyond these, the numbers are no body at all. Lengths are multiples of what the other bones suggest.
_FEWEST_BONES = 3
_SHORTEST_HUMAN = 0.3
_LONGEST_HUMAN = 2.3
_MOST_STRETCH = 0.18

# Beyond these, one frame's tracking has collapsed.
_SHORTEST_TRACKED = 0.6
_LONGEST_TRACKED = 1.6
_MISSHAPEN_BONES = 3
_SHRUNKEN_SIZE = 0.7
_HEAPED_LEGS_M = 0.2  # from the hips down to the ankles, for an adult


def median(values: Array) -> float:
    """Of the values that are there. NaN if none is."""
    there = values[~np.isnan(values)]
    return float(np.median(there)) if there.size else np.nan


def proportions(poses: Array) -> Array:
    """(frames, bones): each bone's length, as a multiple of an adult's in metres."""
    lengths = np.linalg.norm(poses[:, _STARTS] - poses[:, _ENDS], axis=-1)
    return np.asarray(lengths / _ADULT_M)


def size(poses: Array) -> float:
    """About 1 for an adult in metres, and 1000 in millimetres."""
    return median(proportions(poses))


def leg_size(poses: Array) -> float:
    """Like `size`, from the legs alone if there are any."""
    legs = proportions(poses)[:, _LEG_BONES]
    if np.isnan(legs).all():
        return size(poses)
    return float(np.nanmean([median(bone) for bone in legs.T]))


def why_not_human(poses: Array) -> str | None:
    """None for a body, even a badly tracked one."""
    bones = proportions(poses)
    usual = np.array([median(bone) for bone in bones.T])
    body_size = median(usual)
    if np.isfinite(usual).sum() < _FEWEST_BONES or not body_size > 0:
        return "no frame holds a whole arm and both shoulders"
    for (start, end), ratio in zip(_BONES_M, usual / body_size, strict=True):
        if ratio < _SHORTEST_HUMAN or ratio > _LONGEST_HUMAN:
            bone = f"{start.name} to {end.name}".lower().replace("_", " ")
            return f"{bone} is {ratio:.1f} times what the other bones suggest"
    stretch = bones / usual
    measured_bones = np.maximum(np.isfinite(stretch).sum(axis=1), 1)
    sizes = np.nansum(stretch, axis=1) / measured_bones  # people differ in size
    strain = stretch / np.maximum(sizes, 1e-9)[:, None] - 1
    if median(np.abs(strain)) > _MOST_STRETCH:
        return "the bones change length from frame to frame"
    return None


def disproportion(poses: Array) -> Array:
    """For each pose: √mean((log(bone / adult's) − their median)²). About 0.1 for a person, and inf if a bone is absent.

    Trackers disagree most on the width of the hips and shoulders, so these count half.
    """
    logs = np.log(np.maximum(proportions(poses), 1e-30))
    errors = logs - np.median(logs, axis=1, keepdims=True)
    errors[:, _WIDTHS] /= 2
    has_bones = (logs > np.log(1e-30)).all(axis=1)
    return np.where(has_bones, np.sqrt(np.mean(errors**2, axis=1)), np.inf)


def misfit(poses: Array) -> float:
    """disproportion + 2 · asymmetry + 4 · strain: a far stricter test than `why_not_human`, for telling guesses apart.

    Asymmetry is the mean |log(left / right)| of the bones, and strain their mean |log(length / usual length)|.
    It is inf if the head, a hand or a foot is out of place.
    """
    errors = disproportion(poses)
    poses = poses[np.isfinite(errors)]
    if len(poses) * 2 <= len(errors) or assembled(poses).mean() < 0.5:
        return np.inf
    logs = np.log(proportions(poses))
    logs -= logs.mean(axis=1, keepdims=True)  # people differ in size
    usual = np.median(logs, axis=0)
    asymmetry = np.abs(usual[_LEFT_BONES] - usual[np.add(_LEFT_BONES, 1)]).mean()
    strain = np.median(np.abs(logs - usual), axis=0).mean()
    return float(np.median(errors) + 2 * asymmetry + 4 * strain)


def assembled(poses: Array) -> NDArray[np.bool_]:
    """For each pose: whether the joints that end no long bone are where they belong, and the trunk is not crossed."""
    poses_m = poses / np.maximum(proportions(poses).mean(axis=1), 1e-12)[:, None, None]
    shoulders = _middle(poses_m, "SHOULDER")
    gaps_m = [
        poses_m[:, Joint.PELVIS] - _middle(poses_m, "HIP"),
        poses_m[:, Joint.HEAD] - shoulders - 0.2 * ups(poses_m, ("HIP",)),
    ]
    for side in (_LEFT, _RIGHT):
        for end, joint in (("HAND", "WRIST"), ("THUMB", "WRIST"), ("FOOT", "ANKLE")):
            gaps_m.append(poses_m[:, side[end]] - poses_m[:, side[joint]])
    has_stray = (np.linalg.norm(gaps_m, axis=-1) > LONGEST_END_M).any(axis=0)
    has_stray |= np.linalg.norm(poses_m[:, Joint.NECK] - shoulders, axis=-1) > _NECK_WITHIN_M
    shoulder_line, hip_line = (poses_m[:, _LEFT[part]] - poses_m[:, _RIGHT[part]] for part in ("SHOULDER", "HIP"))
    is_square = np.sum(unit_rows(shoulder_line) * unit_rows(hip_line), axis=1) > 0.5
    return np.asarray(is_square & ~has_stray)


def collapsed(poses_m: Array) -> NDArray[np.bool_]:
    """For each pose in metres and our axes: whether it is far out of proportion, or has shrunk into a heap."""
    bones = proportions(poses_m)
    measured_bones = np.maximum((~np.isnan(bones)).sum(axis=1), 1)
    sizes = np.nansum(bones, axis=1) / measured_bones
    too_short = bones < _SHORTEST_TRACKED * sizes[:, None]
    too_long = bones > _LONGEST_TRACKED * sizes[:, None]
    misshapen = (too_short | too_long).sum(axis=1) >= _MISSHAPEN_BONES
    legs_drop_m = (_middle(poses_m, "HIP") - _middle(poses_m, "ANKLE"))[:, 2]
    heaped = (sizes < _SHRUNKEN_SIZE) & (legs_drop_m < _HEAPED_LEGS_M * sizes)
    return np.asarray(misshapen | heaped)


def ups(poses: Array, lowest: tuple[str, ...] = ("HIP", "ANKLE")) -> Array:
    """The unit direction to the shoulders from the last of these pairs that each pose has, or else to its head."""
    shoulders = _middle(poses, "SHOULDER")
    up = poses[:, Joint.HEAD] - shoulders
    for part in lowest:
        longer = shoulders - _middle(poses, part)
        up = np.where(np.isnan(longer), up, longer)
    return unit_rows(up)


def facings(poses: Array) -> Array:
    """The way each chest faces, if the axes are right-handed and the sides truly named. Otherwise, its opposite."""
    leftward = poses[:, Joint.LEFT_SHOULDER] - poses[:, Joint.RIGHT_SHOULDER]
    return unit_rows(np.cross(leftward, ups(poses)))


def forwardness(poses: Array) -> float:
    """Positive if toes, bent knees and hands lead the way that `facings` gives. Beyond 0.5 either way, it is clear."""
    facing = facings(poses)
    body_size = size(poses)

    def vote(offsets: Array, *, noise_m: float, clear_m: float) -> float:
        """The mean over frames of -1 for clearly behind, 0 for within the noise and 1 for clearly ahead."""
        ahead_m = np.sum(offsets * facing, axis=1) / body_size
        ahead_m = ahead_m[~np.isnan(ahead_m)]
        certainty = np.clip((np.abs(ahead_m) - noise_m) / (clear_m - noise_m), 0, 1)
        votes = np.sign(ahead_m) * certainty
        return float(votes.mean()) if votes.size else 0.0

    score = 0.0
    for side in (_LEFT, _RIGHT):
        at = {part: poses[:, joint] for part, joint in side.items()}
        toes = at["FOOT"] - at["ANKLE"]
        knee = at["KNEE"] - (at["HIP"] + at["ANKLE"]) / 2
        hand = at["WRIST"] - at["SHOULDER"]
        score += 0.5 * vote(toes, noise_m=0.01, clear_m=0.07)
        # Trackers bend a straight knee backward by several centimetres.
        score += 0.5 * vote(knee, noise_m=0.05, clear_m=0.12)
        score += 0.3 * vote(hand, noise_m=0.03, clear_m=0.2)
    return score


def _middle(poses: Array, part: str) -> Array:
    return (poses[:, _LEFT[part]] + poses[:, _RIGHT[part]]) / 2
