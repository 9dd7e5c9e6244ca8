// The pieces that random kernels are made of.
//
// In a pattern these stand for something that is chosen anew each time:
//
//   $e  an expression of type uint, without side effects     $c  a condition
//   $u  an expression that is uniform across the group       $k  any constant
//   $i  an index into `a` or `b`                             $n  a constant from 1 to 7
//   $p  a pointer to `a` or `b`                              $v  a variable of type uint
//   $o  a word of global memory that only this item uses     $r  a return statement
//   $b  statements     $l  a loop's body     $w  a case's body     $g  statements that may go to
//   end#
//
// `#` is a number that is this use of the pattern's own, and `@` is the kernel's name.
#pragma once

#include <string_view>

namespace mppasim::test::grammar {

using Pattern = std::string_view;

constexpr Pattern types = R"(typedef struct {
uchar tag;
uint words[3];
short2 pair;
ulong wide;
} @_record;
)";

constexpr Pattern parameters =
    "global uint* out, global uint* spare, global const uint* a, global const uint* b, "
    "global const uint* edge, constant uint* table, global uint* counters, local uint* staged, "
    "uint n";

/// Starts every function. `id`, `lid` and `group` are linear and count from 0.
constexpr Pattern variables = R"(
const uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
const uint total = get_global_size(0) * get_global_size(1) * get_global_size(2);
const uint lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
const uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
const uint id = ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0);
global uint* const row = out + 12 * total + 8 * id;
uint u0 = n + group, u1 = $k;
uint v0 = a[id], v1 = id * $k, v2 = lid, v3 = $k;
global const uint* source = a;
)";

/// A function uses only some of these families, so that it stays small.
struct Family {
  Pattern declarations;
  Pattern digest; ///< Depends on all its variables.
  Pattern values[4];
  Pattern statements[6];
};

constexpr Family families[] = {
    {"uchar byte = v0; char tiny = v1; ushort word = v0 >> 8; short small = $k;",
     "(byte + (uint)tiny * 3u + word * 5u + (uint)small * 7u)",
     {"(uint)byte", "(uint)(tiny >> 1)", "(uint)(word / (byte | 1))", "(uint)(small * tiny)"},
     {"byte += $e;", "tiny = (char)$e;", "word = rotate(word, (ushort)$e);",
      "small = add_sat(small, (short)$e);", "((global uchar*)(out + 7 * total))[id] += byte;",
      "((global short*)(out + 8 * total))[total - 1 - id] = small;"}},
    {"ulong wide = upsample(v0, v1); long signedWide = (int)v0;",
     "(uint)((wide >> 32) ^ wide ^ (signedWide >> 17))",
     {"(uint)(wide >> ($e & 63))", "(uint)(signedWide < (int)$e)", "(uint)(wide % ($e | 1u))",
      "(uint)popcount(wide)"},
     {"wide = wide * 6364136223846793005ul + $e;", "wide ^= ((global const ulong*)$p)[$i / 2];",
      "signedWide = (long)(int)$e * (int)$e;", "signedWide /= (long)($e & 255) + 1;",
      "wide += mul_hi(wide, (ulong)$e << 20);", "signedWide = min(signedWide, (long)wide);"}},
    // All of these stay whole numbers, far below where a float must round.
    {"float real = v0 & 255; double precise = lid; float4 reals = (float4)(1, 2, 3, lid);",
     "(uint)(real + precise + reals.x + reals.y * 2 + reals.z * 3 + reals.w * 4)",
     {"(uint)real", "(uint)(real < precise)", "as_uint(reals.z)", "(uint)floor(real * 0.25f)"},
     {"real = fmin(fabs(real * $n - (float)($e & 1023)), 4096.0f);",
      "real = fma((float)($e & 63), (float)($e & 63), 1.0f);",
      "precise = fmin(precise * $n + ($e & 4095), 65536.0);",
      "reals = fmin(reals.wzyx + (float4)(real, $e & 15, 1, 0), 9999.0f);",
      "reals = select(reals, reals.yzwx, reals > real);",
      "reals = convert_float4(vload4(0, $p + $i) & 1023u);"}},
    {"uint4 four = (uint4)(v0, v1, v2, v3); uint3 triple = four.xyz;",
     "(four.x + four.y * 3u + four.z * 5u + four.w * 7u + (triple.x ^ triple.y) + triple.z)",
     {"four.y", "triple.z", "(uint)any(four < (uint4)($e))", "shuffle(four, (uint2)($e)).x"},
     {"four = four.yzwx * 3u + (uint4)($e, $e, 1, id);",
      "four ^= ((global const uint4*)$p)[$i / 4];", "triple += vload3(0, $p + $i);",
      "four.odd = max(four.lo, triple.zx);", "vstore3(triple, 0, row + ($e & 3));",
      "((global uint4*)row)[$e & 1] += four;"}},
    {"uchar8 bytes = as_uchar8((uint2)(v0, v1)); short16 shorts = (short16)((short)v0);",
     "(as_uint2(bytes).x + as_uint2(bytes).y * 3u + (uint)(shorts.s0 + shorts.s7 + shorts.sf))",
     {"(uint)bytes.s3", "as_uint(bytes.odd)", "(uint)shorts.sa",
      "(uint)all(shorts.lo > (short)$e)"},
     {"bytes += vload8(0, (global const uchar*)$p + $i);", "bytes.s5 = $e;",
      "bytes = convert_uchar8_sat(shorts.even);", "shorts.hi ^= convert_short8(bytes);",
      "shorts = shorts.sfedcba9876543210 >> (short)($e & 3);",
      "shorts = bitselect(shorts, vload16(0, (global const short*)$p + $i), "
      "(short16)((short)$e));"}},
    {"uint list[8] = {v0, v1, 2, 3}; uint* cursor = list;",
     "(list[v0 & 7] + list[1] * 3u + *cursor)",
     {"list[$e & 7]", "list[$u & 7]", "*cursor", "(uint)((uchar*)list)[$e & 31]"},
     {"list[$e & 7] = $e;", "list[$u & 7] += $e;", "cursor = list + ($e & 7);", "*cursor ^= $e;",
      "for (int k = 0; k < 8; ++k) list[k] = row[k];", "vstore2((uint2)($e, $e), $e & 3, list);"}},
    {"@_record left = {1, {v0, v1, v2}}, right = {(uchar)v1};",
     "(left.tag + left.words[v1 % 3] + (uint)right.pair.y + (uint)right.wide + right.words[2])",
     {"left.words[$e % 3]", "(uint)right.tag", "($c ? &left : &right)->words[1]",
      "(uint)left.pair.x"},
     {"left = right;", "right = $c ? left : right;", "($c ? &left : &right)->words[$e % 3] = $e;",
      "left.pair = as_short2($e);", "right.wide += $e;", "left.tag ^= $e;"}},
};

constexpr Pattern constants[] = {"0u",   "1u",     "2u",          "15u",         "16u",
                                 "255u", "65536u", "0x7fffffffu", "0x80000000u", "0xffffffffu"};

constexpr Pattern uniformValues[] = {"u0",
                                     "u1",
                                     "n",
                                     "group",
                                     "$k",
                                     "size",
                                     "(uint)get_group_id(1)",
                                     "(uint)get_global_offset(0)",
                                     "get_work_dim()",
                                     "a[u0 & 8191]",
                                     "table[u1 & 255]"};

constexpr Pattern varyingValues[] = {"$v",
                                     "$v",
                                     "$v",
                                     "$v",
                                     "id",
                                     "lid",
                                     "$p[$i]",
                                     "$p[$i]",
                                     "$p[$i]",
                                     "$o",
                                     "table[$v & 255]",
                                     "(id < n ? edge[id] : $k)",
                                     "(id > 0 ? a[id - 1] : 0u)",
                                     "(lid + $n < n ? edge[lid] : $v)",
                                     "(uint)get_global_id(0)",
                                     "(uint)(($v & 1) ? get_global_id(1) : get_local_id(2))",
                                     "(uint)get_local_id(1)",
                                     "(uint)((global const uchar*)$p)[$i]",
                                     "(uint)((global const short*)$p)[$i]",
                                     "tile[lid]"};

constexpr Pattern operations[] = {"($e + $e)",
                                  "($e - $e)",
                                  "($e * $e)",
                                  "($e ^ $e)",
                                  "($e & $e)",
                                  "($e | $e)",
                                  "(~$e)",
                                  "($e << ($e & 31))",
                                  "($e >> $n)",
                                  "(uint)((int)$e >> ($e & 31))",
                                  "($e / ($e | 1u))",
                                  "($e % $n)",
                                  "(uint)((int)$e % (int)(($e & 127) + 1))",
                                  "($c ? $e : $e)",
                                  "(uint)($c)",
                                  "min($e, $e)",
                                  "(uint)max((int)$e, (int)$e)",
                                  "rotate($e, $e)",
                                  "clz($e)",
                                  "mul_hi($e, $e)",
                                  "sub_sat($e, $e)",
                                  "(uint)(char)$e",
                                  "(uint)(ushort)$e"};

constexpr Pattern uniformConditions[] = {"($e & 1)", "($e % 3 != 1)", "($e < $e)",
                                         "((int)$e >= (int)$e)", "(group & $n)"};

constexpr Pattern varyingConditions[] = {"($e & 1)",
                                         "(($v >> $n) & 1)",
                                         "($e % 3 != 1)",
                                         "($e < $e)",
                                         "((int)$e >= (int)$e)",
                                         "(id < n)",
                                         "(lid < $n)",
                                         "(lid == $n)",
                                         "(($v & 2) && ($e & 1))",
                                         "((lid & 1) || ($e & 4))"};

// There are at most 2048 work-items, so all of these stay below 8240.
constexpr Pattern indices[] = {"id",
                               "(id + $n)",
                               "(id + ($u & 4095))",
                               "(total - 1 - id)",
                               "(id * 3)",
                               "(lid * 4 + $n)",
                               "(id * 67 & 8191)",
                               "($u & 8191)",
                               "($v & 8191)",
                               "($e & 8191)",
                               "get_global_id(0)",
                               "((int)get_global_id(0) + (int)($u & 255))"};

constexpr Pattern inputs[] = {"a", "b", "a", "b", "($c ? a : b)", "source"};

// Each plane of `out` has its own way of giving every work-item a word.
constexpr Pattern ownWords[] = {"out[total + id]",
                                "out[3 * total - 1 - id]",
                                "out[3 * total + id * 7919 % total]",
                                "row[$n]",
                                "row[$v & 7]",
                                "spare[id]",
                                "(($v & 1) ? out + total : spare)[id]"};

constexpr Pattern assignments[] = {"$v = $e;",
                                   "$v += $e;",
                                   "$v ^= $e;",
                                   "$v = $v * 31u + $e;",
                                   "$o = $e;",
                                   "$o += $e;",
                                   "$v += $p[$i];",
                                   "source = $c ? a : b;",
                                   "tile[lid] += $e;",
                                   "if (lid == size - 1) out[6 * total + group] += $e;",
                                   "prefetch($p + $i, $n);",
                                   "prefetch(a + ($u & 4095), $e & 255);"};

// Each counter sees only operations that commute with each other.
constexpr Pattern atomics[] = {"atomic_add(counters + ($e & 15), $e);",
                               "atomic_inc(counters);",
                               "atomic_sub(counters + ($u & 15), $e);",
                               "atomic_min(counters + 16 + ($e & 7), $e);",
                               "atomic_max((global int*)counters + 24 + ($e & 7), (int)$e);",
                               "atomic_xor(counters + 32 + (lid & 15), $e);",
                               "atomic_or(counters + 48, 1u << (id & 31));"};

/// Each may be undefined in OpenCL C, and leaves its result in `got`.
constexpr Pattern faults[] = {
    "const uint t[3] = {$k, $k, #};\nfor (int k = 0; k <= $n; ++k) got = got * 3 + t[k];",
    "const uint t[2][2] = {{$k, 1}, {$k, #}};\nfor (int k = -1; k < 3; ++k) got += t[k][1];",
    "const uint t[5] = {1, 0, 1, $k, #};\ngot = t[$e & 7] == 0;",
    "const ushort t[4] = {#, #, #, #};\ngot = t[$n];",
    "uint t[4] = {$e, $e, 1, 2};\nfor (int k = 0; k < $n; ++k) got ^= t[k];",
    "uint t[2] = {$e, 1};\nt[$n] = $e;\ngot = t[0] + t[1];",
    "uint t[4] = {0};\nt[$e & 7] = 1;",
    "uint t[2] = {$e, 1};\ngot = *($c ? t + 1 : t + 1 + $n);",
    "got = $e;\n(&got)[$e & 1] = $e;",
    "uint one = $e;\ngot = (&one)[$e & 1];",
    "got = edge[n + 100 * # + $n];",
    "got = $e / ($e & 3);",
    "got = $e % ($k & 1);",
    "got = $k / ($k & 1);",
    "uint d = $e & 1;\ngot = d / d + 1 / d;",
    "uint d = $e & 3;\ngot = $e / d;\ngot = d == 0 ? ~got : got;",
    "uint d = $e & 3, x = $e;\ngot = x - x / d * d;",
    "for (int k = -1; k < 3; ++k) got += (int)($e << 31) / k;",
    "got = (long)(int)$e % (long)($n - 1);",
    "uint2 q = (uint2)($e, $k) / (uint2)($n, $k & 1);\ngot = q.x ^ q.y;",
    "got = (int)($k * 3.0f);",
    "float x = $k;\ngot = (uint)-x + (uchar)(x * x);",
    "got = (int)as_float($k | $k << 23);",
    "got = (uint)(float)(char)$e;",
    "got = convert_short((double)$e);",
    "got = ((uint4)($e, 1, $k, 3))[$n];"};

/// Only for kernels that clear `sums` first and read it last.
constexpr Pattern localAtomics[] = {"atomic_add(sums + ($e & 1), $e);", "atomic_max(sums + 2, $e);",
                                    "atomic_xor(sums + 3, $e);"};

/// For where the whole group arrives together. Each ends so that the next may start.
constexpr Pattern collectives[] = {
    "u0 += $u;",
    "u1 ^= $u;",
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "barrier(CLK_GLOBAL_MEM_FENCE);",
    "tile[lid] ^= $e;\nbarrier(CLK_LOCAL_MEM_FENCE);\n$v += tile[$v % size];\n"
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "staged[size - 1 - lid] = $e;\nbarrier(CLK_LOCAL_MEM_FENCE);\n$v ^= staged[lid] + staged[0];\n"
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "out[4 * total + group * size + lid] = $e;\nbarrier(CLK_GLOBAL_MEM_FENCE);\n"
    "$v += out[4 * total + group * size + (lid + $n) % size];\nbarrier(CLK_GLOBAL_MEM_FENCE);",
    "{\nevent_t copy = async_work_group_copy(staged, a + ($u & 8191), 16, 0);\n$v += $e;\n"
    "wait_group_events(1, &copy);\n$v += staged[$v & 15];\nbarrier(CLK_LOCAL_MEM_FENCE);\n}",
    "{\nevent_t copy = async_work_group_strided_copy(staged, b, 8, $n * 40, 0);\n"
    "async_work_group_copy(staged + 8, a + group, 8, copy);\nwait_group_events(1, &copy);\n"
    "$v ^= staged[lid & 15];\nbarrier(CLK_LOCAL_MEM_FENCE);\n}",
    "{\nstaged[lid] = $e;\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
    "event_t copy = async_work_group_copy(out + 5 * total + group * size, staged, size, 0);\n"
    "wait_group_events(1, &copy);\nbarrier(CLK_LOCAL_MEM_FENCE);\n}"};

/// A loop's counter is `i#`. No loop runs more than 8 times.
constexpr Pattern controls[] = {
    "if ($c) {\n$b}",
    "if ($c) {\n$b} else {\n$b}",
    "if ($c) {\n$b} else if ($c) {\n$b} else {\n$b}",
    "switch ($e & 7) {\ncase 0:\n$wbreak;\ncase 1:\ncase 5:\n$wcase 2:\n$wbreak;\ndefault:\n$w}",
    "switch ($e % 3) {\ncase 0:\n$wbreak;\ncase 2:\n$w}",
    "for (uint i# = 0; i# < $n; ++i#) {\n$l}",
    "for (uint i# = $e & 7; i# < 8; i# += 1 + ($e & 1)) {\n$l}",
    "for (uint i# = 0, last# = $e % 5; i# < last#; ++i#) {\n$l}",
    "{\nuint i# = 0;\nwhile (i#++ < 5 && $c) {\n$l}\n}",
    "{\nuint i# = 0;\ndo {\n$l} while (++i# < 4 && $c);\n}",
    "{\nuint i# = 0;\nagain#:\n$bif (++i# < 3 && $c) goto again#;\n}",
    "{\n$gif ($c) goto end#;\n$g}\nend#:;"};

} // namespace mppasim::test::grammar
