// pitchcopy for C++17: typed views and buffers, streams and plans. See docs/cpp.md.
#ifndef PITCHCOPY_HPP
#define PITCHCOPY_HPP

#include <pitchcopy/cpp/buffer.hpp>
#include <pitchcopy/cpp/construct.hpp>
#include <pitchcopy/cpp/copy.hpp>
#include <pitchcopy/cpp/error.hpp>
#include <pitchcopy/cpp/indexed.hpp>
#include <pitchcopy/cpp/many.hpp>
#include <pitchcopy/cpp/plan.hpp>
#include <pitchcopy/cpp/stream.hpp>
#include <pitchcopy/cpp/view.hpp>

#endif
