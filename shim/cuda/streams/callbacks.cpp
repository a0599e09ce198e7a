#include "streams/callbacks.hpp"

#include "calls/dispatch.hpp"
#include "calls/lock.hpp"
#include "streams/queue.hpp"

#include <algorithm>

namespace mock {
namespace {

constexpr Microseconds idle_lifetime = 100'000;
constexpr Microseconds destructor_grace = 50'000;

struct Job {
    shared_ptr<const HostCall> call;
    shared_ptr<Stream> stream; // null for a destructor
};

struct Callers {
    std::deque<Job> jobs;
    unsigned idle = 0; // threads that are not inside the program's code
    bool in_host_function = false;
    Signal job_posted, destructor_returned;
};

uint64_t posted_destructors, finished_destructors;

Callers &callers() {
    return immortal<Callers>();
}

void *serve(void *unused);

// The driver runs host functions one at a time, whatever their streams, so one that blocks holds
// up all the others. Destructors may overtake them.
std::deque<Job>::iterator next_job() {
    Callers &all = callers();
    return std::find_if(all.jobs.begin(), all.jobs.end(),
                        [&](const Job &job) { return !job.stream || !all.in_host_function; });
}

bool has_runnable_job() {
    return next_job() != callers().jobs.end();
}

// Any call may block for ever, so a job that may run always has a thread that is not in one.
void ensure_thread() {
    Callers &all = callers();
    if (has_runnable_job() && all.idle == 0 && start_thread(serve))
        ++all.idle;
}

Job make_next_call() {
    const auto next = next_job();
    Job job = std::move(*next);
    callers().jobs.erase(next);
    callers().in_host_function |= job.stream != nullptr;
    ensure_thread();
    const CUresult status = job.stream ? job.stream->context->sticky : CUDA_SUCCESS;
    const Unlocked program_may_block;
    caller().in_callback = true;
    if (job.call->callback)
        job.call->callback(job.call->stream, status, job.call->data);
    else if (status == CUDA_SUCCESS)
        job.call->function(job.call->data);
    caller().in_callback = false;
    return job;
}

void complete(const Job &job) {
    if (job.stream) {
        callers().in_host_function = false;
        callers().job_posted.wake_all();
        return resume(*job.stream);
    }
    ++finished_destructors;
    callers().destructor_returned.wake_all();
}

void *serve(void * /*unused*/) {
    const Locked lock;
    Callers &all = callers();
    for (;;) {
        const Microseconds deadline = now() + idle_lifetime;
        while (!has_runnable_job() && all.job_posted.wait_until(deadline)) {
        }
        --all.idle;
        if (!has_runnable_job())
            return nullptr;
        const Job job = make_next_call();
        ++all.idle;
        complete(job);
    }
}

} // namespace

void post_host_call(shared_ptr<const HostCall> call, shared_ptr<Stream> stream) {
    callers().jobs.push_back({std::move(call), std::move(stream)});
    callers().job_posted.wake_all();
    ensure_thread();
}

void post_destructor(shared_ptr<const HostCall> call) {
    post_host_call(std::move(call), nullptr);
    ++posted_destructors;
}

uint64_t destructors_posted() {
    return posted_destructors;
}

void await_destructors() {
    const uint64_t wanted = posted_destructors;
    const Microseconds deadline = now() + destructor_grace;
    while (finished_destructors < wanted &&
           (run_stranded_call() || callers().destructor_returned.wait_until(deadline))) {
    }
}

bool run_stranded_call() {
    if (!has_runnable_job() || callers().idle != 0)
        return false;
    complete(make_next_call());
    return true;
}

} // namespace mock
