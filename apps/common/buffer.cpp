#include "apps/common/buffer.h"

#include <fmt/format.h>

namespace mppasim::apps {

void Buffer::bind(cl_kernel kernel, cl_uint index) const {
  if (shared_) {
    shared_->bind(kernel, index);
    return;
  }
  cl_mem memory = memory_.get();
  checkCl(clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&memory)),
          "pass a buffer");
}

void Buffer::reserveBytes(std::size_t size) {
  if (size <= capacity_)
    return;
  if (device_->usesOpenCl2())
    shared_.emplace(*device_, size,
                    device_->sharing() == Sharing::FineGrained ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
  else
    memory_.reset(create(fmt::format("allocate {} bytes", size), clCreateBuffer, device_->context(),
                         CL_MEM_READ_WRITE, size, nullptr));
  capacity_ = size;
}

void Buffer::write(std::span<const std::byte> bytes) {
  reserveBytes(bytes.size());
  if (shared_)
    shared_->write(bytes);
  else
    device_->transfer("copy to the device", [&](cl_event* done) {
      return clEnqueueWriteBuffer(device_->queue(board_), memory_.get(), CL_FALSE, 0, bytes.size(),
                                  bytes.data(), 0, nullptr, done);
    });
}

void Buffer::read(std::span<std::byte> bytes) const {
  if (shared_)
    shared_->read(bytes);
  else
    device_->transfer("copy from the device", [&](cl_event* done) {
      return clEnqueueReadBuffer(device_->queue(board_), memory_.get(), CL_FALSE, 0, bytes.size(),
                                 bytes.data(), 0, nullptr, done);
    });
}

void Buffer::startCopyOfBytes(const Buffer& source, std::size_t offset, std::size_t size) {
  checkCl(clEnqueueCopyBuffer(device_->queue(board_), source.memory_.get(), memory_.get(), 0,
                              offset, size, 0, nullptr, nullptr),
          "copy between buffers");
}

} // namespace mppasim::apps
