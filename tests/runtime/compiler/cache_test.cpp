// The on-disk compile cache.
#include "runtime/compiler/binary/cache.h"
#include "tests/runtime/compiler/compiler_fixture.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <set>

namespace mppasim::compiler {
namespace {

namespace fs = std::filesystem;

class CompileCache : public testing::Test {
protected:
  [[nodiscard]] Result cachedBuild(std::string_view source, std::string_view options = "",
                                   Bytes pageSize = 8192) const {
    return Compiler(testSettings(folder / "cache", pageSize)).build(source, options);
  }

  [[nodiscard]] std::string kernelName(std::string_view source, std::string_view options = "",
                                       Bytes pageSize = 8192) const {
    return moduleOf(cachedBuild(source, options, pageSize))->kernels.at(0).name;
  }

  [[nodiscard]] CacheSlot slot(std::string_view key,
                               Bytes capacity = CacheFile::defaultCapacity) const {
    return {folder / "cache", std::array{key}, capacity};
  }

  [[nodiscard]] std::vector<fs::path> entries() const {
    std::vector<fs::path> found;
    if (fs::exists(folder / "cache"))
      for (const auto& entry : fs::recursive_directory_iterator(folder / "cache"))
        if (entry.path().extension() == ".mppa-entry")
          found.push_back(entry.path());
    return found;
  }

  /// A miss renames a new file over the only entry; a hit leaves it in place.
  [[nodiscard]] ino_t entryInode() const {
    struct stat status{};
    stat(entries().at(0).c_str(), &status);
    return status.st_ino;
  }

  const ScratchFolder folder;
};

TEST_F(CompileCache, AHitGivesTheSameCodeAndLog) {
  folder.write("inc/a.h", "#warning careful");
  const char* source = "#include <a.h>\nkernel void k(global int* p) { *p = 1; }";
  const Result first = cachedBuild(source, folder.includeOption("inc"));
  const ino_t inode = entryInode();
  const Result second = cachedBuild(source, folder.includeOption("inc"));
  EXPECT_EQ(entryInode(), inode);
  EXPECT_EQ(entries().size(), 1);
  EXPECT_THAT(second.log, testing::HasSubstr("careful"));
  EXPECT_EQ(second.log, first.log);
  EXPECT_TRUE(*moduleOf(second)->bitcode == *moduleOf(first)->bitcode);
  EXPECT_EQ(moduleOf(second)->kernels.at(0).parameters.at(0).name, "p");
}

TEST_F(CompileCache, DependsOnOptionsDeviceAndEmbeddedHeaders) {
  EXPECT_EQ(kernelName("kernel void N() {}", "-DN=a"), "a");
  EXPECT_EQ(kernelName("kernel void N() {}", "-DN=b"), "b");

  const char* paged = "#if MPPA_PAGE_SIZE == 4096\n#define k small\n#endif\nkernel void k() {}";
  EXPECT_EQ(kernelName(paged), "k");
  EXPECT_EQ(kernelName(paged, "", 4096), "small");

  const Compiler compiler(testSettings(folder / "cache"));
  EXPECT_EQ(moduleOf(compiler.compile(paged, "", {}))->kind, ModuleKind::Object);
  for (const std::string name : {"c", "d"}) {
    const std::array headers{Header{"n.h", "#define N " + name}};
    const std::array objects{
        moduleOf(compiler.compile("#include <n.h>\nkernel void N() {}", "", headers))};
    EXPECT_EQ(moduleOf(compiler.link(objects, ""))->kernels.at(0).name, name);
  }
}

TEST(BinaryTag, ChangesWithAllThatIsCompiledInAndNothingElse) {
  config::Settings settings = testSettings();
  std::set<std::string> tags{binaryTag(settings)};
  const auto isNew = [&] { return tags.insert(binaryTag(settings)).second; };
  settings.device.clockMhz = 123;
  settings.device.stackSize = 1024;
  EXPECT_FALSE(isNew());
  settings.device.pageSize = 4096;
  EXPECT_TRUE(isNew());
  settings.device.dialect = config::Dialect::K1;
  EXPECT_TRUE(isNew());
  settings.device.stackSize = 2048; // The dialect warns of variables that are larger.
  EXPECT_TRUE(isNew());
  settings.check.isOn = true;
  EXPECT_TRUE(isNew());
  EXPECT_THAT(binaryTag(settings), testing::EndsWith("+check"));
}

TEST_F(CompileCache, DependsOnWhatTheSearchForHeadersFinds) {
  const std::string options =
      folder.includeOption("new") + folder.includeOption("early") + folder.includeOption("late");
  const char* source = "#include <n.h>\nkernel void N() {}";
  folder.write("early/other.h", "");
  folder.write("late/n.h", "#define N a");
  EXPECT_EQ(kernelName(source, options), "a");

  const auto written = fs::last_write_time(folder / "late/n.h");
  folder.write("late/n.h", "#define N b");
  fs::last_write_time(folder / "late/n.h", written);
  EXPECT_EQ(kernelName(source, options), "b");

  folder.write("early/n.h", "#define N c");
  EXPECT_EQ(kernelName(source, options), "c");
  folder.write("new/n.h", "#define N d");
  EXPECT_EQ(kernelName(source, options), "d");
  fs::remove(folder / "new/n.h");
  EXPECT_EQ(kernelName(source, options), "c");
}

TEST_F(CompileCache, KeepsNeitherFailuresNorTheTimeOfDay) {
  EXPECT_EQ(cachedBuild("oops").status, Status::Failure);
  EXPECT_EQ(kernelName("kernel void k() { printf(__TIME__); }"), "k");
  EXPECT_THAT(entries(), testing::IsEmpty());
}

TEST_F(CompileCache, ReplacesADamagedEntry) {
  EXPECT_EQ(kernelName("kernel void k() {}"), "k");
  const fs::path entry = entries().at(0);
  const auto size = fs::file_size(entry);
  fs::resize_file(entry, size / 2);
  EXPECT_EQ(kernelName("kernel void k() {}"), "k");
  EXPECT_EQ(fs::file_size(entry), size);
}

TEST_F(CompileCache, ReadsAVersion1Entry) {
  slot("sample").store(build(""), {});
  fs::copy_file(SAMPLE_FOLDER "/v1-cache-entry.bin", entries().at(0),
                fs::copy_options::overwrite_existing);
  EXPECT_EQ(moduleOf(slot("sample").load().value())->kernels.at(0).name, "scale");
}

TEST_F(CompileCache, BuildsWhenTheFolderIsUnusable) {
  folder.write("cache", "a file, not a folder");
  EXPECT_EQ(kernelName("kernel void k() {}"), "k");
}

TEST_F(CompileCache, StaysWithinItsCapacityAndSparesOtherFiles) {
  constexpr Bytes capacity = 600'000;
  folder.write("cache/00/notes.txt", "mine");
  const Result result = build("kernel void k() {}");
  for (int key = 0; key < 1000; ++key)
    slot(std::to_string(key), capacity).store(result, {});
  Bytes total = 0;
  for (const fs::path& file : entries())
    total += fs::file_size(file);
  EXPECT_LE(total, capacity);
  EXPECT_GT(total, capacity / 2);
  EXPECT_EQ(contentsOf(folder / "cache/00/notes.txt"), "mine");
}

TEST_F(CompileCache, AnEntryIsWholeWhileOthersWriteItAndAreKilled) {
  Result result = build("kernel void k() {}");
  result.log.assign(200'000, 'x');
  const CacheSlot shared = slot("shared");
  shared.store(result, {});

  std::array<pid_t, 3> writers{};
  for (pid_t& writer : writers) {
    writer = fork();
    if (writer == 0) {
      alarm(60); // In case the test dies first.
      for (;;)
        shared.store(result, {});
    }
  }
  for (const pid_t writer : writers) {
    ASSERT_GT(writer, 0);
    for (int read = 0; read < 30; ++read)
      EXPECT_TRUE(shared.load().has_value());
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
  }
  EXPECT_TRUE(shared.load().value().log == result.log);
}

} // namespace
} // namespace mppasim::compiler
