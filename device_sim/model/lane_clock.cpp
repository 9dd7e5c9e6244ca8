#include "device_sim/model/lane_clock.h"

namespace mppasim::model {

void LaneClock::addToQueues(PeMask pes, const Fare& fare, const PeWords& places,
                            const PeWords& arrivals) {
  clock_.passWavesOn();
  OuterMemory& memory = *clock_.outer_;
  const Request request = *fare.request;
  forEachPe(pes, [&](unsigned pe) {
    memory.add(clock_.firstPe_ + pe, request.at(origin_ + arrivals[pe], places[pe]));
  });
}

void LaneClock::payOneByOne(PeMask pes, const Fare& fare, Bytes start, const PeWords& offsets) {
  close();
  forEachPe(pes, [&](unsigned pe) { clock_.pay(pe, fare, start + offsets[pe]); });
  open();
}

} // namespace mppasim::model
