"""Names the files that people bring and we do not read, and says how to get one that we do."""

import re
from typing import NamedTuple

_FROM_BLENDER = "Import it into Blender, select the armature, and use File > Export > Motion Capture (.bvh)"
_AS_TABLE = "Save the joints' positions as CSV, a row for each frame"
_WITH_NUMPY = f"{_AS_TABLE}: numpy.savetxt('take.csv', joints.reshape(len(joints), -1), delimiter=',')"
_FROM_SMPL = "Load it with Blender's SMPL-X add-on, and use File > Export > Motion Capture (.bvh)"
_UNPACK = "Unpack it, and name a recording inside"
_ZIP = rb"PK\x03\x04"
_TEXT = rb"(?:\xef\xbb\xbf)?\s*+"


class _Kind(NamedTuple):
    start: bytes  # a pattern
    name: str
    advice: str


# The first that matches is taken, so the kinds of zip and XML come before the plain ones.
_KINDS = (
    _Kind(rb"Kaydara FBX|.{0,2000}?(?:; FBX \d|FBXHeaderExtension)", "an FBX animation", _FROM_BLENDER),
    _Kind(rb"glTF", "a binary glTF (GLB) model", _FROM_BLENDER),
    _Kind(_TEXT + rb'\{.*?"(?:asset"\s*:\s*\{|(?:accessors|bufferViews)"\s*:\s*\[)', "a glTF model", _FROM_BLENDER),
    _Kind(rb"BLENDER", "a Blender scene", "Open it, and use File > Export > Motion Capture (.bvh)"),
    _Kind(rb"PXR-USDC|#usda", "a USD scene", _FROM_BLENDER),
    _Kind(rb"Vocaloid Motion Data", "a MikuMikuDance motion (VMD)", "Load it with Blender's MMD Tools and export BVH"),
    _Kind(
        _ZIP + rb".*?(?:poses|betas|trans|gender|dmpls|mocap_frame_?rate|pose_body)\.npy",
        "a NumPy .npz of SMPL body parameters, as in AMASS",
        _FROM_SMPL,
    ),
    _Kind(_ZIP + rb".{26}[^\0]{1,200}?\.npy", "a NumPy .npz", f"{_WITH_NUMPY}. If it is from AMASS, export BVH"),
    _Kind(_ZIP + rb".{26}[^\0]{0,200}?data\.pkl", "a PyTorch file", _WITH_NUMPY),
    _Kind(_ZIP + rb".*?xl/(?:work|_rels|theme|styles)", "an Excel workbook (.xlsx)", "Save the sheet as CSV UTF-8"),
    _Kind(_ZIP + rb".*?opendocument\.spreadsheet", "a spreadsheet (.ods)", "Save the sheet as CSV UTF-8"),
    _Kind(rb"\xd0\xcf\x11\xe0", "an Office file, such as Excel's .xls", "Save the sheet as CSV UTF-8"),
    _Kind(rb"%PDF-|" + _ZIP + rb".*?(?:word|ppt)/(?:_rels|document|slides)", "a document", "Name a recording"),
    _Kind(rb"PK\x03\x04|PK\x05\x06", "a zip archive", _UNPACK),
    _Kind(rb"\x1f\x8b", "compressed with gzip", _UNPACK),
    _Kind(rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "compressed with bzip2, xz or zstd", _UNPACK),
    _Kind(rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar", "a 7z, RAR or tar archive", _UNPACK),
    _Kind(rb"\x93NUMPY", "a NumPy array (.npy)", _WITH_NUMPY),
    _Kind(rb"\x80[\x02-\x05]", "a Python pickle (.pkl), which could run code if opened", _WITH_NUMPY),
    _Kind(rb"MATLAB \d\.\d MAT", "a MATLAB file (.mat)", f"{_AS_TABLE}, with writematrix"),
    _Kind(rb"\x89HDF", "an HDF5 file", _AS_TABLE),
    _Kind(rb"PAR1", "a Parquet table", _AS_TABLE),
    _Kind(rb"\xcd\xf3\x00\x01|\xcd\xf2\x60\x02", "a CDF file, as in Human3.6M", _AS_TABLE),
    _Kind(rb"SQLite format 3|#ROSBAG", "a database or ROS bag", _AS_TABLE),
    _Kind(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP",
        "an image",
        "Give a video of the person, such as an MP4",
    ),
    _Kind(rb"RIFF.{4}WAVE|ID3[\x02-\x04]|fLaC", "a sound file", "Name a recording of a person's movement"),
    _Kind(rb"\xff\xfe|\xfe\xff", "UTF-16, not UTF-8 text", "Save it as UTF-8"),
    _Kind(rb"version https://git-lfs", "a Git LFS pointer, not the file itself", "Fetch it with `git lfs pull`"),
    _Kind(_TEXT + rb"(?i:<!doctype html|<html)", "a web page", "Download the raw file, not the page that shows it"),
    _Kind(_TEXT + rb"<.{0,2000}?<COLLADA", "a COLLADA model", "Convert it to BVH in an animation program"),
    _Kind(_TEXT + rb"<.{0,2000}?<mvnx", "an Xsens MVNX file", "Export BVH or C3D from MVN"),
    _Kind(_TEXT + rb"<[?A-Za-z]", "XML", _AS_TABLE),
    _Kind(rb".{0,2000}?(?m:^:(?:FULLY-SPECIFIED|bonedata))", "an Acclaim ASF or AMC file", "Use the take's C3D or BVH"),
    _Kind(_TEXT + rb"t_s,[^,\n]+_deg,", "a robot's joint angles from `teleop retarget`", "Name the person's recording"),
    _Kind(rb".{0,2000}?(?m:^endheader)", "an OpenSim table of angles or forces", "Use the trial's .trc file"),
)
_PLAY_BACK = "Play it in Kinect Studio, which stands in for the sensor, and run `teleop live --record`"
# Their makers publish no signature.
_BY_SUFFIX = {
    ".xef": _Kind(b"", "a Kinect Studio recording (.xef)", _PLAY_BACK),
    ".xrf": _Kind(b"", "a Kinect Studio recording (.xrf)", _PLAY_BACK),
    ".xed": _Kind(b"", "a Kinect Studio recording (.xed)", _PLAY_BACK),
    ".oni": _Kind(b"", "an OpenNI recording of depth pictures", f"Track it with NiTE. {_AS_TABLE}"),
    ".tak": _Kind(b"", "an OptiTrack take", "Export BVH, C3D or TRC from Motive"),
    ".qtm": _Kind(b"", "a Qualisys measurement", "Export C3D or TRC from QTM"),
}


def foreign_cause(head: bytes, suffix: str) -> str | None:
    """What a file that starts with these bytes is, and the next step. None if it is of no kind that is listed here."""
    matches = (kind for kind in _KINDS if re.match(kind.start, head, re.DOTALL))
    kind = next(matches, None) or _BY_SUFFIX.get(suffix.lower())
    return kind and f"is {kind.name}, which we do not read. {kind.advice}."
