// Feeds a controller kernel that stays on the device, through flags in fine-grained shared virtual
// memory.
#pragma once

#include "apps/common/program.h"

#include <deque>
#include <span>
#include <vector>

namespace mppasim::apps::fir {

class FirStream {
public:
  /// Starts the kernel. Until `close`, the device's queue can run nothing else.
  FirStream(Variant& variant, const std::vector<float>& taps);
  ~FirStream();
  FirStream(const FirStream&) = delete;
  FirStream& operator=(const FirStream&) = delete;

  /// Hands over one channel, with its history in front. `output` is complete after `drain`.
  void post(std::span<const float> input, std::span<float> output);
  void drain();
  /// Ends the kernel and waits for it.
  void close();

private:
  struct Slot;

  /// One slot is being filled, one filtered and one emptied, with one to spare.
  static constexpr cl_uint slotCount = 4;

  [[nodiscard]] Slot& slotOf(cl_uint packet) const;
  void publish(std::size_t frames);
  void collectOldest();

  OwnedQueue childQueue_;
  Program program_;
  cl_uint groups_; ///< One for each compute unit but the controller's.
  std::size_t history_;
  std::size_t packetFrames_;
  Buffer taps_;
  SharedMemory slots_;
  SharedMemory samples_;
  cl_uint posted_ = 0;
  std::deque<std::span<float>> destinations_; ///< Of the packets under way, oldest first.
  bool isOpen_ = false;
};

} // namespace mppasim::apps::fir
