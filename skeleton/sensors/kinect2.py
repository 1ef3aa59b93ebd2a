"""The Kinect v2 (Xbox One), through the Kinect for Windows Runtime 2.0."""

import ctypes
import time
from contextlib import closing, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skeleton.body import Array, Body, Frame
from skeleton.sensors.attention import Attention
from skeleton.sensors.errors import UnpluggedError
from skeleton.sensors.kinect2_com import declarations
from skeleton.sensors.kinect_joints import KINECT2
from skeleton.sensors.options import SensorOptions
from skeleton.sensors.picture import Picture
from skeleton.sensors.sensor import WAIT_S, kinect_runtime

_JOINT = np.dtype([("type", "<i4"), ("position", "<f4", 3), ("state", "<i4")])
_COLOUR_SHAPE = (1080, 1920, 4)
_TICK_S = 1e-7
_POLL_S = 0.002
_POWER_UP_S = 3.0
_NO_DEVICE = "kinect2: no device. Plug the Kinect into a USB 3 port, and its adapter into the mains."


class Kinect2:
    """Opening succeeds with nothing plugged in, and the runtime itself resumes when the device comes back."""

    def __init__(self) -> None:
        runtime = kinect_runtime("kinect2", library="Kinect20", runtime="Kinect for Windows Runtime 2.0")
        self._com: Any = declarations()
        self._sensor: Any = ctypes.POINTER(self._com.IKinectSensor)()
        if runtime.GetDefaultKinectSensor(ctypes.byref(self._sensor)) < 0 or not self._sensor:
            raise UnpluggedError(_NO_DEVICE)
        try:
            self._sensor.Open()
            self._mapper = self._sensor.CoordinateMapper
            self._body_source = self._sensor.BodyFrameSource
            self._bodies = self._body_source.OpenReader()
            self._colour = self._sensor.ColorFrameSource.OpenReader()
        except self._com.COMError:
            self.close()
            raise UnpluggedError("kinect2: it did not open. Check that the KinectMonitor service runs.") from None
        self._attention = Attention()
        self._hands_tracked_of: int | None = None
        self._bgra = np.zeros(_COLOUR_SHAPE, np.uint8)
        self._people: list[tuple[Body, NDArray[np.float32]]] = []

    def available(self) -> bool:
        try:
            return bool(self._sensor.IsAvailable)
        except self._com.COMError:
            return False

    def read(self) -> Frame | None:
        for _ in range(round(WAIT_S / _POLL_S)):
            with suppress(self._com.COMError):  # E_PENDING: nothing new yet
                frame = self._copy_frame()
                self._track_hands_of(self._attention.operator_in(frame))
                return frame
            time.sleep(_POLL_S)
        return None

    def follow(self, person_id: int | None) -> None:
        self._attention.named_id = person_id

    def picture(self) -> Picture | None:
        try:
            self._colour.AcquireLatestFrame().CopyConvertedFrameDataToArray(
                self._bgra.nbytes, _pointer(self._bgra, ctypes.c_ubyte), self._com.ColorImageFormat_Bgra
            )
            pixels = {body.person_id: self._pixels(body, points) for body, points in self._people}
        except self._com.COMError:  # in dim light, colour comes at half the rate of bodies
            return None
        return Picture.from_bgr(self._bgra, pixels, mirrored=True)

    def explain_silence(self) -> str:
        if not self.available():
            return _NO_DEVICE
        return "kinect2: no frames. Give it a USB 3 port of its own, and allow camera and microphone access in Windows."

    def close(self) -> None:
        self._body_source = self._bodies = self._colour = self._mapper = None
        with suppress(self._com.COMError):
            self._sensor.Close()

    def _track_hands_of(self, operator: Body | None) -> None:
        """Only two people's hands get a state: the nearest, unless the runtime is told whose."""
        if operator is None or operator.person_id == self._hands_tracked_of:
            return
        with suppress(self._com.COMError):  # the joints are good without it, and the next frame tries again
            if self._hands_tracked_of is None:
                self._body_source.OverrideHandTracking(operator.person_id)
            else:
                self._body_source.OverrideAndReplaceHandTracking(self._hands_tracked_of, operator.person_id)
            self._hands_tracked_of = operator.person_id
            return
        self._hands_tracked_of = None  # the runtime may have forgotten the one who was to be replaced

    def _copy_frame(self) -> Frame:
        # No further frame comes until this one is released, which comtypes does when the name goes out of scope.
        frame = self._bodies.AcquireLatestFrame()
        body_pointer = ctypes.POINTER(self._com.IBody)
        slots = (body_pointer * self._com.KINECT_SKELETON_COUNT)()
        frame.GetAndRefreshBodyData(len(slots), ctypes.cast(slots, ctypes.POINTER(body_pointer)))
        time_s = frame.RelativeTime * _TICK_S
        floor = frame.FloorClipPlane
        # comtypes also releases a body each time that its slot is read, so each is read exactly once.
        self._people = [self._copy_person(slot, time_s, floor) for slot in list(slots) if _is_tracked(slot)]
        return Frame(time_s, tuple(body for body, _ in self._people))

    def _copy_person(self, person: Any, time_s: float, floor: Any) -> tuple[Body, NDArray[np.float32]]:
        joints = np.zeros(self._com.JointType_Count, _JOINT)
        person.GetJoints(len(joints), _pointer(joints, self._com._Joint))
        body = KINECT2.body(
            time_s,
            joints["position"],
            joints["state"],
            person_id=person.TrackingId,
            up=(floor.x, floor.y, floor.z),
            hands_closed=(
                self._closed(person.HandLeftState, person.HandLeftConfidence),
                self._closed(person.HandRightState, person.HandRightConfidence),
            ),
        )
        return body, np.ascontiguousarray(joints["position"])

    def _closed(self, state: int, confidence: int) -> bool | None:
        if confidence != self._com.TrackingConfidence_High:
            return None
        return {self._com.HandState_Open: False, self._com.HandState_Closed: True}.get(state)

    def _pixels(self, body: Body, points: NDArray[np.float32]) -> Array:
        pixels = np.zeros((len(points), 2), np.float32)
        self._mapper.MapCameraPointsToColorSpace(
            len(points),
            _pointer(points, self._com._CameraSpacePoint),
            len(pixels),
            _pointer(pixels, self._com._ColorSpacePoint),
        )
        return KINECT2.pixels(body, pixels)


def _is_tracked(person: Any) -> bool:
    return bool(person and person.IsTracked)


def _pointer(array: NDArray[Any], item: Any) -> Any:
    return array.ctypes.data_as(ctypes.POINTER(item))


def connect(options: SensorOptions) -> Kinect2:
    return Kinect2()


def detect(options: SensorOptions) -> str:
    with closing(Kinect2()) as kinect:
        for _ in range(round(_POWER_UP_S / WAIT_S)):
            if kinect.available():
                return "a Kinect v2 is plugged in"
            time.sleep(WAIT_S)
    raise UnpluggedError(_NO_DEVICE)
