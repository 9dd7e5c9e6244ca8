#include "tests/tools/kalray/installation.h"

#include <regex>

namespace mppasim::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

TEST_F(Installation, RunsWithoutTheBuildAndLoadsLlvmOnlyToCompile) {
  EXPECT_THAT(succeed({bin("mppasim"), "run", "--", "clinfo", "--list"}).out, HasSubstr("mppa256"));
  writeFile(folder / "k.cl", "kernel void k() {}");
  fs::create_symlink(bin("mppasim"), folder / "link");
  succeed({folder / "link", "cc", "k.cl"});

  EXPECT_THAT(succeed({"ldd", bin("mppasim")}).out, Not(HasSubstr("LLVM")));
  EXPECT_EQ(run({"grep", "-rlF", "-e", BUILD_FOLDER, "-e", "first place", "moved prefix"}).out,
            "moved prefix/etc/OpenCL/vendors/mppasim.icd\n");

  fs::rename(prefix, folder / "first place");
  EXPECT_THAT(succeed({"clinfo", "--list"},
                      {"OCL_ICD_VENDORS=" + folder / "first place/etc/OpenCL/vendors"})
                  .out,
              HasSubstr("Platform #0: mppasim"));
}

TEST_F(Installation, IsACMakePackage) {
  writeFile(folder / "host.c", hostProgram);
  writeFile(folder / "CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.20)
    project(user C)
    find_package(mppasim 0.1 REQUIRED)
    add_executable(host host.c)
    target_link_libraries(host mppasim::k1)
    add_custom_target(simulate ALL COMMAND mppasim::mppasim run --set page_size=64 -- $<TARGET_FILE:host>)
  )");
  succeed({CMAKE, "-S", ".", "-B", "b", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + prefix});
  EXPECT_THAT(succeed({CMAKE, "--build", "b"}).out, HasSubstr("mppasim mppa256 64"));
  EXPECT_EQ(succeed({folder / "b/host"}).out, "mppasim mppa256-k1 8192");
}

TEST_F(Installation, DescribesEveryOptionOfTheHelpInTheManPageAndTheCompletion) {
  const Outcome page = succeed({"groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n",
                                prefix + "/share/man/man1/mppasim.1"});
  EXPECT_EQ(page.err, "");
  const auto complete = [&](Words typed) {
    typed.insert(typed.begin(), {"bash", "-c",
                                 R"(source "$0"; COMP_WORDS=(mppasim "$@") COMP_CWORD=$#; _mppasim
                     printf '<%s>' "${COMPREPLY[@]}")",
                                 prefix + "/share/bash-completion/completions/mppasim"});
    return succeed(typed).out;
  };
  const auto eachMatch = [](const std::string& text, const char* pattern) {
    const std::regex expression(pattern);
    Words found(std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {});
    EXPECT_FALSE(found.empty()) << text;
    return found;
  };

  for (const std::string& name : eachMatch(succeed({bin("mppasim"), "-h"}).out, "\n  ([a-z]+) ")) {
    EXPECT_THAT(page.out, HasSubstr("mppasim " + name + " [OPTIONS]"));
    EXPECT_THAT(complete({""}), HasSubstr('<' + name + '>'));
    const std::string offered = complete({name, "--"});
    for (const std::string& flag :
         eachMatch(succeed({bin("mppasim"), name, "-h"}).out, "\n {2,11}(?:-., *)?(--[a-z-]+)")) {
      EXPECT_THAT(page.out, HasSubstr(flag));
      EXPECT_THAT(offered, HasSubstr('<' + flag + '>'));
    }
  }
  writeFile(folder / "my kernel.cl", "");
  EXPECT_EQ(complete({"cc", "my"}), "<my kernel.cl>");
  EXPECT_EQ(complete({"run", "--device", "mppa256-k"}), "<mppa256-k1>");
  EXPECT_EQ(complete({"run", "--engine", "=", "f"}), "<fibers>");
  EXPECT_EQ(complete({"run", "--set", "page_s"}), "<page_size=>");
  EXPECT_THAT(complete({"run", "--", "clinf"}), HasSubstr("<clinfo>"));
}

TEST_F(Installation, PacksADebThatNeedsNoDevelopmentPackage) {
  if (IN_CONDA)
    GTEST_SKIP() << "a .deb needs Debian's libraries";
  succeed({CPACK, "--config", BUILD_FOLDER "/CPackConfig.cmake", "-B", ".", "-D",
           "CPACK_DEBIAN_FILE_NAME=mppasim.deb", "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=gzip"});
  const std::string depends = succeed({"dpkg-deb", "--field", "mppasim.deb", "Depends"}).out;
  for (const char* package : {"libclang-cpp19", "libllvm19", "libsleef3", "libopencl1"})
    EXPECT_THAT(depends, HasSubstr(package));
  EXPECT_THAT(depends, Not(HasSubstr("-dev")));

  succeed({"lintian", "--fail-on", "error", "mppasim.deb"});

  succeed({"dpkg-deb", "--extract", "mppasim.deb", "root"});
  EXPECT_THAT(readFile(folder / "root/usr/share/doc/mppasim/notices/libjs-chart.js"),
              HasSubstr("Permission is hereby granted"));
  EXPECT_EQ(readFile(folder / "root/etc/OpenCL/vendors/mppasim.icd"), "/usr/lib/libmppasim.so\n");
  EXPECT_THAT(succeed({folder / "root/usr/bin/k1-pciesim-runner", "clinfo", "--list"}).out,
              HasSubstr("mppa256-k1"));
}

} // namespace
} // namespace mppasim::test
