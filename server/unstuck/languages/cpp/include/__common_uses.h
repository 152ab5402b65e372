// The last header of each precompiled file. It instantiates common templates once, instead of in
// every check. It includes nothing, so it makes no library name visible.
namespace __common_uses {

#if defined(_LIBCPP_IOSTREAM) && !defined(__USED_IOSTREAM)
#define __USED_IOSTREAM
template <class _Value> void __read_and_write(_Value& __value) {
    std::cin >> __value;
    std::cout << __value << "" << std::endl;
}

inline void __streams(int __i, long __l, long long __ll, float __f, double __d, char __c) {
    __read_and_write(__i);
    __read_and_write(__l);
    __read_and_write(__ll);
    __read_and_write(__f);
    __read_and_write(__d);
    __read_and_write(__c);
}

inline void __strings(std::string __s) {
    std::string __empty, __text = "", __copy = __s;
    __read_and_write(__s);
    std::getline(std::cin, __s);
    __text = "";
    __text = __copy;
    __text = __text + __s + "";
    __text += __s;
    __text += __s[__s.size() - __s.length()];
    __text += __s == "" || __s == __text ? "" : "";
}
#endif

#if defined(_LIBCPP_VECTOR) && !defined(__USED_VECTOR)
#define __USED_VECTOR
inline void __vectors(int __i) {
    std::vector<int> __empty, __sized(__i), __filled(__i, 0);
    __empty.push_back(__i);
    __empty.push_back(__sized[0] + 1);
}
#endif

#if defined(_LIBCPP_VECTOR) && defined(_LIBCPP_ALGORITHM) && !defined(__USED_SORT)
#define __USED_SORT
inline void __sorts(std::vector<int> __vector, int* __array) {
    std::sort(__vector.begin(), __vector.end());
    std::sort(__array, __array + 1);
}
#endif

}
