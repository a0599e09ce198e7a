"""Runs programs that have never heard of pitchcopy, alone and under the preload.

usage: test_preload.py PRELOAD CLIENT BYSTANDER INTERPOSER [unittest's arguments]

With PITCHCOPY_TEST_DRIVER=gpu they run on the real driver. Otherwise PITCHCOPY_TEST_PRELOADS lists
the mock and what goes with it.
"""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

PRELOAD, CLIENT, BYSTANDER, INTERPOSER = (os.path.abspath(path) for path in sys.argv[1:5])
LIBRARY = str(Path(PRELOAD).with_name("libpitchcopy.so.1"))
ON_GPU = os.environ.get("PITCHCOPY_TEST_DRIVER") == "gpu"
HAS_KERNELS = ON_GPU or "PITCHCOPY_TEST_EMULATION" in os.environ
GIVEN = [path for path in os.environ.get("PITCHCOPY_TEST_PRELOADS", "").split(":") if path]
SANITIZERS = [path for path in GIVEN if re.search(r"lib[at]san", path)]
DRIVER = [path for path in GIVEN if path not in SANITIZERS]

mock_only = unittest.skipIf(ON_GPU, "it needs the mock's controls")


def run(command, preloads, cwd=None, **settings):
    environment = {
        **os.environ,
        "LD_PRELOAD": ":".join(SANITIZERS + preloads),
        "PITCHCOPY_LIBRARY": LIBRARY,
        **settings,
    }
    limit = float(os.environ.get("PITCHCOPY_TEST_TIMEOUT", "240")) or None
    done = subprocess.run(
        command,
        env=environment,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=limit,
        check=False,
    )
    assert done.returncode == 0, f"{command} with {preloads}: {done.returncode}\n{done.stderr}"
    return done


def preloaded(scenario, **settings):
    return run([CLIENT, scenario], [PRELOAD, *DRIVER], **settings)


def outcomes(report, direction=r"\w+ to \w+"):
    """How many copies had each outcome, by the report's totals."""
    counts = Counter()
    for copies, outcome in re.findall(rf"{direction} +total +(\d+) .* [num]?s  (.*)", report):
        counts[outcome] += int(copies)
    return counts


class Scenarios(unittest.TestCase):
    def compare(self, scenario, **settings):
        """It must print the same with the preload as without. Returns that, and the report."""
        alone = run([CLIENT, scenario], DRIVER)
        done = preloaded(scenario, PITCHCOPY_RUN_REPORT="1", **settings)
        self.assertEqual(alone.stdout.splitlines(), done.stdout.splitlines())
        return done.stdout, done.stderr

    def taken(self, scenario):
        return outcomes(self.compare(scenario)[1])["taken"]

    def test_every_form_is_taken_however_it_was_found(self):
        printed, report = self.compare("every_form")
        self.assertEqual(outcomes(report)["taken"], int(printed))

    def test_random_calls(self):
        printed, report = self.compare("random_calls")
        counts = outcomes(report)
        self.assertGreater(counts["taken"], printed.count("\n") // 50)
        self.assertGreater(counts["invalid or unusual"], 0)
        self.assertIn("result 1,", printed)
        self.assertEqual(counts["failed; left to the driver"], 0)

    def test_what_is_left_alone(self):
        expected = {
            "too small to gain": 1000,
            "no clear gain": 3,
            "not plain device memory": 2,
            "invalid or unusual": 1,
        }
        self.assertEqual(outcomes(self.compare("left_alone")[1]), expected)

    def test_a_halo_on_the_device_is_taken_if_it_has_enough_rows(self):
        report = self.compare("halos_on_the_device")[1]
        larger = "taken" if HAS_KERNELS else "kernels not loaded"
        self.assertEqual(outcomes(report, "device to device"), {"too small to gain": 1, larger: 1})

    def test_a_captured_copy_stays_a_memcpy_node(self):
        self.assertGreaterEqual(outcomes(self.compare("capture")[1])["under capture"], 2)

    def test_a_call_that_only_queues_does_not_wait(self):
        report = self.compare("only_queues")[1]
        self.assertEqual(outcomes(report, "pageable to device"), {"would have had to wait": 1})
        if HAS_KERNELS:
            for direction in ("device to device", "pinned to device", "device to pinned"):
                self.assertEqual(outcomes(report, direction)["taken"], 12, report)

    @unittest.skipUnless(ON_GPU, "the mock waits in smaller uploads than a GPU's driver does")
    def test_an_upload_waits_only_where_the_driver_does(self):
        printed, report = self.compare("uploads_behind_other_work")
        self.assertEqual(printed, "waited: 1\n")
        self.assertEqual(
            outcomes(report, "pageable to device"), {"would have had to wait": 1, "taken": 1}
        )

    def test_stream_order(self):
        self.assertEqual(self.taken("stream_order"), 2)

    def test_default_streams(self):
        self.assertGreaterEqual(self.taken("default_streams"), 2)

    def test_the_first_copy_does_not_wait_for_other_streams(self):
        self.assertEqual(self.taken("first_copy_beside_busy_stream"), 3 if HAS_KERNELS else 2)

    def test_synchronous_memory(self):
        self.assertEqual(self.taken("synchronous_memory"), 0)

    def test_reset_released_and_created_contexts(self):
        self.assertEqual(self.taken("new_contexts"), 8)

    def test_each_forked_process_reports_its_own_copies(self):
        report = self.compare("forks")[1]
        self.assertEqual(re.findall(r"taken: (\d+) copies", report), ["2", "0", "4"])

    def test_exit_with_work_queued(self):
        self.assertGreaterEqual(self.taken("exits_with_work_queued"), 1)

    def test_many_threads(self):
        counts = outcomes(self.compare("many_threads")[1])
        self.assertGreater(counts["taken"], 0)
        self.assertEqual(counts["taken"] + counts["no staging ring free"], 36, counts)

    def test_the_librarys_own_copies_are_not_seen(self):
        report = self.compare("calls_pitchcopy_too")[1]
        self.assertEqual(outcomes(report)["taken"], 2)
        self.assertFalse(outcomes(report, "pinned to device"))

    def test_a_thread_with_no_context(self):
        self.assertEqual(self.taken("no_context"), 0)

    @mock_only
    def test_sticky_errors_and_shutdown(self):
        self.assertEqual(self.taken("sticky_error"), 2)

    @mock_only
    def test_a_failure_falls_back_to_the_driver(self):
        self.assertGreater(int(preloaded("each_call_fails").stdout), 10)

    @mock_only
    def test_a_context_that_cannot_be_prepared(self):
        done = preloaded(
            "one_round_trip",
            PITCHCOPY_RUN_REPORT="1",
            PITCHCOPY_MOCK_FAIL="cuModuleLoadData:0:2,cuMemHostAlloc:0:2",
        )
        self.assertEqual(outcomes(done.stderr), {"no staging ring free": 2})

    @mock_only
    def test_kernels_are_never_loaded_by_a_copy(self):
        done = preloaded(
            "first_copy_beside_busy_stream",
            PITCHCOPY_RUN_REPORT="1",
            PITCHCOPY_MOCK_FAIL="cuModuleLoadData:1:2",
        )
        self.assertEqual(outcomes(done.stderr), {"taken": 2, "kernels not loaded": 1})

    @mock_only
    def test_small_copies_cost_no_driver_call(self):
        preloaded("small_copies_ask_nothing")

    def test_another_interposer_is_called_once(self):
        for preloads in ([PRELOAD, INTERPOSER], [INTERPOSER, PRELOAD]):
            done = run([CLIENT, "many_shapes"], preloads + DRIVER, PITCHCOPY_RUN_REPORT="1")
            self.assertEqual(done.stdout, "interposed\n")
            self.assertEqual(outcomes(done.stderr), {"too small to gain": 5000})
        run([CLIENT, "many_shapes"], [PRELOAD, INTERPOSER, *DRIVER])


class Settings(unittest.TestCase):
    def test_it_is_silent_unless_asked(self):
        self.assertEqual(preloaded("one_round_trip").stderr, "")

    def test_the_log_names_each_taken_copys_route(self):
        lines = preloaded("one_round_trip", PITCHCOPY_LOG="1").stderr.splitlines()
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[0], "pitchcopy: staged: 8388608 pageable to device")
        self.assertEqual(preloaded("left_alone", PITCHCOPY_LOG="1").stderr, "")

    def test_watching_takes_nothing(self):
        done = preloaded("one_round_trip", PITCHCOPY_RUN_WATCH="Yes", PITCHCOPY_LOG="1")
        self.assertEqual(outcomes(done.stderr), {"would be taken": 2})
        self.assertRegex(done.stderr, r"estimate for those: .* by the driver, .* by pitchcopy")
        self.assertNotIn("staged", done.stderr)

    @mock_only
    def test_watching_loads_and_pins_nothing(self):
        trace = preloaded("one_round_trip", PITCHCOPY_RUN_WATCH="1", PITCHCOPY_MOCK_TRACE="1")
        self.assertIn("cuMemcpyHtoDAsync", trace.stderr)
        self.assertNotRegex(trace.stderr, "cuModuleLoad|cuMemHostAlloc")

    @mock_only
    @unittest.skipUnless(HAS_KERNELS, "it needs the kernels")
    def test_limits_on_kernels(self):
        def grids(**settings):
            trace = preloaded("exits_with_work_queued", PITCHCOPY_MOCK_TRACE="1", **settings).stderr
            return {int(grid, 0) for grid in re.findall(r"cuLaunchKernel\w*\(\w+, (\w+)", trace)}

        self.assertGreater(max(grids()), 3)
        self.assertEqual(max(grids(PITCHCOPY_RUN_BLOCKS="3")), 3)
        self.assertEqual(grids(PITCHCOPY_RUN_NO_KERNELS="1"), set())

    def test_a_limit_of_one_thread_starts_none(self):
        self.assertEqual(
            preloaded("counts_threads", PITCHCOPY_RUN_THREADS="1").stdout,
            run([CLIENT, "counts_threads"], DRIVER).stdout,
        )

    def test_a_bad_setting_is_named_and_nothing_is_taken(self):
        done = preloaded("one_round_trip", PITCHCOPY_RUN_THREADS="-4", PITCHCOPY_RUN_REPORT="1")
        self.assertEqual(done.stderr.count("PITCHCOPY_RUN_THREADS is '-4'"), 1)
        self.assertEqual(outcomes(done.stderr), {"libpitchcopy not loaded": 2})

    def test_a_file_for_each_process(self):
        with tempfile.TemporaryDirectory() as folder:
            done = preloaded("forks", cwd=folder, PITCHCOPY_RUN_REPORT_FILE="100%s")
            self.assertNotIn("pitchcopy", done.stderr)
            files = list(Path(folder).iterdir())
            self.assertEqual(len(files), 3)
            for file in files:
                self.assertIn(f"process {file.name.removeprefix('100%s.')}\n", file.read_text())

    def test_a_report_that_cannot_be_written_is_printed(self):
        done = preloaded("one_round_trip", PITCHCOPY_RUN_REPORT_FILE="/dev/null/report")
        self.assertIn("cannot write /dev/null/report.", done.stderr)
        self.assertEqual(outcomes(done.stderr), {"taken": 2})

    def test_a_preload_without_its_library_says_so(self):
        with tempfile.TemporaryDirectory() as folder:
            done = run([CLIENT, "one_round_trip"], [shutil.copy(PRELOAD, folder), *DRIVER])
            self.assertRegex(done.stderr, "^pitchcopy: every copy is left .*libpitchcopy.so.1.*\n$")


class WithoutCuda(unittest.TestCase):
    def test_nothing_is_loaded_started_or_found(self):
        alone = run([BYSTANDER, INTERPOSER], []).stdout
        self.assertIn("cuMemcpyHtoD_v2 in RTLD_DEFAULT: absent, error 1", alone)
        self.assertIn(f"cuMemcpyHtoD_v2 in the library: {INTERPOSER}, error 0", alone)
        done = run([BYSTANDER, INTERPOSER], [PRELOAD], PITCHCOPY_RUN_REPORT="1")
        self.assertEqual((done.stdout, done.stderr), (alone, ""))

    def test_rtld_next_answers_for_its_caller(self):
        for preloads in ([PRELOAD, INTERPOSER], [INTERPOSER, PRELOAD]):
            self.assertIn("the next getppid", run([BYSTANDER], preloads).stdout)


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


if __name__ == "__main__":
    if ON_GPU and not has_gpu():
        print("skipped: there is no GPU")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1] + sys.argv[5:])
