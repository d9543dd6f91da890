"""Compile every kernel.

QGFAST_CHECKS=bounds turns bounds checks back on; QGFAST_CHECKS=address adds AddressSanitizer.
"""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKS = os.environ.get("QGFAST_CHECKS", "")
SANITIZER = ["-fsanitize=address", "-fno-omit-frame-pointer", "-g1"] if CHECKS == "address" else []
# Fused multiply-adds stay off so that a score does not depend on the instruction set.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-g0", "-ffp-contract=off", "-O3"]
if CHECKS:
    FLAGS.append("-O1")

setup(
    ext_modules=cythonize(
        [
            Extension(
                ".".join(path.with_suffix("").parts),
                [path.as_posix()],
                include_dirs=["."],
                extra_compile_args=FLAGS + SANITIZER,
                extra_link_args=SANITIZER,
            )
            for path in sorted(Path("qgfast").rglob("*.pyx"))
        ],
        build_dir=f"build/cython{CHECKS}",
        compiler_directives={
            "language_level": 3,
            "boundscheck": bool(CHECKS),
            "initializedcheck": bool(CHECKS),
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
