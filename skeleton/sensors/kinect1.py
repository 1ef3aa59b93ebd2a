"""The Kinect v1 (Xbox 360, Kinect for Windows), through the flat functions of runtime 1.7 or 1.8.

Names and layouts follow the SDK's NuiApi.h, NuiSkeleton.h and NuiImageCamera.h.
"""

import ctypes
from ctypes import POINTER, byref, c_int32, c_int64, c_uint8, c_uint32, c_void_p
from typing import Any

import numpy as np

from skeleton.body import Array, Body, Frame
from skeleton.sensors.attention import Attention
from skeleton.sensors.errors import UnpluggedError
from skeleton.sensors.kinect_joints import KINECT1
from skeleton.sensors.options import SensorOptions
from skeleton.sensors.picture import Picture
from skeleton.sensors.sensor import WAIT_MS, kinect_runtime

_SKELETON = np.dtype(
    [
        ("state", "<i4"),
        ("id", "<u4"),
        ("enrolment_and_user", "<u4", 2),
        ("position", "<f4", 4),
        ("joints", "<f4", (20, 4)),
        ("joint_states", "<i4", 20),
        ("clipped_edges", "<u4"),
    ]
)
_SKELETON_FRAME = np.dtype(
    [
        ("time_ms", "<i8"),
        ("number_and_flags", "<u4", 2),
        ("floor", "<f4", 4),
        ("gravity", "<f4", 4),
        ("skeletons", _SKELETON, 6),
    ]
)


class _ImageFrame(ctypes.Structure):
    _fields_ = (("time", c_int64), ("number_type_resolution", c_int32 * 3), ("texture", POINTER(POINTER(c_void_p))))


class _LockedRect(ctypes.Structure):
    _fields_ = (("pitch", c_int32), ("size", c_int32), ("bits", POINTER(c_uint8)))


# Flags of NuiInitialize
_USES_DEPTH_AND_PLAYER = 0x1
_USES_COLOUR = 0x2
_USES_SKELETON = 0x8
# Flags of NuiSkeletonTrackingEnable
_WE_CHOOSE_WHO_IS_TRACKED = 0x2
_SEATED = 0x4
# Arguments of NuiImageStreamOpen
_COLOUR_IMAGE = 1
_640_BY_480 = 2
_BUFFERED_IMAGES = 2
# Places in INuiFrameTexture's table of methods
_LOCK_RECT = 5
_UNLOCK_RECT = 7
# A skeleton's state
_NOBODY = 0
_TRACKED = 2

_WIDTH_PX = 640
_HEIGHT_PX = 480
_BYTES_PER_PIXEL = 4
_FOCAL_PX = 531.15

_NO_NEW_FRAME = (0x00000001, 0x83010001)
_NO_DEVICE = "no device. Plug in the Kinect and its power supply"
_FAILURES = {
    0x8007048F: _NO_DEVICE,
    0x83010014: _NO_DEVICE,
    0x80070015: "it is not ready. Give it a few seconds",
    0x83010015: "it is not ready. Give it a few seconds",
    0x83010006: "the runtime refuses this device. For an Xbox 360 Kinect, install the whole SDK 1.8",
    0x83010007: "too little USB bandwidth. Move it to a port on another controller",
    0x83010009: "another program is using it. Close that program",
    0x830100AA: "another program is using its skeleton tracker. Close that program",
    0x8301027F: "it has no power. Plug in its power supply",
}


class Kinect1:
    def __init__(self, *, seated: bool) -> None:
        self._nui = _runtime_with_device()
        self._stream = c_void_p()
        self._raw = np.zeros((), _SKELETON_FRAME)
        self._attention = Attention()
        self._people: list[tuple[Body, Array]] = []
        _check(self._nui.NuiInitialize(_USES_DEPTH_AND_PLAYER | _USES_COLOUR | _USES_SKELETON))
        tracking = _WE_CHOOSE_WHO_IS_TRACKED | (_SEATED if seated else 0)
        stream = byref(self._stream)
        try:
            _check(self._nui.NuiSkeletonTrackingEnable(None, tracking))
            _check(self._nui.NuiImageStreamOpen(_COLOUR_IMAGE, _640_BY_480, 0, _BUFFERED_IMAGES, None, stream))
        except UnpluggedError:
            self.close()
            raise

    def read(self) -> Frame | None:
        result = self._nui.NuiSkeletonGetNextFrame(WAIT_MS, c_void_p(self._raw.ctypes.data))
        if _unsigned(result) in _NO_NEW_FRAME:
            _require_device(self._nui)
            return None
        _check(result)
        time_s = int(self._raw["time_ms"]) / 1000
        up = tuple(self._raw["floor"][:3])
        skeletons = self._raw["skeletons"]
        self._people = []
        for skeleton in skeletons[skeletons["state"] == _TRACKED]:
            points = skeleton["joints"][:, :3].astype(float)
            body = KINECT1.body(time_s, points, skeleton["joint_states"], person_id=int(skeleton["id"]), up=up)
            self._people.append((body, points))
        frame = Frame(time_s, tuple(body for body, _ in self._people))
        present = skeletons[skeletons["state"] > _NOBODY]
        self._choose_who_is_tracked(self._attention.operator_in(frame), present)
        return frame

    def follow(self, person_id: int | None) -> None:
        self._attention.named_id = person_id

    def picture(self) -> Picture | None:
        image = POINTER(_ImageFrame)()
        if self._nui.NuiImageStreamGetNextFrame(self._stream, 0, byref(image)) != 0:
            return None
        try:
            return self._copy_picture(image.contents.texture)
        finally:
            self._nui.NuiImageStreamReleaseFrame(self._stream, image)

    def explain_silence(self) -> str:
        return "kinect1: no frames. Check its power supply, and plug it straight into the computer, not a hub."

    def close(self) -> None:
        self._nui.NuiShutdown()

    def _copy_picture(self, texture: Any) -> Picture | None:
        lock = _method(texture, _LOCK_RECT, c_void_p, c_void_p, c_uint32)
        unlock = _method(texture, _UNLOCK_RECT)
        rect = _LockedRect()
        if lock(texture, 0, byref(rect), None, 0) != 0:
            return None
        picture = None
        if rect.pitch == _WIDTH_PX * _BYTES_PER_PIXEL:  # zero when the frame holds no data
            pixels = {body.person_id: KINECT1.pixels(body, _project(points)) for body, points in self._people}
            bgra = np.ctypeslib.as_array(rect.bits, (_HEIGHT_PX, _WIDTH_PX, _BYTES_PER_PIXEL))
            picture = Picture.from_bgr(bgra, pixels, mirrored=True)
        unlock(texture, 0)
        return picture

    def _choose_who_is_tracked(self, operator: Body | None, present: Any) -> None:
        """Only two of the six people get joints: keep the operator, and give the rest to whoever is nearest."""
        operator_id = operator and operator.person_id

        def rank(skeleton: Any) -> tuple[bool, float]:
            across_m, _, depth_m, _ = skeleton["position"]
            return skeleton["id"] != operator_id, depth_m + abs(across_m)

        ids = [int(skeleton["id"]) for skeleton in sorted(present, key=rank)[:2]]
        self._nui.NuiSkeletonSetTrackedSkeletons((c_uint32 * 2)(*ids))


def _method(texture: Any, place: int, *after_level: Any) -> Any:
    prototype = getattr(ctypes, "WINFUNCTYPE")(c_int32, c_void_p, c_uint32, *after_level)  # noqa: B009  (Windows only)
    return prototype(texture.contents[place])


def _project(points: Array) -> Array:
    """Where points fall in the mirrored colour image, by the nominal lens: good enough for an overlay."""
    centre_px = (_WIDTH_PX // 2, _HEIGHT_PX // 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.add(centre_px, points[:, :2] * (_FOCAL_PX, -_FOCAL_PX) / points[:, 2:])


def _unsigned(result: int) -> int:
    """An HRESULT as the headers spell it."""
    return result & 0xFFFFFFFF


def _check(result: int) -> None:
    if result < 0:
        code = _unsigned(result)
        cause = _FAILURES.get(code, f"error 0x{code:08X}. Unplug it and plug it in again")
        raise UnpluggedError(f"kinect1: {cause}.")


def _runtime_with_device() -> Any:
    runtime = "Kinect for Windows Runtime 1.8 (for an Xbox 360 Kinect, the SDK 1.8)"
    nui = kinect_runtime("kinect1", library="Kinect10", runtime=runtime)
    _require_device(nui)
    return nui


def _require_device(nui: Any) -> None:
    count = c_int32()
    _check(nui.NuiGetSensorCount(byref(count)))
    if not count.value:
        raise UnpluggedError(f"kinect1: {_NO_DEVICE}.")


def connect(options: SensorOptions) -> Kinect1:
    return Kinect1(seated=options.seated)


def detect(options: SensorOptions) -> str:
    _runtime_with_device()
    return "a Kinect v1 is plugged in"
