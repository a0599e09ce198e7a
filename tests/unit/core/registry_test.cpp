// The table of back ends, and the devices numbered across it. The table only grows, so each test
// finds the back ends of those before it.
#include "core/environment.hpp"
#include "dispatch/registry.hpp"
#include "fake_backend.hpp"

#include <cstdlib>
#include <semaphore>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

using namespace pitchcopy;
using namespace pitchcopy::test;

namespace {

// A distinct init for each `alter`, which starts from a good table.
template <pc_status (*alter)(pc_backend &)>
pc_status altered(uint32_t abi, const pc_services *services, pc_backend *table, pc_error *out) {
    plugin_init(abi, services, table, out);
    return alter(*table);
}

pc_status add(pc_backend_init_fn init) {
    return guarded(&error, [&] { add_backend(init, "it"); });
}

pc_status (*fault)(pc_backend &);

pc_status apply_fault(pc_backend &table) {
    return fault(table);
}

pc_status add_with(pc_status (*alter)(pc_backend &)) {
    fault = alter;
    return add(altered<apply_fault>);
}

#define add_where(change) add_with([](pc_backend &table) { return (change), PC_OK; })

void variables_have_a_plain_grammar(void **) {
    assert_true(parse_switch("1"));
    assert_false(parse_switch("0") || parse_switch(""));
    assert_false(parse_switch("off") || parse_switch("No") || parse_switch("FALSE"));
    assert_true(parse_switch("on") && parse_switch("Yes") && parse_switch("offer"));
    assert_true(parse_paths(":a b::/c:") == (std::vector<std::string>{"a b", "/c"}));
}

void bad_entries_in_the_environment_are_reported(void **) {
    setenv("PITCHCOPY_BACKENDS", "/no/such.so::libc.so.6", 1);
    char text[1024];
    assert_ok(pc_backend_describe(text, sizeof text, &error));
    assert_contains(text, "backend: cuda\nid: 1\ndriver: fake\nnot loaded: ");
    assert_contains(text, "/no/such.so");
    assert_contains(text, "libc.so.6 is not a plugin");
    for (size_t capacity = 1; capacity < 200; ++capacity) {
        std::vector<char> cut(capacity, 'x');
        assert_ok(pc_backend_describe(cut.data(), capacity, &error));
        assert_int_equal(cut.back(), 0);
        assert_memory_equal(cut.data(), text, capacity - 1);
    }
}

void bad_plugins_are_refused_by_name(void **) {
    assert_status(pc_backend_load(nullptr, nullptr, &error), PC_ERR_INVALID_VALUE, "path is NULL");
    assert_status(pc_backend_load("", nullptr, &error), PC_ERR_INVALID_VALUE, "path is empty");
    assert_status(pc_backend_load("/no/such.so", nullptr, &error), PC_ERR_INVALID_VALUE, "such.so");
    assert_status(add_where(table.abi = 2), PC_ERR_NOT_SUPPORTED, "ABI 2");
    assert_status(add_where(table.struct_size = 24), PC_ERR_INVALID_VALUE, "short table");
    assert_status(add_where(table.run = nullptr), PC_ERR_INVALID_VALUE, "entry run");
    assert_status(add_where(table.locate = nullptr), PC_ERR_INVALID_VALUE, "entry locate");
    assert_status(add_where(table.name = nullptr), PC_ERR_INVALID_VALUE, "entry name");
    assert_status(add_where(table.name = ""), PC_ERR_INVALID_VALUE, "1 to 31");
    assert_status(add_where(table.name = "cuda"), PC_ERR_INVALID_VALUE, "duplicate name");
    assert_status(add_with([](pc_backend &) { return PC_ERR_NOT_SUPPORTED; }), PC_ERR_NOT_SUPPORTED,
                  "declined");
    assert_status(add_with([](pc_backend &) { return PC_ERR_DRIVER; }), PC_ERR_DRIVER, "failed");
    assert_status(add_with([](pc_backend &) { return add(plugin_init); }), PC_ERR_NOT_SUPPORTED,
                  "declined");
    assert_int_equal(backends().size(), 2);
}

void threads_that_load_one_plugin_get_one_id(void **) {
    uint32_t ids[4] = {};
    {
        std::vector<std::jthread> threads;
        for (uint32_t &id : ids)
            threads.emplace_back([&id] { id = add_backend(plugin_init, "it").id; });
    }
    for (const uint32_t id : ids)
        assert_int_equal(id, 2);
}

pc_status shortest(pc_backend &table) {
    table.name = "shortest";
    table.struct_size = PC_BACKEND_MIN_SIZE;
    return PC_OK;
}

void entries_past_the_stated_size_are_ignored(void **) {
    assert_null(add_backend(altered<shortest>, "it").table.device_count);
}

std::binary_semaphore in_init{0}, may_finish{0};

pc_status stall(pc_backend &) {
    in_init.release();
    may_finish.acquire();
    return PC_ERR_DRIVER;
}

void a_child_forked_during_an_init_can_load(void **) {
    const std::jthread loader([] { guarded(nullptr, [] { add_backend(altered<stall>, "it"); }); });
    in_init.acquire();
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        execlp(add_where(table.name = "child") == PC_OK ? "true" : "false", "verdict", nullptr);
        _exit(1);
    }
    may_finish.release();
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

void devices_are_numbered_across_back_ends(void **) {
    cuda_fake.devices = 2;
    int32_t count = 0;
    auto info = sized<pc_device_info>();
    assert_ok(pc_device_count(&count, &error));
    assert_int_equal(count, 3);
    assert_ok(pc_device_get_info(2, &info, &error));
    assert_string_equal(info.backend, "plugin");
    assert_string_equal(info.name, "fake 0");
    assert_ok(pc_stream_synchronize(0, 1, &error));
    assert_int_equal(cuda_fake.device, 1);
    assert_ok(pc_prepare(2, &error));
    assert_status(pc_stream_destroy(9, 2, &error), PC_ERR_NOT_SUPPORTED, "stream_destroy");
    assert_status(pc_prepare(3, &error), PC_ERR_NO_DEVICE, "past the last");
    assert_status(pc_prepare(-1, &error), PC_ERR_INVALID_VALUE, "negative");

    cuda_fake.absence = PC_ERR_DRIVER;
    assert_status(pc_prepare(0, &error), PC_ERR_DRIVER, "fake");
    cuda_fake.absence = PC_ERR_NO_DRIVER;
    assert_ok(pc_device_get_info(0, &info, &error));
    assert_string_equal(info.backend, "plugin");
    plugin_fake.absence = PC_ERR_NO_DEVICE;
    assert_status(pc_device_count(&count, &error), PC_ERR_NO_DEVICE, "fake");
    assert_int_equal(count, 0);
    plugin_fake.absence = PC_ERR_NO_DRIVER;
    assert_status(pc_prepare(0, &error), PC_ERR_NO_DRIVER, "fake");
}

void only_what_was_allocated_is_freed(void **) {
    void *pointer = nullptr;
    const auto allocate = [&](uint64_t row_bytes, uint64_t count, pc_memory memory) {
        return pc_alloc(&pointer, nullptr, row_bytes, count, memory, 0, &error);
    };
    assert_status(allocate(0, 1, PC_MEMORY_HOST), PC_ERR_INVALID_VALUE, "row_bytes is 0");
    assert_status(allocate(INT64_MAX, 2, PC_MEMORY_HOST), PC_ERR_INVALID_VALUE, "overflows");
    assert_status(allocate(1, 1, PC_MEMORY_AUTO), PC_ERR_INVALID_VALUE, "memory 0");
    assert_ok(allocate(8, 2, PC_MEMORY_DEVICE));
    assert_status(pc_free(&pointer, &error), PC_ERR_INVALID_VALUE, "not allocated");
    assert_status(pc_free(static_cast<char *>(pointer) + 1, &error), PC_ERR_INVALID_VALUE, "start");
    assert_ok(pc_free(nullptr, &error));
    assert_int_equal(cuda_fake.freed, 0);
    assert_ok(pc_free(pointer, &error));
    assert_ptr_equal(at(cuda_fake.freed), pointer);
}

void the_lent_copy_takes_axes_in_any_form(void **) {
    char text[] = "......abcdef";
    Transfer transfer{PC_FORM_ND, 3, 1, {2, 1, 3}, 1, {}, {}, nullptr};
    transfer.dst = {reinterpret_cast<uintptr_t>(text + 2), {3, 0, -1}, nullptr, {}, {}};
    transfer.src = {reinterpret_cast<uintptr_t>(text + 6), {3, 0, 1}, nullptr, {}, {}};
    lent_services().host_copy(&transfer, 1);
    assert_string_equal(text, "cbafedabcdef");
}

template <size_t number>
pc_status numbered(pc_backend &table) {
    static constexpr char name[] = {'n', '0' + number / 10, '0' + number % 10, 0};
    table.name = name;
    return PC_OK;
}

template <size_t... numbers>
pc_status add_each(std::index_sequence<numbers...>) {
    return (add(altered<numbered<numbers>>), ...);
}

void the_table_has_a_limit(void **) {
    assert_status(add_each(std::make_index_sequence<max_backends>()), PC_ERR_NOT_SUPPORTED,
                  "limit of 32 back ends");
    assert_int_equal(backends().size(), max_backends);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        fake_test(variables_have_a_plain_grammar),
        fake_test(bad_entries_in_the_environment_are_reported),
        fake_test(bad_plugins_are_refused_by_name),
        fake_test(threads_that_load_one_plugin_get_one_id),
        fake_test(entries_past_the_stated_size_are_ignored),
        fake_test(a_child_forked_during_an_init_can_load),
        fake_test(devices_are_numbered_across_back_ends),
        fake_test(only_what_was_allocated_is_freed),
        fake_test(the_lent_copy_takes_axes_in_any_form),
        fake_test(the_table_has_a_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
