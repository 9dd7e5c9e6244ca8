#include "device_sim/exec/fiber.h"

#include "device_sim/abi/wave_state.h"

#include <boost/context/protected_fixedsize_stack.hpp>

#include <utility>
#include <vector>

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

/// A StackAllocator that recycles guarded stacks within a thread, since mapping one takes longer
/// than a small launch.
class Fiber::Stack {
public:
  static context::stack_context allocate() {
    std::vector<context::stack_context>& spare = pool().spare;
    if (spare.empty())
      return pool().system.allocate();
    const context::stack_context stack = spare.back();
    spare.pop_back();
    return stack;
  }

  static void deallocate(context::stack_context& stack) noexcept { pool().spare.push_back(stack); }

private:
  struct Pool {
    static constexpr std::size_t roomForCallbacks = std::size_t{1} << 20;
    context::protected_fixedsize_stack system{abi::largestHostFrame + roomForCallbacks};
    std::vector<context::stack_context> spare;

    ~Pool() {
      for (context::stack_context& stack : spare)
        system.deallocate(stack);
    }
  };

  static Pool& pool() {
    thread_local Pool instance;
    return instance;
  }
};

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)), stack_(Stack::allocate()) {
  inside_ =
      context::fiber(std::allocator_arg, context::preallocated(stack_.sp, stack_.size, stack_),
                     Stack(), [this](context::fiber&& outside) {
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
