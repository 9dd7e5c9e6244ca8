// Declares the primitives, on top of which the built-ins are written. The members of a family are
// declared where they are used, as MPPA_PURE.
#pragma once

#include "device_sim/abi/shared_layouts.h"

// Clang assumes the worst of any other function, until the compiler describes its effect.
#define MPPA_PURE __attribute__((const))
#define EFFECT_Pure MPPA_PURE
#define EFFECT_Plain
#define EFFECT_Timed
#define EFFECT_Collective
#define EFFECT_Runtime

#define FUNCTION(id, name, effect, result, ...) EFFECT_##effect result name(__VA_ARGS__);
#include "device_sim/abi/primitives.def"

MPPA_PURE ulong __mppa_handle_of_event(event_t event);
MPPA_PURE event_t __mppa_handle_to_event(ulong bits);

#define IMAGE_FIELD(image, member)                                                                 \
  __mppa_image_field(image, __builtin_offsetof(struct ImageLayout, member) / sizeof(ulong))
