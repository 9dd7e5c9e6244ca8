// Emits what tells the model of a paged access: tests of whether a wave's PEs hold its pages, or an
// entry in the timed log.
#pragma once

#include "device_sim/codegen/lockstep/lane_moves.h"

namespace mppasim::codegen {

class PageTests {
public:
  PageTests(const WaveContext& context, llvm::CallInst& op, llvm::Value* mask, llvm::Value* region)
      : context_(context), b_(context.builder), values_(context.values), op_(op), mask_(mask),
        region_(region) {}

  /// Whether a range of at most a page is in bounds, and every active lane may use all of it.
  llvm::Value* areResident(llvm::Value* inBounds, llvm::Value* start, Bytes length);

  // These have the engine fetch what is missing.

  /// The span must be in bounds.
  void touchSpan(llvm::Value* start, const Span& span);
  /// `requireBounds` emits the test that is needed only if a lane has left its window.
  void touchLanes(llvm::Value* offsets, llvm::function_ref<void()> requireBounds);

private:
  void logWithTime(llvm::Value* start, llvm::Value* offsets, std::uint32_t spread);
  void logOr(llvm::Value* start, llvm::Value* offsets, bool isSpan,
             llvm::function_ref<void()> callEngine);
  llvm::Value* pagedAt(llvm::Value* offset);
  llvm::Value* holdPages(llvm::Value* first, Bytes length);

  const WaveContext& context_;
  HostBuilder& b_;
  WaveValues& values_;
  llvm::CallInst& op_;
  llvm::Value* mask_;
  llvm::Value* region_;
};

} // namespace mppasim::codegen
