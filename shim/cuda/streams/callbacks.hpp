// The threads that call the program's host functions and user objects' destructors. Call these with
// the mock's lock held.
#pragma once

#include "streams/work.hpp"

namespace mock {

struct Stream;

// The stream is resumed once the call returns.
void post_host_call(shared_ptr<const HostCall> call, shared_ptr<Stream> stream);

void post_destructor(shared_ptr<const HostCall> call);
uint64_t destructors_posted();
// Waits a moment at most, since a destructor may need a lock that the caller holds.
void await_destructors();

// Makes a call for which no thread could be started. False if there is none.
bool run_stranded_call();

} // namespace mock
