import ctypes
import sys
from contextlib import closing

import numpy as np
import pytest

from skeleton.body import GUESSED, MISSING, SEEN, Joint
from skeleton.sensors import azure, azure_sdk, kinect1, kinect2, kinect2_com
from skeleton.sensors.errors import SensorError, UnpluggedError
from skeleton.sensors.options import SensorOptions
from skeleton.sensors.probe import plugged_in, probe_sensors
from tests.skeleton.sensors.stand_ins import people
from tests.skeleton.sensors.stand_ins.k4a import K4a
from tests.skeleton.sensors.stand_ins.kinect10 import Kinect10
from tests.skeleton.sensors.stand_ins.kinect20 import Kinect20
from tests.skeleton.sensors.stand_ins.native import MARK_BGR

pytestmark = pytest.mark.filterwarnings("error")  # an exception inside a C callback is only a warning

OPTIONS = SensorOptions()
KINECTS = {"kinect1": (kinect1, Kinect10), "kinect2": (kinect2, Kinect20), "azure": (azure, K4a)}
RECORDINGS = {
    "kinect1": people.kinect1_recording,
    "kinect2": people.kinect2_recording,
    "azure": people.azure_recording_mm,
}
TRUNK = {
    "kinect1": {Joint.PELVIS: "HipCenter", Joint.NECK: "ShoulderCenter"},
    "kinect2": {Joint.PELVIS: "SpineBase", Joint.NECK: "SpineShoulder"},
    "azure": {},
}
every_kinect = pytest.mark.parametrize("name", KINECTS)


def serve(name, monkeypatch, frames, options=OPTIONS):
    """The stand-in, and the adapter opened on it. A v1 spends its first frame on choosing whom to track."""
    module, stand_in = KINECTS[name]
    device = stand_in(monkeypatch, frames[:1] * (name == "kinect1") + frames)
    sensor = module.connect(options)
    if name == "kinect1" and frames:
        assert sensor.read().bodies == ()
    return device, sensor


def waving(name):
    scale = (-1000, -1000, 1000) if name == "azure" else 1
    return {joint: point * scale for joint, point in people.right_hand_waving().items()}


@every_kinect
def test_every_joint_of_a_real_recording_arrives_under_its_own_name_in_our_axes(name, monkeypatch):
    recording = RECORDINGS[name]()
    _, sensor = serve(name, monkeypatch, [{77: person} for person in recording])
    times_s = []
    for person in recording:
        (body,) = sensor.read().bodies
        times_s.append(body.time_s)
        assert body.person_id == 77
        assert body.positions_m[Joint.HEAD, 2] > body.positions_m[Joint.PELVIS, 2] + 0.3
        for joint in Joint:
            if name == "kinect1" and "THUMB" in joint.name:
                assert body.confidence[joint] == MISSING
                continue
            x, y, z = person[TRUNK[name].get(joint, people.sdk_name(joint))]
            expected = np.array([-z, x, -y]) / 1000 if name == "azure" else (-z, -x, y)
            assert body.positions_m[joint] == pytest.approx(expected, abs=1e-5)
            assert body.confidence[joint] == (GUESSED if joint is Joint.LEFT_FOOT else SEEN)
    assert np.diff(times_s) == pytest.approx(1 / 30, abs=0.001)
    assert sensor.read() is None


@every_kinect
def test_a_raised_right_arm_is_the_right_arm_in_the_body_and_in_the_picture(name, monkeypatch):
    _, sensor = serve(name, monkeypatch, [{5: waving(name)}])
    (body,) = sensor.read().bodies
    right, left = body.positions_m[[Joint.RIGHT_WRIST, Joint.LEFT_WRIST]]
    assert right[2] > left[2] + 0.5
    assert right[1] < left[1]
    picture = sensor.picture()
    pixels = picture.joint_pixels[5]
    column, row = pixels[Joint.RIGHT_WRIST].round().astype(int)
    assert picture.rgb.shape[1] == 640
    assert tuple(picture.rgb[row, column]) == MARK_BGR[::-1]
    assert column < pixels[Joint.LEFT_WRIST, 0], "unmirrored, a facing person's right hand is on the left"
    assert np.isnan(pixels[Joint.LEFT_KNEE]).all()


@every_kinect
def test_a_joint_that_is_not_finite_is_missing(name, monkeypatch):
    _, sensor = serve(name, monkeypatch, [{5: waving(name) | {"ElbowLeft": (np.inf, 0, np.nan)}}])
    (body,) = sensor.read().bodies
    assert body.confidence[Joint.LEFT_ELBOW] == MISSING
    assert np.isfinite(body.positions_m).all()


@pytest.mark.parametrize("name", ["kinect1", "kinect2"])
def test_the_floor_plane_gives_up_and_a_zero_plane_gives_none(name, monkeypatch):
    device, sensor = serve(name, monkeypatch, [{5: waving(name)}] * 2)
    assert sensor.read().bodies[0].floor_up == pytest.approx((-0.28, 0, 0.96))
    device.floor = (0, 0, 0, 0)
    assert sensor.read().bodies[0].floor_up is None


@pytest.mark.parametrize("module", [kinect1, kinect2])
def test_the_wrong_system_and_a_missing_runtime_are_told_apart(module, monkeypatch):
    def refuse(name):
        raise OSError(name)

    monkeypatch.delattr(ctypes, "WinDLL", raising=False)
    with pytest.raises(SensorError, match=r"only for Windows.*teleop stream"):
        module.connect(OPTIONS)
    monkeypatch.setattr(ctypes, "WinDLL", refuse, raising=False)
    with pytest.raises(SensorError, match=r"no runtime.*Install the Kinect for Windows Runtime") as raised:
        module.connect(OPTIONS)
    assert not isinstance(raised.value, UnpluggedError)


def test_v2_gives_hand_states_only_when_it_is_sure(monkeypatch):
    device, sensor = serve("kinect2", monkeypatch, [{2**56 + 1: waving("kinect2")}] * 2)
    (body,) = sensor.read().bodies
    assert (body.person_id, body.hands_closed) == (2**56 + 1, (True, False))
    device.hands = (3, 0, 4, 1)
    assert sensor.read().bodies[0].hands_closed == (None, None)


def test_v2_keeps_each_operators_hands_tracked_when_two_people_come_nearer(monkeypatch):
    operator = waving("kinect2")
    nearer = {8: people.moved(operator, (0.9, 0, -1)), 9: people.moved(operator, (-0.9, 0, -1))}
    ids = [2**56 + number for number in range(4)]  # the runtime loses the operator, and finds them again
    frames = [{ids[0]: operator}, *(nearer | {who: operator} for who in ids for _ in range(2))]
    _, sensor = serve("kinect2", monkeypatch, frames)
    hands = [{body.person_id: body.hands_closed for body in sensor.read().bodies} for _ in frames]
    assert [seen[who] for who, seen in zip(ids, hands[2::2], strict=True)] == [(True, False)] * 4
    assert (None, None) in hands[-1].values()


def test_v2_tracks_the_hands_of_somebody_at_the_back_once_they_are_handed_the_robot(monkeypatch):
    pupil = waving("kinect2")
    crowd = {8: people.moved(pupil, (0.2, 0, -1)), 9: people.moved(pupil, (-0.9, 0, -1)), 1: pupil}
    _, sensor = serve("kinect2", monkeypatch, [crowd] * 4)

    def pupils_hands():
        sensor.read()
        return next(body.hands_closed for body in sensor.read().bodies if body.person_id == 1)

    assert pupils_hands() == (None, None)
    sensor.follow(1)
    assert pupils_hands() == (True, False)


def test_v2_releases_each_body_exactly_once(monkeypatch):
    device, sensor = serve("kinect2", monkeypatch, [{1: waving("kinect2"), 2: waving("kinect2")}] * 3)
    assert [len(sensor.read().bodies) for _ in range(3)] == [2, 2, 2]
    sensor.close()
    assert (device.body_references, device.open) == (0, False)


def test_v2_tells_no_device_from_no_frames_and_serves_nothing_stale(monkeypatch):
    device, sensor = serve("kinect2", monkeypatch, [{1: waving("kinect2")}] * 2)
    assert sensor.read() is not None
    assert "no frames" in sensor.explain_silence()
    device.available = False
    assert sensor.read() is None
    assert "no device" in sensor.explain_silence()
    device.available = True
    assert sensor.read() is not None


def test_pykinect2_is_mended_without_its_broken_runtime_being_imported(monkeypatch):
    com = Kinect20(monkeypatch).com
    assert ctypes.sizeof(com.INT_PTR) == ctypes.sizeof(ctypes.c_void_p)
    assert not {"pykinect2.PyKinectV2", "pykinect2.PyKinectRuntime"} & set(sys.modules)


def test_another_pykinect2_is_refused_with_the_command_that_restores_it():
    with pytest.raises(SensorError, match=r"pykinect2==0\.1\.0"):
        kinect2_com.mended("INT_PTR = c_int")


def test_v1_seated_has_shoulders_and_no_hips(monkeypatch):
    _, sensor = serve("kinect1", monkeypatch, [{1: people.kinect1_recording()[0]}], SensorOptions(seated=True))
    confidence = sensor.read().bodies[0].confidence
    assert (confidence[[Joint.PELVIS, Joint.LEFT_HIP, Joint.RIGHT_HIP, Joint.LEFT_KNEE]] == MISSING).all()
    assert (confidence[[Joint.NECK, Joint.LEFT_SHOULDER, Joint.RIGHT_WRIST]] == SEEN).all()


def test_v1_keeps_the_operator_tracked_when_two_people_come_nearer(monkeypatch):
    operator = people.kinect1_recording()[0]
    crowd = {2: people.moved(operator, (0.5, 0, -1)), 3: people.moved(operator, (0, 0, -1.2)), 1: operator}
    _, sensor = serve("kinect1", monkeypatch, [{1: operator}, crowd, crowd, crowd])
    assert [{body.person_id for body in sensor.read().bodies} for _ in range(4)] == [{1}, {1}, {1, 3}, {1, 3}]


def test_v1_keeps_tracking_the_person_who_was_handed_the_robot_when_another_comes_nearer(monkeypatch):
    pupil = people.kinect1_recording()[0]
    pair = {2: people.moved(pupil, (0, 0, -1.2)), 1: pupil}
    crowd = pair | {3: people.moved(pupil, (0.5, 0, -1))}
    _, sensor = serve("kinect1", monkeypatch, [pair, crowd, crowd])
    sensor.read()
    sensor.follow(1)
    sensor.read()
    assert {body.person_id for body in sensor.read().bodies} == {1, 2}


def test_v1_gives_back_its_images_and_notices_an_unplug(monkeypatch):
    device, sensor = serve("kinect1", monkeypatch, [{1: waving("kinect1")}])
    assert sensor.read() and sensor.picture()
    assert (device.images_held, device.locks) == (0, 0)
    device.count = 0
    with pytest.raises(UnpluggedError, match="no device"), closing(sensor):
        sensor.read()
    assert not device.initialized


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (0x8301027F, "power"),
        (0x83010009, "another program"),
        (0x830100AA, "another program"),
        (0x80004005, "0x80004005"),
    ],
)
def test_v1_explains_why_it_did_not_start(code, words, monkeypatch):
    Kinect10(monkeypatch).initialize_result = code
    with pytest.raises(UnpluggedError, match=words):
        kinect1.connect(OPTIONS)


def test_structures_have_the_sizes_of_the_vendors_headers():
    assert (kinect1._SKELETON.itemsize, kinect1._SKELETON_FRAME.itemsize) == (436, 2664)
    assert (azure_sdk.JOINT.itemsize, azure_sdk.CALIBRATION.itemsize, azure_sdk.IMU_SAMPLE.itemsize) == (32, 1032, 48)
    assert ctypes.sizeof(azure_sdk.DeviceConfiguration) == 36


def test_azure_is_levelled_by_its_accelerometer(monkeypatch):
    _, sensor = serve("azure", monkeypatch, [{1: waving("azure")}])
    # A camera that looks 6° down sees true up lean back towards itself.
    assert sensor.read().bodies[0].floor_up == pytest.approx(
        (np.sin(np.radians(6)), 0, np.cos(np.radians(6))), abs=1e-4
    )


def test_azure_skips_to_the_newest_capture_and_outwaits_a_slow_tracker(monkeypatch):
    device, sensor = serve("azure", monkeypatch, [{number: waving("azure")} for number in range(5)])
    device.backlog, device.slow_pops = 2, 1
    assert sensor.read() is None
    assert [sensor.read().bodies[0].person_id for _ in range(2)] == [2, 3]


def test_azure_frees_every_handle_after_an_unplug(monkeypatch):
    device, sensor = serve("azure", monkeypatch, [{1: waving("azure")}] * 2)
    assert sensor.read() and sensor.picture() and sensor.read()
    device.unplugged = True
    with pytest.raises(UnpluggedError), closing(sensor):
        sensor.read()
    assert device.handles == {}


def test_azure_without_a_gpu_says_so_and_lets_go_of_the_device(monkeypatch):
    device = K4a(monkeypatch)
    device.has_gpu = False
    with pytest.raises(SensorError, match="GPU"):
        azure.connect(OPTIONS)
    assert device.handles == {}


@pytest.mark.parametrize("folder", ["sdk/windows-desktop/amd64/release/bin", "tools"])
def test_azure_gives_the_tracker_its_own_libraries_and_model(folder, monkeypatch, tmp_path):
    library = tmp_path / "sdk/windows-desktop/amd64/release/bin/k4abt.dll"
    needed = [tmp_path / "tools/directml.dll", tmp_path / folder / "onnxruntime.dll"]
    model = tmp_path / folder / "dnn_model_2_0_op11.onnx"
    for path in library, model, *needed:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    device = K4a(monkeypatch)
    device.needs = {path.name: path for path in needed}
    azure.connect(SensorOptions(k4abt_library=library)).close()
    assert list(device.loaded)[1:] == ["directml.dll", "onnxruntime.dll", "k4abt.dll"]
    assert device.model == bytes(model)


@pytest.mark.parametrize(("system", "step"), [("Windows", "obsensor_metadata_win10.ps1"), ("Linux", "udev rules")])
def test_azure_names_the_set_up_step_of_this_system(system, step, monkeypatch):
    monkeypatch.setattr(azure.platform, "system", lambda: system)
    device, sensor = serve("azure", monkeypatch, [])
    assert step in sensor.explain_silence()
    device.count = 0
    with pytest.raises(UnpluggedError, match=step):
        azure.connect(OPTIONS)


def test_azure_names_a_library_that_does_not_load(tmp_path):
    with pytest.raises(SensorError, match=r"orbbec-k4a\.so did not load.*--k4a"):
        azure.connect(SensorOptions(k4a_library=tmp_path / "orbbec-k4a.so"))


def test_the_sensor_that_is_plugged_in_is_chosen_and_reported(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    for module in list(sys.modules):
        if module.startswith(("skeleton.sensors.webcam", "skeleton.sensors.vision.")):
            monkeypatch.delitem(sys.modules, module)
    monkeypatch.setattr(azure_sdk, "locate", lambda name, given: None)
    monkeypatch.delattr(ctypes, "WinDLL", raising=False)
    with pytest.raises(SensorError, match="No sensor's software"):
        plugged_in(OPTIONS)
    device = Kinect10(monkeypatch)
    assert plugged_in(OPTIONS) == "kinect1"
    reports = {report.name: report for report in probe_sensors()}
    assert [reports[name].ready for name in ("kinect1", "kinect2", "azure", "webcam")] == [True, False, False, False]
    assert reports["kinect2"].fix == "Install the Kinect for Windows Runtime 2.0."
    assert "python run.py add webcam" in reports["webcam"].fix
    device.count = 0
    with pytest.raises(UnpluggedError, match="kinect1"):
        plugged_in(OPTIONS)
