#include "device_sim/model/lane_clock.h"

namespace mppasim::model {

void LaneClock::addToQueues(PeMask pes, const Fare& fare, const PeWords& places,
                            const PeWords& arrivals) {
  clock_.passWavesOn();
  OuterMemory& memory = *clock_.outer_;
  const Request request = *fare.request;
  for (; pes != 0; pes &= pes - 1) {
    const unsigned pe = std::countr_zero(pes);
    memory.add(clock_.firstPe_ + pe, request.at(origin_ + arrivals[pe], places[pe]));
  }
}

void LaneClock::payOneByOne(PeMask pes, const Fare& fare, Bytes start, const PeWords& offsets) {
  close();
  for (; pes != 0; pes &= pes - 1)
    clock_.pay(std::countr_zero(pes), fare, start + offsets[std::countr_zero(pes)]);
  open();
}

} // namespace mppasim::model
