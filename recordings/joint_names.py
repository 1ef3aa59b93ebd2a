"""Knows the names that sensors, data sets and animation rigs give to joints."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from skeleton import Joint

# Best name first. A name is used once, so a "hand" is the wrist in a rig that has no "wrist", and the hand otherwise.
_CENTRE = {
    "PELVIS": "spinebase hipcenter hipcentre centerhip midhip pelvis hips hip waist",
    "NECK": "spineshoulder shouldercenter shouldercentre centershoulder neck",
    "HEAD": "head",
}
_SIDED = {
    "SHOULDER": "upperarm uparm arm shldr shldrbend shoulder humerus",
    "ELBOW": "elbow forearm forearmbend lowerarm lowarm radius",
    "WRIST": "wrist hand",
    "HAND": "hand handmiddle1 middle1 middle01 mid1 handindex1 index handend wristend",
    "THUMB": "thumb handthumb2 thumb2 thumb02 thumbend",
    "KNEE": "knee lowerleg lowleg shin calf leg tibia",
    "HIP": "upleg upperleg thigh thighbend hip femur leg",
    "ANKLE": "ankle foot",
    "FOOT": "foot toebase toes toe toe0 ball footindex bigtoe footend ankleend",
}
_SIDES = ("left", "right")
_NEEDED = ("SHOULDER", "ELBOW", "WRIST")
FEWEST_JOINTS = len(_SIDES) * len(_NEEDED)
# Joints that lie between two landmarks of a pose model. A later row overrules an earlier one.
_BETWEEN_LANDMARKS = (
    (Joint.LEFT_HAND, "leftindex", "leftpinky"),
    (Joint.RIGHT_HAND, "rightindex", "rightpinky"),
    (Joint.HEAD, "nose", "nose"),
    (Joint.HEAD, "leftear", "rightear"),
)
_BETWEEN_JOINTS = (
    (Joint.PELVIS, Joint.LEFT_HIP, Joint.RIGHT_HIP),
    (Joint.NECK, Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER),
)


def _choices() -> dict[Joint, list[str]]:
    """The standard names that can stand for each of our joints."""
    choices = {Joint[joint]: names.split() for joint, names in _CENTRE.items()}
    for side in _SIDES:
        for joint, names in _SIDED.items():
            choices[Joint[f"{side.upper()}_{joint}"]] = [side + name for name in names.split()]
    return choices


def _spellings() -> dict[str, str]:
    """The standard name for each spelling: the side may come first or last, whole or as its initial."""
    central = [*" ".join(_CENTRE.values()).split(), "nose"]
    sided = [*" ".join(_SIDED.values()).split(), "ear", "eye", "pinky"]
    spellings = {name: name for name in central}
    for side in _SIDES:
        for part in sided:
            for spelling in (side + part, part + side, side[0] + part, part + side[0]):
                spellings[spelling] = side + part
    return spellings


_CHOICES = _choices()
_SPELLINGS = _spellings()

_KINECT_LIMBS = """ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight ElbowRight WristRight HandRight
    HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight AnkleRight FootRight"""
_ORDERS = {
    "kinect1": f"HipCenter Spine ShoulderCenter Head {_KINECT_LIMBS}",
    "kinect2": f"""SpineBase SpineMid Neck Head {_KINECT_LIMBS}
        SpineShoulder HandTipLeft ThumbLeft HandTipRight ThumbRight""",
    "azure": """Pelvis SpineNavel SpineChest Neck
        ClavicleLeft ShoulderLeft ElbowLeft WristLeft HandLeft HandTipLeft ThumbLeft
        ClavicleRight ShoulderRight ElbowRight WristRight HandRight HandTipRight ThumbRight
        HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight AnkleRight FootRight
        Head Nose EyeLeft EarLeft EyeRight EarRight""",
    "mediapipe": """Nose LeftEyeInner LeftEye LeftEyeOuter RightEyeInner RightEye RightEyeOuter LeftEar RightEar
        MouthLeft MouthRight LeftShoulder RightShoulder LeftElbow RightElbow LeftWrist RightWrist
        LeftPinky RightPinky LeftIndex RightIndex LeftThumb RightThumb LeftHip RightHip LeftKnee RightKnee
        LeftAnkle RightAnkle LeftHeel RightHeel LeftFootIndex RightFootIndex""",
}
SDK_ORDERS = {sdk: tuple(names.split()) for sdk, names in _ORDERS.items()}


def words(name: str) -> list[str]:
    """`SpineBase_X (mm)` as spine, base, x, mm."""
    parts = re.findall(r"[A-Z]?[a-zμ]+|[A-Z]+(?![a-z])|\d+", unicodedata.normalize("NFKC", name))
    return [part.lower() for part in parts]


def standard_name(name: str) -> str | None:
    """One spelling for all of `ShoulderLeft`, `l_shoulder` and `rig:LeftShoulder`. None for a joint we do not use."""
    parts = words(name)
    for start in range(len(parts)):
        if spelling := _SPELLINGS.get("".join(parts[start:])):
            return spelling
        if parts[start] in ("left", "right", "l", "r"):
            break  # a side is never a prefix to drop
    return None


def joint_sources(names: Sequence[str]) -> dict[Joint, tuple[int, int]]:
    """For each of our joints that the names provide, the two named points whose middle it is (mostly one, twice)."""
    unused: dict[str | None, int] = {}
    for index, spelling in enumerate(names):
        unused.setdefault(standard_name(spelling), index)
    sources = {}
    for joint, first, second in _BETWEEN_LANDMARKS:
        if first in unused and second in unused:
            sources[joint] = (unused[first], unused[second])
    for joint, choices in _CHOICES.items():
        name = next((choice for choice in choices if choice in unused), None)
        if name and not (name.endswith("index") and joint in sources):
            index = unused.pop(name)
            sources[joint] = (index, index)
    for joint, left, right in _BETWEEN_JOINTS:
        if joint not in sources and left in sources and right in sources:
            sources[joint] = (sources[left][0], sources[right][0])
    return sources


def names_of(joints: Iterable[Joint]) -> list[str]:
    """Names that `joint_sources` gives back as these joints."""
    return [joint.name.replace("FOOT", "TOES") for joint in joints]


def lacking(names: Sequence[str]) -> list[str]:
    """The joints without which there is nothing to copy: both shoulders, elbows and wrists. Legs may be absent."""
    sources = joint_sources(names)
    needed = [Joint[f"{side}_{part}"] for side in ("LEFT", "RIGHT") for part in _NEEDED]
    return [joint.name.lower().replace("_", " ") for joint in needed if joint not in sources]


def numbered_order(count: int) -> tuple[str, ...]:
    """The names of joints that a file only numbers, if an SDK has that many."""
    return next((names for names in SDK_ORDERS.values() if len(names) == count), ())
