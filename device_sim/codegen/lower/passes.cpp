#include "device_sim/codegen/lower/passes.h"

#include <llvm/Passes/PassBuilder.h>

namespace mppasim::codegen {

using namespace llvm;

void runPasses(Function& function, const char* pipeline, TargetMachine* target) {
  // They refer to each other, and must be destroyed in the reverse of this order.
  LoopAnalysisManager loopAnalyses;
  FunctionAnalysisManager functionAnalyses;
  CGSCCAnalysisManager callGraphAnalyses;
  ModuleAnalysisManager moduleAnalyses;

  PassBuilder builder(target);
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, callGraphAnalyses, moduleAnalyses);

  FunctionPassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(function, functionAnalyses);
}

} // namespace mppasim::codegen
