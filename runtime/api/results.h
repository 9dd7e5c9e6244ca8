// The extension cl_mppasim_results, which cl_mppasim.h describes.
#pragma once

#include "runtime/api/info.h"

namespace mppasim::api {

constexpr std::string_view resultsExtension = "cl_mppasim_results";

// These answer the queries that OpenCL's own leave over, and fail for any other.
Info eventResults(const core::Event& event, cl_event_info name);
Info platformResults(cl_platform_info name);

void getFindingsInfo(cl_platform_id platform, cl_ulong since, cl_uint name, size_t capacity,
                     void* value, size_t* size);

} // namespace mppasim::api
