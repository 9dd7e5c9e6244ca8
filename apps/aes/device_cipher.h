// Encrypts or decrypts a stream on the device.
#pragma once

#include "apps/aes/cipher.h"
#include "apps/common/program.h"

namespace mppasim::apps::aes {

class DeviceCipher {
public:
  DeviceCipher(Variant& variant, const Cipher& cipher, bool childKernels);

  /// Transforms the next piece of the stream. All but the last hold whole blocks.
  Bytes process(Bytes piece, bool isLast);

private:
  Bytes transformBlocks(const Bytes& input);

  Cipher cipher_;         ///< Its `iv` is that of the next piece.
  OwnedQueue childQueue_; ///< Null without child kernels.
  Program program_;
  Buffer schedule_;
  Buffer input_;
  Buffer output_;
};

} // namespace mppasim::apps::aes
