"""The pitchcopy command and the sweep as a user meets them, on the mock."""

import csv
import io
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMMAND, SWEEP, LIBRARY, PRELOAD = sys.argv[1:5]
TABLES = Path(__file__).resolve().parents[3] / "bench" / "tables.py"


def run(program, arguments, **variables):
    environment = {**os.environ, "LD_PRELOAD": PRELOAD, **variables}
    return subprocess.run(
        [program, *arguments.split()], env=environment, capture_output=True, text=True
    )


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class Programs(unittest.TestCase):
    def output(self, program, arguments, **variables):
        result = run(program, arguments, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_info_lists_back_ends_and_devices(self):
        text = self.output(COMMAND, "info", PITCHCOPY_MOCK_DEVICES="2")
        for part in ("cuda", "host", "devices: 2", "  1: "):
            self.assertIn(part, text)

    def test_info_says_whether_the_kernels_load(self):
        text = self.output(COMMAND, "info", PITCHCOPY_MOCK_DEVICES="2")
        self.assertIn("kernels on device 1: ", text)

    def test_explain_gives_layout_and_route(self):
        text = self.output(COMMAND, "explain --width 480 --height 3 --src-pitch 512")
        self.assertIn("2D[480x3, src_pitch=512, dst_pitch=480]", text)
        self.assertIn("[0, 1504)", text)
        self.assertRegex(text, "route: +engine")
        text = self.output(
            COMMAND,
            "explain --width 480 --height 3 --depth 2 --src-pitch 512 --src-height 4"
            " --direction h2h",
        )
        self.assertIn("[0, 3552), slice stride 2048", text)
        self.assertRegex(text, "route: +host")

    def test_bad_input_is_named(self):
        refusals = [
            (
                COMMAND,
                "explain --width 480 --height 3 --src-pitch 512 --dst-pitch 256",
                "dst_pitch",
            ),
            (COMMAND, "explain --width 8 --height 2 --src-size 15", "src_size"),
            (COMMAND, "explain --width 8 --src-pitch=-12", "-12 is not a whole number"),
            (COMMAND, "explain --width 18446744073709551616", "not a whole number"),
            (COMMAND, "explain --height 3", "--width"),
            (COMMAND, "bench --width 0", "width"),
            (COMMAND, "bench --width 1099511627776 --height 1024", "GiB of host memory"),
            (COMMAND, "bench --shape colum", "no shape is named colum"),
            (COMMAND, "bench --suite threads --direction d2d", "measure nothing"),
            (COMMAND, "bench --direction up", "up"),
            (COMMAND, "bench --csv /", "cannot write /"),
            (COMMAND, "bench --contender other", "contender named other"),
            (COMMAND, "bench --beside absent.so", "cannot load"),
            (COMMAND, f"bench --beside {LIBRARY}", "already using"),
            (SWEEP, "--set speed=1", "no threshold named speed"),
            (SWEEP, "--set speed", "name=number"),
            (SWEEP, "--min-row 9 --max-row 8", "--min-row"),
        ]
        for program, arguments, complaint in refusals:
            with self.subTest(arguments):
                result = run(program, arguments)
                self.assertIn(result.returncode, (1, 2))
                self.assertIn(complaint, result.stdout + result.stderr)

    def test_mistakes_in_the_command_line_exit_with_2(self):
        mistakes = [
            ("", "SUBCOMMAND"),
            ("inform", "no subcommand is named inform"),
            ("info extra", "extra"),
            ("info --verbose", "--verbose"),
            ("explain", "--width is required"),
            ("explain --width", "--width"),
            ("explain --wid 8", "no option --wid"),
            ("explain --width 8 --width 9", "more than once"),
            ("explain --width 0x10", "0x10 is not a whole number"),
            ("explain --width 8 --device 2147483648", "from 0 to 2147483647"),
            ("explain --width 8 --no-kernels=perhaps", "perhaps"),
            ("bench --budget-ms 10001", "from 0 to 10000"),
            ("bench --width 8 --suite shapes", "--suite excludes --width"),
            ("bench --src-x 1", "--src-x requires --width"),
        ]
        for arguments, complaint in mistakes:
            with self.subTest(arguments):
                result = run(COMMAND, arguments)
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertIn(complaint, result.stderr)

    def test_help(self):
        self.assertIn("explain", self.output(COMMAND, "--help"))
        self.assertIn("--src-pitch", self.output(COMMAND, "explain -h"))

    def test_spellings_of_one_request_agree(self):
        def directions(arguments):
            text = self.output(COMMAND, f"bench {arguments} --width=010 --budget-ms 0 --csv -")
            return {(row["direction"], row["bytes"]) for row in rows_of(text)}

        for spelling in ("=d2d,h2h", " d2d h2h", " h2h --direction d2d", " [d2d,h2h]"):
            self.assertEqual(directions(f"--direction{spelling}"), {("d2d", "10"), ("h2h", "10")})

        def route(flag):
            return self.output(COMMAND, f"explain --width 8 --height 30000 --src-pitch 512 {flag}")

        self.assertEqual(route("--no-kernels=false"), route(""))
        self.assertEqual(route("--no-kernels=ON"), route("--no-kernels"))

        def sweep(size):
            text = self.output(
                SWEEP, f"--min-row {size} --max-row 1024 --count 1 --budget-ms 0 --csv -"
            )
            return rows_of(text)[0]["width"]

        self.assertEqual({sweep(size) for size in ("1024", "1k", "1KB", "1KiB")}, {"1024"})

    def test_bench_of_one_shape_makes_a_table(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "own.csv"
            text = self.output(
                COMMAND,
                "bench --width 5 --height 4 --depth 3 --element-size 2 --src-x 1 --dst-z 2"
                f" --budget-ms 0 --csv {path}",
            )
            rows = rows_of(path.read_text())
            tables = subprocess.check_output([sys.executable, "-B", TABLES, path], text=True)
        self.assertIn("timings mean nothing", text)
        self.assertEqual([(row["bytes"], row["status"]) for row in rows], [("120", "ok")] * 24)
        self.assertEqual(tables.count("| pitchcopy | driver | driver_2d | dense |"), 6)

    def test_bench_times_each_driver_call_that_fits(self):
        def contenders(shape):
            text = self.output(COMMAND, f"bench {shape} --direction d2d --budget-ms 0 --csv -")
            self.assertEqual({row["status"] for row in rows_of(text)}, {"ok"})
            return {row["contender"] for row in rows_of(text)} - {"pitchcopy", "dense"}

        volume = "--width 8 --height 3 --depth 2"
        self.assertEqual(contenders(volume), {"driver", "driver_2d", "driver_flat"})
        self.assertEqual(contenders(f"{volume} --dst-pitch 9"), {"driver", "driver_2d"})
        self.assertEqual(contenders(f"{volume} --src-height 4"), {"driver"})

    def test_bench_is_paced_unless_told(self):
        for flag, pace in (("", "paced"), ("--back-to-back", "back to back")):
            text = self.output(COMMAND, f"bench --width 8 --budget-ms 0 --csv - {flag}")
            self.assertEqual({row["pace"] for row in rows_of(text)}, {pace})

    def test_bench_times_another_build(self):
        cases = "bench --shape column,tiles,halo26 --direction d2d --budget-ms 0 --csv -"
        with tempfile.TemporaryDirectory() as folder:
            other = shutil.copy(LIBRARY, folder)
            text = self.output(COMMAND, f"{cases} --beside {other} --contender other,other_refill")
        rows = rows_of(text)
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        self.assertEqual({row["contender"] for row in rows}, {"other", "other_refill"})
        self.assertEqual({row["suite"] for row in rows}, {"shapes", "batches", "graph"})

    def test_a_sweeps_shape_can_be_run_again_alone(self):
        def shapes(arguments):
            text = self.output(
                SWEEP, f"{arguments} --count 6 --direction h2h --budget-ms 0 --csv -"
            )
            return [(row["width"], row["height"], row["src_pitch"]) for row in rows_of(text)]

        self.assertEqual(shapes("--seed 5 --only r4"), [shapes("--seed 5")[4]])
        self.assertNotEqual(shapes("--seed 5"), shapes("--seed 6"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
