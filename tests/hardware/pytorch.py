"""Views of PyTorch tensors, copied through the C interface, equal PyTorch's own result.

PITCHCOPY_LIBRARY names the library. Exits with 77 where there is no PyTorch or no GPU.
"""

import ctypes
import itertools
import os
import sys
import unittest

try:
    import torch
except ImportError:
    torch = None

ASYNC = 1
ALLOW_BROADCAST = 2
SIZE_UNKNOWN = 2**64 - 1
U32, U64, I64 = ctypes.c_uint32, ctypes.c_uint64, ctypes.c_int64


def fields(kind, names):
    return [(name, kind) for name in names.split()]


HEAD = fields(U32, "struct_size flags")
TAIL = fields(U64, "src_size dst_size") + fields(U32, "src_memory dst_memory")


class Options(ctypes.Structure):
    _fields_ = HEAD + fields(U64, "stream") + fields(U32, "blocks threads backend reserved")


class Error(ctypes.Structure):
    _fields_ = (("numbers", U64 * 6), ("message", ctypes.c_char * 464))


class Params2D(ctypes.Structure):
    _fields_ = (
        HEAD
        + fields(U64, "element_size width height src_pitch dst_pitch src_x src_y dst_x dst_y")
        + TAIL
    )


class Params3D(ctypes.Structure):
    _fields_ = (
        HEAD
        + fields(U64, "element_size width height depth src_pitch dst_pitch src_height dst_height")
        + fields(U64, "src_x src_y src_z dst_x dst_y dst_z")
        + TAIL
    )


class ParamsND(ctypes.Structure):
    _fields_ = (
        HEAD
        + fields(U64, "element_size rank")
        + fields(U64 * 8, "extent")
        + fields(I64 * 8, "src_stride dst_stride")
        + fields(U64, "src_offset dst_offset")
        + TAIL
    )


FUNCTIONS = {Params2D: "pc_memcpy2d", Params3D: "pc_memcpy3d", ParamsND: "pc_memcpynd"}


def copy(dst, src, params):
    """Queues the copy on PyTorch's current stream."""
    params.struct_size = ctypes.sizeof(params)
    params.element_size = src.element_size()
    params.src_size = params.dst_size = SIZE_UNKNOWN
    options = Options(ctypes.sizeof(Options), ASYNC, torch.cuda.current_stream().cuda_stream)
    error = Error()
    library = ctypes.CDLL(os.environ["PITCHCOPY_LIBRARY"])
    status = getattr(library, FUNCTIONS[type(params)])(
        ctypes.c_void_p(dst.data_ptr()),
        ctypes.c_void_p(src.data_ptr()),
        ctypes.byref(params),
        ctypes.byref(options),
        ctypes.byref(error),
    )
    if status != 0:
        raise AssertionError(f"status {status}: {error.message.decode()}")


def copy_view(dst, src):
    params = ParamsND(flags=ALLOW_BROADCAST, rank=src.dim())
    for axis in range(src.dim()):
        params.extent[axis] = src.shape[axis]
        params.src_stride[axis] = src.stride(axis) * src.element_size()
        params.dst_stride[axis] = dst.stride(axis) * dst.element_size()
    copy(dst, src, params)


def random_tensor(shape, dtype, place):
    tensor = torch.randint(0, 127, shape, device="cuda").to(dtype)
    if place == "device":
        return tensor
    return tensor.cpu().pin_memory() if place == "pinned" else tensor.cpu()


PLACES = ("device", "pinned", "pageable")


class Case(unittest.TestCase):
    def assert_same(self, actual, expected):
        torch.cuda.synchronize()
        self.assertTrue(torch.equal(actual.cpu(), expected.cpu()))


class Graphs(Case):
    """Runs first, so that the library's first call is a captured one."""

    def test_a_copy_between_two_operations_replays(self):
        volume = random_tensor((40, 50, 60), torch.float32, "device")
        face = torch.zeros(50, 40, device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            doubled = volume * 2
            copy_view(face, doubled[:, :, 7].t())
            result = face + 1
        self.assert_same(face, torch.zeros(50, 40))
        for _ in range(3):
            volume.random_(0, 1000)
            graph.replay()
            self.assert_same(result, volume[:, :, 7].t() * 2 + 1)

    def test_copies_replay_in_every_direction(self):
        for source, target in itertools.product(PLACES, PLACES):
            with self.subTest(source=source, target=target):
                image = random_tensor((500, 640), torch.int16, source)
                crop = random_tensor((300, 301), torch.int16, target)
                graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(graph):
                    copy_view(crop, image[100:400, 3:304])
                for _ in range(2):
                    image.random_(0, 1000)
                    graph.replay()
                    self.assert_same(crop, image[100:400, 3:304])


class Slices(Case):
    def each_case(self, src_shape, dst_shape):
        dtypes = (torch.uint8, torch.float16, torch.float32, torch.float64)
        for dtype, source, target in itertools.product(dtypes, PLACES, PLACES):
            yield random_tensor(src_shape, dtype, source), random_tensor(dst_shape, dtype, target)

    def test_2d(self):
        for src, dst in self.each_case((700, 1001), (640, 900)):
            expected = dst.clone()
            expected[5:605, 11:844] = src[90:690, 3:836]
            params = Params2D(width=833, height=600, src_x=3, src_y=90, dst_x=11, dst_y=5)
            params.src_pitch = 1001 * src.element_size()
            params.dst_pitch = 900 * dst.element_size()
            copy(dst, src, params)
            self.assert_same(dst, expected)

    def test_3d(self):
        for width in (1, 77):
            for src, dst in self.each_case((70, 80, 90), (64, 72, 81)):
                expected = dst.clone()
                expected[1:61, 2:72, 3 : 3 + width] = src[9:69, 6:76, 5 : 5 + width]
                params = Params3D(width=width, height=70, depth=60, src_height=80, dst_height=72)
                params.src_x, params.src_y, params.src_z = 5, 6, 9
                params.dst_x, params.dst_y, params.dst_z = 3, 2, 1
                params.src_pitch = 90 * src.element_size()
                params.dst_pitch = 81 * dst.element_size()
                copy(dst, src, params)
                self.assert_same(dst, expected)

    def test_views(self):
        for src, dst in self.each_case((4, 200, 150, 3), (4, 3, 200, 150)):
            views = (
                (dst, src.permute(0, 3, 1, 2)),
                (dst[:, 0, :150], src[:, :150, :, 1].transpose(1, 2)),
                (dst[1:3, :, ::2, ::3], src[::2, 100:, :50].permute(0, 3, 1, 2)),
                (dst[0], src[0, 0, :, 0].expand(3, 200, 150)),
            )
            for into, view in views:
                expected = dst.clone()
                expected.as_strided(into.shape, into.stride(), into.storage_offset()).copy_(view)
                copy_view(into, view)
                self.assert_same(dst, expected)


if __name__ == "__main__":
    if torch is None or not torch.cuda.is_available():
        print("skipped: this needs PyTorch and a GPU")
        sys.exit(77)
    torch.manual_seed(1)
    unittest.main(verbosity=2)
