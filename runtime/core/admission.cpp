#include "runtime/core/admission.h"

#include <ranges>
#include <unordered_set>

namespace mppasim::core {

Admission::Admission(std::optional<std::uint32_t> shuffleSeed) {
  if (shuffleSeed)
    ranks_.emplace(*shuffleSeed);
}

void Admission::submit(const Ref<Event>& command) {
  command->rank_ = ranks_ ? (*ranks_)() : command->sequence_;
  if (ranks_) {
    gathered_.push_back(command);
    ++command->holders_;
  }
  if (!holdBack(command))
    admit(command);
}

void Admission::releaseGathered() {
  Freed freed;
  for (Ref<Event>& command : std::exchange(gathered_, {}))
    if (--command->holders_ == 0)
      freed.emplace(command->rank_, command);
  admitAll(std::move(freed));
}

void Admission::release(Event& userEvent) {
  userEvent.isAdmitted_ = true;
  Freed freed;
  letGo(userEvent, freed);
  admitAll(std::move(freed));
}

void Admission::removeFront() {
  fifo_.pop_front();
  ++departures_;
}

std::vector<Event*> Admission::independentOfFront() const {
  std::unordered_set<const Event*> dependent{fifo_.front().get()};
  std::vector<Event*> independent;
  for (const Ref<Event>& command : fifo_ | std::views::drop(1)) {
    if (command->findDependency([&](const Event& other) { return dependent.contains(&other); }))
      dependent.insert(command.get());
    else
      independent.push_back(command.get());
  }
  return independent;
}

void Admission::setFrontAside() {
  fifo_.front()->isAdmitted_ = false;
  removeFront();
  for (Ref<Event>& command : std::exchange(fifo_, {})) {
    if (holdBack(command)) {
      command->isAdmitted_ = false;
      ++departures_;
    } else {
      fifo_.push_back(std::move(command));
    }
  }
}

void Admission::readmit(const Ref<Event>& command) { admitAll({{command->rank_, command}}); }

bool Admission::holdBack(const Ref<Event>& command) {
  command->forEachDependency([&](Event& dependency) {
    if (!dependency.isAdmitted_) {
      dependency.heldBack_.push_back(command);
      ++command->holders_;
    }
  });
  return command->holders_ != 0;
}

void Admission::letGo(Event& holder, Freed& freed) {
  for (Ref<Event>& command : std::exchange(holder.heldBack_, {})) {
    command->mustFail_ |= holder.mustFail_;
    if (--command->holders_ == 0)
      freed.emplace(command->rank_, command);
  }
}

void Admission::admit(Ref<Event> command) {
  command->isAdmitted_ = true;
  if (command->status_ == CL_QUEUED)
    command->status_ = CL_SUBMITTED;
  fifo_.push_back(std::move(command));
}

void Admission::admitAll(Freed freed) {
  while (!freed.empty()) {
    admit(std::move(freed.extract(freed.begin()).mapped()));
    letGo(*fifo_.back(), freed);
  }
}

} // namespace mppasim::core
