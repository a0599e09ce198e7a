// The one file that is compiled again for each release of HIP that the mock stands for.
#include "state.hpp"

int hip_mock::release_version() {
    return PC_HIP_MOCK_VERSION;
}
