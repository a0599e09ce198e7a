/* Everything that a test through the public C interface needs. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include "batch.h"
#include "buffer.h"
#include "cycles.h"
#include "driver.h"
#include "expect.h"
#include "gate.h"
#include "graph.h"
#include "model.h"
#include "plan.h"
#include "process.h"
#include "random.h"
#include "random_shape.h"
#include "shape.h"
#include "trial.h"
#include "usage.h"
#include "virtual_range.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#endif
