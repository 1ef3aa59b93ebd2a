"""Files that we do not read are named for what they are."""

import gzip
import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from recordings import RecordingError, open_clip
from tests.recordings.samples import table, wide_rows

CSV = table(wide_rows())
JOINTS = np.ones((4, 25, 3))


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def zipped(*names):
    def write(file):
        with zipfile.ZipFile(file, "w") as archive:
            for name in names:
                archive.writestr(name, "text")

    return written(write)


FILES = {
    "FBX.*bvh": b"Kaydara FBX Binary  \0\x1a\0" + bytes(99),
    "an FBX": "; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n\tFBXVersion: 7400\n}\n",
    "GLB.*bvh": b"glTF\2\0\0\0" + bytes(99),
    "glTF.*bvh": json.dumps({"asset": {"version": "2.0"}, "nodes": [{"translation": [0, 1, 0]}] * 20}),
    "AMASS.*bvh": written(lambda file: np.savez(file, trans=JOINTS, poses=JOINTS)),
    "npz.*savetxt": written(lambda file: np.savez_compressed(file, joints=JOINTS)),
    "npy.*savetxt": written(lambda file: np.save(file, JOINTS)),
    "pickle": pickle.dumps(JOINTS),
    "MATLAB": written(lambda file: savemat(file, {"joints": JOINTS})),
    "Excel.*CSV": zipped("[Content_Types].xml", "xl/workbook.xml"),
    "zip.*Unpack": zipped("take.csv"),
    "gzip.*Unpack": gzip.compress(CSV.encode()),
    "an image": written(lambda file: Image.new("RGB", (8, 8)).save(file, "png")),
    "image.*video": written(lambda file: Image.new("RGB", (8, 8)).save(file, "jpeg")),
    "robot's joint angles": "t_s,l_knee_deg,r_knee_deg\n0.0,57.2,57.2\n0.02,56.1,57.2\n",
    "UTF-16": CSV.encode("utf-16"),
    "git lfs pull": "version https://git-lfs.github.com/spec/v1\noid sha256:12ab\nsize 12345\n",
    "web page": "\n<!DOCTYPE html>\n<html></html>",
    "nested too deeply": "[" * 100_000 + "]" * 100_000,
    "JSON nested too": '{"a":' * 5000 + "1" + "}" * 5000,
}


@pytest.mark.parametrize("cause", FILES)
def test_a_file_of_another_kind_is_named_by_its_content(saved, cause):
    with pytest.raises(RecordingError, match=rf"take\.dat: is [^\n]*{cause}"):
        open_clip(saved(FILES[cause]))


def test_a_suffix_names_only_a_file_that_cannot_be_read(saved):
    assert open_clip(saved(CSV, "table.xef")).frame_count == 6
    with pytest.raises(RecordingError, match="Kinect Studio"):
        open_clip(saved(bytes(99), "take.XEF"))


def test_a_deeply_nested_layout_is_refused_by_name(saved):
    layout = saved("version = " + "[" * 5000 + "]" * 5000, "deep.toml")
    with pytest.raises(RecordingError, match=r"deep\.toml: is nested too deeply"):
        open_clip(saved(CSV), format=str(layout))


def test_a_layout_file_may_be_given_as_a_path(saved):
    with pytest.raises(RecordingError, match=r"Lab\.toml: is not a layout file"):
        open_clip(saved(CSV), format=saved("version = 7", "Lab.toml"))
