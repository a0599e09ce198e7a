"""PyTorch moves tensors to the mock and back, in the ways that need no kernel."""

from unittest import TestCase

import torch

assert torch.version.cuda.startswith("13.") and "mock" in torch.cuda.get_device_name()
image = torch.rand(37, 53, generator=torch.Generator().manual_seed(1))
on_device = image.to("cuda")
assert torch.equal(on_device.clone().cpu(), image)
assert not torch.zeros(5, device="cuda").cpu().any()

pinned = torch.zeros_like(image).pin_memory()
assert pinned.is_pinned() and not image.is_pinned()
stream = torch.cuda.Stream()
start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
stream.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(stream):
    start.record()
    pinned.copy_(on_device, non_blocking=True)
    end.record()
assert not pinned.any(), "the download ran before anything waited for it"
end.synchronize()
assert torch.equal(pinned, image) and start.elapsed_time(end) >= 0

with TestCase().assertRaisesRegex(RuntimeError, "no kernel image"):
    on_device + 1
