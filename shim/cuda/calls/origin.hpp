// Who made a resource: the program, or libpitchcopy for its own use. The library keeps its staging
// memory, streams and kernels until exit, and those are not the program's leaks.
#pragma once

namespace mock {

// Where the driver call that this thread is in was made.
const void *caller_address();

// If libpitchcopy made the driver call that this thread is in, an address in the function through
// which the library was entered. Otherwise null. Needs none of the loader's locks.
const void *library_entry();

// Whether what was made below that entry belongs to the program. Call it without the mock's lock.
bool belongs_to_program(const void *entry);

} // namespace mock
