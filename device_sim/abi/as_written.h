// What the compiler and the code generator agree on for `mppasim check`.
//
// A program that is built for checking holds each kernel a second time, as it was written: inlined,
// with its scalars in registers, and otherwise not optimised. Calls of Primitive::Check there,
// the *marks*, keep what inlining would blur.
#pragma once

#include <cstdint>
#include <string_view>

namespace mppasim::abi::as_written {

/// Ends the name of the second function.
constexpr std::string_view kernelSuffix = ".as-written";
/// Is in the name of a `freeze` that stands for a scalar variable which has no value yet.
constexpr std::string_view unsetSuffix = ".unset";
/// The metadata of a load or store that holds its `Role`.
constexpr std::string_view roleMetadata = "mppasim.role";
/// The module's list of pairs: a file of the debug information, and its text.
constexpr std::string_view sourcesMetadata = "mppasim.sources";

/// Stored binaries hold these numbers, so a new mark goes at the end.
enum class Mark : std::uint8_t {
  Decision,      ///< (value) The program's own code branches on it.
  Divisor,       ///< (mask) A bit for each element that is zero.
  Index,         ///< (pointer, index, length) Into an array that is part of a larger object.
  Birth,         ///< (pointer) A variable in private memory begins its life.
  Copied,        ///< (pointer, size) A struct's copy has put members here, and no padding.
  Sample,        ///< (image, sampler, axis, coordinate) The coordinate is a `float`'s bits.
  Order,         ///< (AtomicForm, memory_order, memory_scope) Of the next atomic.
  Fence,         ///< (flags, memory_order, memory_scope)
  LibraryBranch, ///< (value) A built-in branches on it.
  Element,       ///< (index, length) Into a vector.
  InScope,   ///< (flag, pointer, variable) Whether a variable that an access may reach is alive.
  Iteration, ///< (hash) Of the iterations of the loops around the next barrier.
  Broadcast, ///< (x, y, z) The local id that `work_group_broadcast` is given.
  Texel,     ///< (image, ColourType, whether it writes) For an image function.
  Captured   ///< (value) A child kernel is given it.
};

enum class Role : std::uint8_t {
  Piece, ///< Part of a block that is copied with its padding.
  Value,
  Guess ///< A read whose value a compare-and-swap goes on to verify.
};

enum class AtomicForm : std::uint8_t {
  Legacy, ///< One of OpenCL 1.x's functions, which name no order.
  Load,
  Store,
  Update
};

/// What an image function's suffix says: `f`, `i` or `ui`.
enum class ColourType : std::uint8_t { Float, Signed, Unsigned };

// The values of OpenCL C's enumerations.
enum class Order : std::uint8_t { Relaxed, Acquire = 2, Release, AcquireRelease, Sequential };
enum class Scope : std::uint8_t { WorkItem, WorkGroup, Device, AllDevices, SubGroup };

} // namespace mppasim::abi::as_written
