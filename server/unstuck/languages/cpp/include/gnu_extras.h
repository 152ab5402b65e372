// Declarations that nearly every libstdc++ header includes transitively, and programs rely on.
#pragma once
#include <__algorithm/copy.h>
#include <__algorithm/equal.h>
#include <__algorithm/fill.h>
#include <__algorithm/fill_n.h>
#include <__algorithm/lexicographical_compare.h>
#include <__algorithm/lower_bound.h>
#include <__algorithm/max.h>
#include <__algorithm/min.h>
#include <__algorithm/mismatch.h>
#include <__functional/operations.h>
#include <__iterator/back_insert_iterator.h>
#include <__iterator/insert_iterator.h>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <sys/types.h>
#include <tuple>
#include <type_traits>
#include <utility>

// libc++ has its own __gcd, which rejects signed arguments.
#define __gcd __unsigned_gcd
#include <__numeric/gcd_lcm.h>
#undef __gcd

namespace std {
template <class Number> Number __gcd(Number a, Number b) { return b == 0 ? a : __gcd(b, a % b); }
template <class Number> _LIBCPP_CONSTEXPR Number __lg(Number n) { return 63 - __builtin_clzll(n); }
}
