// Hides `gets` from C++14 on, as glibc does. musl declares it in every standard of C++.
#if __cplusplus >= 201402L
#define gets __removed_unbounded_input
#endif
#include_next <stdio.h>
#undef gets
