"""The library's devices and streams."""

from dataclasses import dataclass

from . import _native
from ._errors import Error
from ._streams import Stream, handle_of


@dataclass(frozen=True)
class Device:
    """One device. Devices are numbered across back ends, CUDA's ordinals first."""

    index: int
    name: str
    memory_bytes: int
    backend: str
    driver_version: int


@dataclass(frozen=True)
class Info:
    """What `pitchcopy info` shows. Print it for a report.

    Attributes:
        version: The library's.
        backends: Each back end's name, and what it says of itself. It describes a device's
            kernels once `prepare` or a copy has loaded them.
        devices: Empty if there is no driver or no device.
        problem: Then, why.
    """

    version: str
    backends: str
    devices: tuple[Device, ...]
    problem: str | None

    def __str__(self) -> str:
        count = len(self.devices) if self.problem is None else f"none ({self.problem})"
        lines = [f"pitchcopy {self.version}", self.backends, f"devices: {count}"]
        lines += [
            f"  {device.index}: {device.name}, {device.memory_bytes >> 20} MiB, "
            f"back end {device.backend}, driver version {device.driver_version}"
            for device in self.devices
        ]
        return "\n".join(lines)


def info() -> Info:
    """Describes the library, its back ends and the devices. It loads the driver, if any."""
    number = _native.library_version()
    version = f"{number // 10000}.{number // 100 % 100}.{number % 100}"
    backends = _native.backends().rstrip("\n")
    try:
        count = _native.device_count()
    except Error as error:
        return Info(version, backends, (), str(error))
    devices = tuple(Device(index, *_native.device_info(index)) for index in range(count))
    return Info(version, backends, devices, None)


def prepare(device: int = 0) -> None:
    """Loads a device's kernels and staging buffers now, so that no later copy waits for that."""
    _native.prepare(device)


def synchronize(stream: Stream = 0, device: int = 0) -> None:
    """Waits for a stream of a device, and lets go of the arrays of copies that are done."""
    _native.synchronize(handle_of(stream), device)
