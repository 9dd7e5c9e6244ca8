// The layouts and constants on which kernels and the simulator agree. This is both C++ and OpenCL
// C. Stored program binaries have these values compiled in, so they must never change.
#pragma once

// AS_IN_OPENCL gives the value. In the built-ins it fails to compile if Clang's constant differs.
#ifdef __cplusplus
#include <cstdint>
#define AS_IN_OPENCL(constant, value) (value)
namespace mppasim::abi {
#else
#define AS_IN_OPENCL(constant, value) __builtin_choose_expr((constant) == (value), value, (void)0)
typedef uint uint32_t;
typedef ulong uint64_t;
#endif

/// Those of spir64.
enum AddressSpace : uint32_t { PrivateSpace, GlobalSpace, ConstantSpace, LocalSpace, GenericSpace };

enum FenceFlag : uint32_t {
  LocalFence = AS_IN_OPENCL(CLK_LOCAL_MEM_FENCE, 1),
  GlobalFence = AS_IN_OPENCL(CLK_GLOBAL_MEM_FENCE, 2),
  /// Of a barrier inside a work-group function, which orders none of the kernel's own accesses.
  GroupFunctionFence = 0x100,
  /// Of a meeting at which all of the sub-group must arrive.
  WholeSubGroup = 0x200
};

/// The bits of a sampler.
enum SamplerFlag : uint32_t {
  NormalizedCoordinates = AS_IN_OPENCL(CLK_NORMALIZED_COORDS_TRUE, 0x1),
  AddressingModes = AS_IN_OPENCL(CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT, 0xe),
  NearestFilter = AS_IN_OPENCL(CLK_FILTER_NEAREST, 0x10),
  LinearFilter = AS_IN_OPENCL(CLK_FILTER_LINEAR, 0x20)
};

/// The channel types that hold plain integers lie together, the signed ones first.
enum IntegerChannelType : uint32_t {
  FirstSignedType = AS_IN_OPENCL(CLK_SIGNED_INT8, 0x10d7),
  FirstUnsignedType = AS_IN_OPENCL(CLK_UNSIGNED_INT8, 0x10da),
  LastUnsignedType = AS_IN_OPENCL(CLK_UNSIGNED_INT32, 0x10dc)
};

/// Sizes that an image doesn't use are 1. A pipe's width is its capacity, and a row is one packet.
struct ImageLayout {
  uint64_t width, height, depth, arraySize;
  uint64_t rowPitch;
  uint64_t slicePitch;                ///< Between a 3D image's slices or any array's layers.
  uint64_t channelOrder, channelType; ///< The API's constants, which equal OpenCL C's.
};

struct PipeEnd {
  uint64_t allowance; ///< The packets that are there to read, or the room to write.
  uint64_t next;      ///< The index of the next packet to reserve. It doesn't wrap around.
};

/// The packets follow it.
struct PipeHeader {
  struct PipeEnd reading, writing;
};

/// OpenCL C's `ndrange_t`. A local size of 0 leaves the choice to the runtime.
struct DeviceRange {
  uint32_t dimensions;
  uint64_t offset[3], globalSize[3], localSize[3];
};

enum ChildStart : uint32_t {
  AtOnce = AS_IN_OPENCL(CLK_ENQUEUE_FLAGS_NO_WAIT, 0),
  AfterKernel = AS_IN_OPENCL(CLK_ENQUEUE_FLAGS_WAIT_KERNEL, 1),
  AfterGroup = AS_IN_OPENCL(CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, 2)
};

enum : uint64_t { MarkerInsteadOfChild = 0xffffffff, NullEvent = 0xffffffffffffffff };

/// What `enqueue_kernel` returns when it fails.
enum EnqueueStatus : int {
  EnqueueFailure = AS_IN_OPENCL(CLK_ENQUEUE_FAILURE, -101),
  InvalidQueue = AS_IN_OPENCL(CLK_INVALID_QUEUE, -102),
  InvalidRange = AS_IN_OPENCL(CLK_INVALID_NDRANGE, -160),
  InvalidWaitList = AS_IN_OPENCL(CLK_INVALID_EVENT_WAIT_LIST, -57),
  QueueFull = AS_IN_OPENCL(CLK_DEVICE_QUEUE_FULL, -161),
  InvalidLocalSize = AS_IN_OPENCL(CLK_INVALID_ARG_SIZE, -51),
  NoEventLeft = AS_IN_OPENCL(CLK_EVENT_ALLOCATION_FAILURE, -100),
  OutOfResources = AS_IN_OPENCL(CLK_OUT_OF_RESOURCES, -5)
};

enum RuntimeQuestion : uint32_t {
  DefaultQueue,
  LargestGroup,
  FullGroup,
  CreateEvent,
  RetainEvent,
  ReleaseEvent,
  IsEvent,
  SetEvent,    ///< The value is the status.
  ProfileEvent ///< The value is the address for the times.
};

/// Those about an event set take it first, and give PAPI's error code if they fail.
enum PeQuestion : uint32_t {
  UnitNumber,
  PeNumber,
  ClockCycles,
  ClockNanoseconds,
  Sleep, ///< For so many nanoseconds.
  CreateEventSet,
  AddEvent, ///< The second operand is the address of its name.
  CountEvents,
  StartCounting,
  StopCounting,
  ResetCounts,
  ReadCount, ///< The second operand is the event's index in the set.
  RemoveEvents,
  DestroyEventSet
};

#ifdef __cplusplus
} // namespace mppasim::abi
#endif
