#include "device_sim/exec/fiber.h"

#include "device_sim/abi/wave_state.h"
#include "device_sim/exec/stack_pool.h"

#include <utility>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif
#if defined(__SANITIZE_ADDRESS__)
#define MPPASIM_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define MPPASIM_ASAN
#endif
#endif

namespace mppasim::exec {

namespace context = boost::context;

namespace {

StackPool::Allocator waveStacks() {
  constexpr std::size_t roomForCallbacks = std::size_t{1} << 20;
  thread_local StackPool pool(abi::largestHostFrame + roomForCallbacks);
  return pool.allocator();
}

} // namespace

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)), stack_(waveStacks().allocate()) {
  inside_ =
      context::fiber(std::allocator_arg, context::preallocated(stack_.sp, stack_.size, stack_),
                     waveStacks(), [this](context::fiber&& outside) {
                       outside_ = std::move(outside);
                       announceEntered();
                       while (!retiring_) {
                         body_();
                         pause();
                       }
                       announceLeaving(true);
                       return std::move(outside_);
                     });
}

Fiber::~Fiber() {
  retiring_ = true;
  resume();
}

void Fiber::resume() {
#ifdef MPPASIM_ASAN
  void* fakeStack = nullptr;
  __sanitizer_start_switch_fiber(&fakeStack, static_cast<char*>(stack_.sp) - stack_.size,
                                 stack_.size);
#endif
  inside_ = std::move(inside_).resume();
#ifdef MPPASIM_ASAN
  __sanitizer_finish_switch_fiber(fakeStack, nullptr, nullptr);
#endif
}

void Fiber::pause() {
  announceLeaving(false);
  outside_ = std::move(outside_).resume();
  announceEntered();
}

void Fiber::announceLeaving([[maybe_unused]] bool forGood) {
#ifdef MPPASIM_ASAN
  __sanitizer_start_switch_fiber(forGood ? nullptr : &fakeStack_, outsideStack_, outsideStackSize_);
#endif
}

void Fiber::announceEntered() {
#ifdef MPPASIM_ASAN
  __sanitizer_finish_switch_fiber(fakeStack_, &outsideStack_, &outsideStackSize_);
#endif
}

} // namespace mppasim::exec
