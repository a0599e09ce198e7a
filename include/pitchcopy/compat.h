/* CUDA's 2D and 3D copies, by pitchcopy: put `pc_` before the name at a call site.
 *
 * Arguments and results are CUDA's. As there, an empty copy succeeds, and a pitch or slice height
 * of 0 means no padding. Overlap and a negative pitch are refused. The functions exist if CUDA's
 * headers can be included; none needs a CUDA library to link. Any thread may call them.
 * See docs/porting.md.
 */
#ifndef PITCHCOPY_COMPAT_H
#define PITCHCOPY_COMPAT_H

#include <pitchcopy/compat/batch.h>
#include <pitchcopy/compat/driver.h>
#include <pitchcopy/compat/runtime.h>

#endif
