// Stacks for fibers that run generated code.
#pragma once

#include <boost/context/protected_fixedsize_stack.hpp>

#include <vector>

namespace mppasim::exec {

/// Recycles guarded stacks, since mapping one takes longer than a small launch. For one thread.
class StackPool {
public:
  /// What Boost calls a StackAllocator.
  struct Allocator {
    StackPool* pool;

    [[nodiscard]] boost::context::stack_context allocate() const {
      if (pool->spare_.empty())
        return pool->system_.allocate();
      const boost::context::stack_context stack = pool->spare_.back();
      pool->spare_.pop_back();
      return stack;
    }
    void deallocate(boost::context::stack_context& stack) const noexcept {
      pool->spare_.push_back(stack);
    }
  };

  explicit StackPool(std::size_t stackSize) : system_(stackSize) {}
  ~StackPool() {
    for (boost::context::stack_context& stack : spare_)
      system_.deallocate(stack);
  }
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;

  Allocator allocator() { return {this}; }

private:
  boost::context::protected_fixedsize_stack system_;
  std::vector<boost::context::stack_context> spare_;
};

} // namespace mppasim::exec
