#include "runtime/compiler/frontend/annotations.h"

#include "device_sim/abi/as_written.h"
#include "device_sim/support/hash.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

namespace mppasim::compiler {
namespace {

/// `#line` can name any number, and the lines before it would all have to be kept.
constexpr unsigned lastKeptLine = 1 << 20;

using LinesByFile = llvm::StringMap<std::vector<llvm::StringRef>>;

void collectLines(clang::FileID file, const clang::SourceManager& sources, LinesByFile& files) {
  const llvm::StringRef text = sources.getBufferDataOrNone(file).value_or("");
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const clang::PresumedLoc position = sources.getPresumedLoc(sources.getComposedLoc(file, start));
    if (position.isValid() && position.getLine() - 1 < lastKeptLine) {
      auto& lines = files[llvm::sys::path::remove_leading_dotslash(position.getFilename())];
      lines.resize(std::max<std::size_t>(lines.size(), position.getLine()));
      lines[position.getLine() - 1] = text.slice(start, end);
    }
    start = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
}

} // namespace

void embedSourceText(llvm::Module& module, const clang::SourceManager& sources) {
  LinesByFile texts;
  for (unsigned i = 0; i < sources.local_sloc_entry_size(); ++i)
    if (const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(i);
        entry.isFile() && entry.getFile().getName() != llvm::StringRef("<built-in>"))
      collectLines(sources.getFileID(clang::SourceLocation::getFromRawEncoding(entry.getOffset())),
                   sources, texts);

  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  llvm::SmallSetVector<llvm::DIFile*, 8> files;
  for (const llvm::DIScope* scope : finder.scopes())
    files.insert(scope->getFile());
  for (const llvm::DISubprogram* function : finder.subprograms())
    files.insert(function->getFile());

  constexpr unsigned directoryOperand = 1;
  llvm::LLVMContext& context = module.getContext();
  llvm::NamedMDNode* list = module.getOrInsertNamedMetadata(abi::as_written::sourcesMetadata);
  for (llvm::DIFile* file : files) {
    if (file == nullptr)
      continue;
    const std::string text =
        llvm::join(texts[llvm::sys::path::remove_leading_dotslash(file->getFilename())], "\n") +
        '\n';
    list->addOperand(llvm::MDNode::get(context, {file, llvm::MDString::get(context, text)}));
    // Objects that are linked may have different files of one name.
    file->replaceOperandWith(directoryOperand,
                             llvm::MDString::get(context, llvm::utohexstr(hashOf(text))));
  }
}

} // namespace mppasim::compiler
