// Counting CPUs, with control groups imitated in a temporary folder.
#include "threads/cpus.hpp"

#include "support/process.h"

#undef fail // CMocka's macro collides with the streams' member

#include <sched.h>

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <fstream>

using namespace pitchcopy::threads;
namespace fs = std::filesystem;

namespace {

class Tree {
public:
    Tree() { EXPECT(mkdtemp(root_.data()) != nullptr); }
    ~Tree() {
        std::error_code ignored;
        fs::remove_all(root_, ignored);
    }

    void write(const std::string &name, const std::string &text) const {
        const fs::path path = fs::path(root_) / name;
        fs::create_directories(path.parent_path());
        std::ofstream(path) << text << '\n';
    }

    std::string mount(const std::string &shown, const std::string &point,
                      const std::string &type) const {
        return "30 20 0:26 " + shown + " " + root_ + "/" + point + " rw shared:4 - " + type + "\n";
    }

    unsigned quota() const { return cpu_quota(root_.c_str()); }

private:
    std::string root_ = fs::temp_directory_path() / "pitchcopy-XXXXXX";
};

TEST(version_2_takes_the_tightest_ancestor) {
    const Tree tree;
    EXPECT(tree.quota() == UINT_MAX);
    tree.write("cgroup", "0::/pod/app");
    tree.write("mountinfo", tree.mount("/", "proc", "proc proc rw") +
                                tree.mount("/", "groups", "cgroup2 cgroup2 rw"));
    tree.write("groups/pod/app/cpu.max", "max 100000");
    EXPECT(tree.quota() == UINT_MAX);
    tree.write("groups/pod/app/cpu.max", "800000 100000");
    EXPECT(tree.quota() == 8);
    tree.write("groups/pod/cpu.max", "350000 100000");
    EXPECT(tree.quota() == 3);
    tree.write("groups/cpu.max", "5000 100000");
    EXPECT(tree.quota() == 1);
}

TEST(version_1_in_a_container) {
    const Tree tree;
    tree.write("cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/box/job");
    tree.write("mountinfo", tree.mount("/box", "cpuset", "cgroup cgroup rw,cpuset") +
                                tree.mount("/box", "cpu", "cgroup cgroup rw,cpu,cpuacct"));
    tree.write("cpu/job/cpu.cfs_period_us", "50000");
    tree.write("cpu/job/cpu.cfs_quota_us", "-1");
    EXPECT(tree.quota() == UINT_MAX);
    tree.write("cpu/job/cpu.cfs_quota_us", "200000");
    EXPECT(tree.quota() == 4);
}

TEST(affinity_is_a_limit) {
    const auto pinned = [](void *) {
        cpu_set_t one{};
        CPU_SET(sched_getcpu(), &one);
        EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
        set_usable_cpus(0);
        EXPECT(usable_cpus() == 1);
    };
    in_child(pinned, nullptr);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_ancestor),
        cmocka_unit_test(version_1_in_a_container),
        cmocka_unit_test(affinity_is_a_limit),
    };
    return RUN_TESTS(tests);
}
