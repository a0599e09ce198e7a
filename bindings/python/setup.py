"""Builds the extension against the libpitchcopy that pkg-config finds."""

import shlex
import subprocess
from glob import glob

from setuptools import Extension, setup


def pkg_config(option: str) -> list[str]:
    try:
        output = subprocess.check_output(["pkg-config", option, "pitchcopy >= 1.0"], text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(
            "pkg-config cannot find libpitchcopy: install both, and set PKG_CONFIG_PATH if need be"
        ) from error
    return shlex.split(output)


library_folders = [option.removeprefix("-L") for option in pkg_config("--libs-only-L")]

setup(
    packages=["pitchcopy"],
    package_dir={"": "src"},
    package_data={"pitchcopy": ["py.typed", "*.pyi"]},
    ext_modules=[
        Extension(
            "pitchcopy._native",
            sources=sorted(glob("native/*.cpp")),
            depends=glob("native/*.hpp"),
            extra_compile_args=["-std=c++17", "-g0", "-fvisibility=hidden"]
            + pkg_config("--cflags"),
            libraries=["pitchcopy", "dl"],
            library_dirs=library_folders,
            # A RUNPATH would hide conda's libstdc++, which its PyTorch needs, behind the system's.
            extra_link_args=["-Wl,--disable-new-dtags"]
            + [f"-Wl,-rpath,{folder}" for folder in library_folders],
            py_limited_api=True,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
