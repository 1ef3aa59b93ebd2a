"""The part of the Azure Kinect's C libraries that body tracking needs, after k4a.h 1.4 and k4abt.h 1.1."""

import ctypes
import os
from contextlib import suppress
from ctypes import c_bool, c_char_p, c_float, c_int32, c_uint8, c_uint32, c_uint64, c_void_p
from ctypes.util import find_library
from pathlib import Path
from typing import Any

import numpy as np

from skeleton.sensors.errors import SensorError

# k4a_wait_result_t; the third is a time-out
SUCCEEDED = 0
FAILED = 1
# k4a_calibration_type_t
DEPTH_CAMERA = 0
COLOUR_CAMERA = 1
ACCELEROMETER = 3
# The values that we give to `DeviceConfiguration`
BGRA32 = 3
COLOUR_720P = 1
NARROW_DEPTH = 2
FPS_30 = 2

JOINT_COUNT = 32

JOINT = np.dtype([("position_mm", "<f4", 3), ("orientation", "<f4", 4), ("confidence", "<i4")])
_EXTRINSICS = np.dtype([("rotation", "<f4", (3, 3)), ("translation_mm", "<f4", 3)])
CALIBRATION = np.dtype([("cameras", "V128", 2), ("from_to", _EXTRINSICS, (4, 4)), ("modes", "<i4", 2)])
IMU_SAMPLE = np.dtype(
    [("celsius", "<f4"), ("acceleration", "<f4", 3), ("time", "<u8"), ("gyro", "<f4", 3), ("gyro_time", "<u8")],
    align=True,
)


class DeviceConfiguration(ctypes.Structure):
    _fields_ = (
        ("color_format", c_int32),
        ("color_resolution", c_int32),
        ("depth_mode", c_int32),
        ("camera_fps", c_int32),
        ("synchronized_images_only", c_bool),
        ("depth_delay_off_color_usec", c_int32),
        ("wired_sync_mode", c_int32),
        ("subordinate_delay_off_master_usec", c_uint32),
        ("disable_streaming_indicator", c_bool),
    )


class TrackerConfiguration(ctypes.Structure):
    """All zeros is an upright sensor, the system's own GPU back end and the default model."""

    _fields_ = (
        ("sensor_orientation", c_int32),
        ("processing_mode", c_int32),
        ("gpu_device_id", c_int32),
        ("model_path", c_char_p),
    )


# Result, then arguments. Handles and pointers are all `c_void_p`.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "k4a_device_get_installed_count": (c_uint32,),
    "k4a_device_open": (c_int32, c_uint32, c_void_p),
    "k4a_device_close": (None, c_void_p),
    "k4a_device_start_cameras": (c_int32, c_void_p, c_void_p),
    "k4a_device_stop_cameras": (None, c_void_p),
    "k4a_device_start_imu": (c_int32, c_void_p),
    "k4a_device_stop_imu": (None, c_void_p),
    "k4a_device_get_calibration": (c_int32, c_void_p, c_int32, c_int32, c_void_p),
    "k4a_device_get_capture": (c_int32, c_void_p, c_void_p, c_int32),
    "k4a_device_get_imu_sample": (c_int32, c_void_p, c_void_p, c_int32),
    "k4a_calibration_3d_to_2d": (c_int32, c_void_p, c_void_p, c_int32, c_int32, c_float * 2, c_void_p),
    "k4a_capture_get_color_image": (c_void_p, c_void_p),
    "k4a_capture_release": (None, c_void_p),
    "k4a_image_get_buffer": (ctypes.POINTER(c_uint8), c_void_p),
    "k4a_image_get_size": (ctypes.c_size_t, c_void_p),
    "k4a_image_release": (None, c_void_p),
    "k4abt_tracker_create": (c_int32, c_void_p, TrackerConfiguration, c_void_p),
    "k4abt_tracker_enqueue_capture": (c_int32, c_void_p, c_void_p, c_int32),
    "k4abt_tracker_pop_result": (c_int32, c_void_p, c_void_p, c_int32),
    "k4abt_tracker_shutdown": (None, c_void_p),
    "k4abt_tracker_destroy": (None, c_void_p),
    "k4abt_frame_get_num_bodies": (c_uint32, c_void_p),
    "k4abt_frame_get_body_id": (c_uint32, c_void_p, c_uint32),
    "k4abt_frame_get_body_skeleton": (c_int32, c_void_p, c_uint32, c_void_p),
    "k4abt_frame_get_device_timestamp_usec": (c_uint64, c_void_p),
    "k4abt_frame_release": (None, c_void_p),
}
_INSTALL_FOLDERS = {"k4a": "Azure Kinect SDK v1.4*", "k4abt": "Azure Kinect Body Tracking SDK"}
_SDK_NAMES = {
    "k4a": "the Azure Kinect Sensor SDK 1.4 (for a Femto, Orbbec's K4A wrapper)",
    "k4abt": "the Azure Kinect Body Tracking SDK 1.1",
}


def locate(name: str, given: Path | None) -> str | None:
    """Where the library `k4a` or `k4abt` is: as given, where its installer puts it, or on the system's path."""
    if given is not None:
        return str(given.resolve())
    if programs := os.environ.get("PROGRAMFILES"):
        installed = Path(programs).glob(f"{_INSTALL_FOLDERS[name]}/sdk/windows-desktop/amd64/release/bin/{name}.dll")
        if newest := max(installed, default=None):
            return str(newest)
    return find_library(name)


def load(name: str, path: str | None) -> Any:
    """Load `k4a` before `k4abt`, so that the tracker binds to that build of it."""
    advice = f"Install {_SDK_NAMES[name]}, or give the library's path with --{name}."
    if path is None:
        raise SensorError(f"azure: no runtime (the {name} library was not found). {advice}")
    if name == "k4abt":
        _preload_tracker_libraries(path)
    try:
        library = ctypes.CDLL(path)
        for symbol, (result, *arguments) in _SIGNATURES.items():
            if symbol.startswith(f"{name}_"):
                function = getattr(library, symbol)
                function.restype = result
                function.argtypes = arguments
    except (OSError, AttributeError):
        raise SensorError(f"azure: no runtime ({path} did not load as the {name} library). {advice}") from None
    return library


def tracker_file(k4abt_path: str, name: str) -> Path | None:
    """A file that comes with the tracker: beside its library, or in its SDK's tools folder."""
    library = Path(k4abt_path)
    if not library.is_absolute():  # a bare name, which the system's loader looks up
        return None
    folders = (library.parent, *(folder / "tools" for folder in library.parents))
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def _preload_tracker_libraries(k4abt_path: str) -> None:
    """The tracker asks for these by bare name, and would be given Windows' own, whose versions it cannot use."""
    for name in ("directml.dll", "onnxruntime.dll"):  # the second needs the first
        if path := tracker_file(k4abt_path, name):
            with suppress(OSError):  # starting the tracker then fails, with advice
                ctypes.CDLL(str(path))
