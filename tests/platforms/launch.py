"""A CUDA export, built with nvcc and run on the GPU."""

import ctypes
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import modelc as mc


def has_gpu():
    tools = shutil.which("nvcc") and shutil.which("nvidia-smi")
    return bool(tools) and not subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode


class CudaExport:
    def __init__(self, model, method="rk4", dtype="float64"):
        self.dtype, real = dtype, {"float64": "double", "float32": "float"}[dtype]
        with tempfile.TemporaryDirectory() as folder:
            mc.export(model, f"{folder}/m.cu", method=method, dtype=dtype)
            flags = [
                "-arch=native",
                "-shared",
                "-Xcompiler",
                "-fPIC",
                f"-DREAL={real}",
                "-I",
                folder,
            ]
            source, library = Path(__file__).with_suffix(".cu"), f"{folder}/m.so"
            subprocess.run(["nvcc", *flags, source, "-o", library], check=True)
            self._launch = ctypes.CDLL(library).launch

    def advance(self, y, t1, dt, params=None):
        """From t = 0, with a row for each member. Gives the times, the states and the statuses."""
        t, y = np.zeros(len(y), self.dtype), np.array(y.T, self.dtype, order="C")
        own = None if params is None else np.array(params.T, self.dtype, order="C").ctypes
        status, span = np.full(len(t), 99, np.intc), map(ctypes.c_double, (t1, dt))
        error = self._launch(ctypes.c_size_t(len(t)), t.ctypes, y.ctypes, *span, own, status.ctypes)
        assert not error, f"CUDA error {error}"
        return t, y.T, status
