// What becomes of the simulator when the host process forks or exits.
#pragma once

namespace mppasim::core {

struct Simulator;

/// From now on, `exit` stops the simulator and has its observers finish. Only one per process.
void stopAtExit(Simulator& simulator);

/// Every thread that calls the API comes through here first. Gives false in a child that was forked
/// after the simulator was made: it has copies of the runtime's locks and none of its threads, so
/// it must touch nothing.
bool enterRuntime();

/// Covers work inside LLVM, whose static objects `exit` destroys: `exit` waits for the guard's end.
/// Once the process is exiting, the constructor throws.
class ExitGuard {
public:
  ExitGuard();
  ~ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
};

} // namespace mppasim::core
