// Makes C entry points of functions that report errors by throwing.
#pragma once

#include "runtime/api/handles.h"

#include <CL/cl_icd.h>

#include <algorithm>
#include <array>

namespace mppasim::api {

/// An entry point's name, as a template argument.
template <std::size_t size>
struct Name {
  constexpr Name(const char (&text)[size]) { std::copy_n(text, size, letters.begin()); }
  std::array<char, size> letters{};
};

/// Says why, once, if this process can't use the platform.
bool isUsableProcess();

/// A program that goes on working has got over its last error.
void noteSuccess(const char* name);

/// Reports the exception being handled to the context of the first of `handles` that has one.
cl_int failCall(const char* name, std::initializer_list<const void*> handles) noexcept;

template <typename Argument>
const void* asHandle(Argument argument) {
  if constexpr (ClHandle<Argument>)
    return argument;
  else
    return nullptr;
}

/// Runs `body`, and gives the status of the call with this name and these arguments.
template <typename Body, typename... Arguments>
cl_int guard(const char* name, const Body& body, Arguments... arguments) {
  if (!isUsableProcess())
    return CL_OUT_OF_RESOURCES;
  try {
    body();
    noteSuccess(name);
    return CL_SUCCESS;
  } catch (...) {
    return failCall(name, {asHandle(arguments)...});
  }
}

template <typename T>
void storeIfWanted(T* destination, std::type_identity_t<T> value) {
  if (destination != nullptr)
    *destination = value;
}

template <Name name, auto function>
struct Entry;

/// A function without a result becomes one that returns its status.
template <Name name, typename... Arguments, void (*function)(Arguments...)>
struct Entry<name, function> {
  static cl_int CL_API_CALL call(Arguments... arguments) {
    return guard(name.letters.data(), [&] { function(arguments...); }, arguments...);
  }
};

/// A function with a result gets `errcode_ret` as a last parameter.
template <Name name, typename Result, typename... Arguments, Result* (*function)(Arguments...)>
struct Entry<name, function> {
  static Result* CL_API_CALL call(Arguments... arguments, cl_int* status) {
    Result* result = nullptr;
    storeIfWanted(
        status, guard(name.letters.data(), [&] { result = function(arguments...); }, arguments...));
    return result;
  }
};

template <Name name, auto function>
constexpr auto entry = &Entry<name, function>::call;

const cl_icd_dispatch& dispatchTable();

// Each file fills its own slots of the dispatch table.

void addBufferEntries(cl_icd_dispatch& table);
void addContextEntries(cl_icd_dispatch& table);
void addDeviceEntries(cl_icd_dispatch& table);
void addEventEntries(cl_icd_dispatch& table);
void addImageCommandEntries(cl_icd_dispatch& table);
void addImageEntries(cl_icd_dispatch& table);
void addKernelEntries(cl_icd_dispatch& table);
void addLaunchEntries(cl_icd_dispatch& table);
void addMemoryEntries(cl_icd_dispatch& table);
void addPipeEntries(cl_icd_dispatch& table);
void addPlatformEntries(cl_icd_dispatch& table);
void addProgramEntries(cl_icd_dispatch& table);
void addQueueEntries(cl_icd_dispatch& table);
void addSamplerEntries(cl_icd_dispatch& table);
void addSubGroupEntries(cl_icd_dispatch& table);
void addSvmEntries(cl_icd_dispatch& table);
void addUnsupportedEntries(cl_icd_dispatch& table);

} // namespace mppasim::api
